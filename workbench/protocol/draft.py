"""A protocol file as it stands now: read and checked, with the files that it names."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from pydantic import JsonValue

from workbench.corpus.passages import is_passages
from workbench.corpus.source_files import source_files, source_names
from workbench.errors import InputError, did_you_mean
from workbench.evaluation.measures import check_measures, deepest_cutoff
from workbench.protocol import datasets
from workbench.protocol.grid import check_grid, for_sweep
from workbench.protocol.groups import check_groups
from workbench.protocol.opened import STAGES
from workbench.protocol.question_columns import read_question_columns
from workbench.protocol.question_files import read_questions
from workbench.protocol.schema import MAX_DEPTH, ProtocolFile
from workbench.protocol.toml_file import Key, TomlFile, read_toml
from workbench.ranking.arms import arm_inputs, resolve_arms
from workbench.store.digests import digest_file
from workbench.store.files import expanded
from workbench.store.protocols import InputFile
from workbench.store.questions import Question
from workbench.tables.archive import is_archive, unpack

#: The keys that name one file. Their content counts, and their spelling does not.
FILE_KEYS = (
    "corpus.catalogue",
    "corpus.vocabulary",
    "corpus.stopwords",
    "corpus.profiles",
    "corpus.links",
    "corpus.words",
    "questions.path",
    "questions.leads",
    "judgments.path",
    "cards.path",
    "cards.prompt",
    "evidence.rationales",
)
SOURCES = "corpus.sources"
_OF_A_CALL = re.compile(r"\.(call$|options\.)")
#: What a key takes from a zipped BEIR folder, unless its path goes on to name a file inside.
_IN_BEIR_ZIP = {"questions.path": "queries.jsonl", "judgments.path": "qrels/*.tsv"}
#: Stands for the digest of a data set that was not frozen.
_UNSEEN = "sha256:" + "0" * 64


class Draft:
    """Raises `InputError`, with the file and the row, if the protocol cannot be frozen as it is written."""

    def __init__(self, path: Path | TomlFile) -> None:
        self.file = path if isinstance(path, TomlFile) else read_toml(path)
        self.spec = self.file.parse(ProtocolFile)
        self.name = self.spec.name
        self.base = self.file.path.parent
        self.arms = resolve_arms(self.spec.arms, self.file.at)
        if self.spec.sweep:
            self.spec = self.spec.model_copy(update={"arms": for_sweep(self.spec.sweep, self.spec.arms)})
            self.arms = resolve_arms(self.spec.arms, self.file.at)

    @property
    def argument(self) -> str:
        """The file in a command that is advised. Within the study, that is its path from the current folder."""
        inside = Path.cwd().is_relative_to(self.base.resolve().parent)
        return quote(os.path.relpath(self.file.path.resolve()) if inside else str(self.file.path))

    def try_out(self) -> None:
        """Tries each measure, file and point of a sweep. That is slow, and only needed before freezing."""
        check_measures(self.spec.measures, self.file.at(["measures"]))
        check_measures([self.spec.decision.measure], self.file.at(["decision", "measure"]))
        _ = self.files, self.stages
        if self.spec.judgments and not self.spec.questions.path:
            raise InputError(
                f"{self.file.at(['judgments'])}: there are judgments, and no questions. Add `path` under [questions]."
            )
        if column := self.spec.decision.group_by:
            check_groups(column, self.questions, self.question_columns, self.file.at(["decision", "group_by"]))
        if self.spec.sweep:
            check_grid(self.spec.sweep, self.spec.arms, self.file)

    @cached_property
    def depth(self) -> int:
        cutoff = deepest_cutoff([*self.spec.measures, self.spec.decision.measure])
        needed = max(self.spec.budget.candidates, cutoff)
        if needed > MAX_DEPTH:
            raise InputError(f"{self.file.at(['measures'])}: a cutoff may be at most {MAX_DEPTH:,}.")
        if self.spec.depth is not None and self.spec.depth < needed:
            raise InputError(
                f"{self.file.at(['depth'])}: depth {self.spec.depth} is less than the {needed} "
                "that the candidates and the measures need. Raise it, or leave it out."
            )
        hits_read = self.spec.evidence.hits_read(self.spec.budget.candidates, self.stages)
        return self.spec.depth or max(needed, min(hits_read, MAX_DEPTH))

    def path(self, key: str) -> Path | None:
        """The file that one of `FILE_KEYS` names, if it is stated."""
        return next(iter(self._paths(key, self._spelt(key))), None)

    @cached_property
    def questions(self) -> list[Question]:
        """As the file has them now. Freezing takes them from their manifest instead."""
        rows = read_questions(path).entries.rows() if (path := self.path("questions.path")) else ()
        return [Question(row["occurrence_id"], row["text"], row["kind"]) for row in rows]

    @cached_property
    def question_columns(self) -> dict[str, dict[str, str]]:
        """By question id, the filled cells of the file's other columns."""
        return read_question_columns(path) if (path := self.path("questions.path")) else {}

    @cached_property
    def stages(self) -> dict[str, int]:
        """The version of each stage: the stated one, or else the newest."""
        for name, version in self.spec.stages.items():
            where = self.file.at(["stages", name])
            if name not in STAGES:
                raise InputError(f'{where}: there is no stage "{name}". The stages are: {", ".join(STAGES)}.')
            if not 1 <= version <= STAGES[name]:
                raise InputError(f"{where}: this release has {name} up to version {STAGES[name]}, and not {version}.")
        return STAGES | self.spec.stages

    @cached_property
    def sources(self) -> list[Path]:
        return self._paths(SOURCES, self._spelt(SOURCES))

    @cached_property
    def files(self) -> list[tuple[str, Path]]:
        """Every input, with the key that names it."""
        return list(self._files())

    @cached_property
    def inputs(self) -> list[InputFile]:
        others = [(key, path) for key, path in self.files if key != SOURCES]
        return [*self._source_inputs, *_digested(others)]

    @cached_property
    def unit_inputs(self) -> list[InputFile]:
        """The inputs from which units are made. The others, such as an external arm's run, need not exist yet."""
        words = self._paths("corpus.words", self._spelt("corpus.words"))
        return [*self._source_inputs, *_digested([("corpus.words", path) for path in words])]

    @cached_property
    def _source_inputs(self) -> list[InputFile]:
        return _digested([(SOURCES, path) for path in self.sources])

    def inputs_at_hand(self, frozen: Sequence[InputFile]) -> list[InputFile]:
        """As `inputs`, without asking ir_datasets, which may download: a data set is taken to be as it was frozen."""
        files = list(self._files(fetch=False))
        digests = {(file.key, file.name): file.digest for file in frozen}
        return [
            file.model_copy(update={"digest": digests.get((key, file.name), _UNSEEN)})
            if path.parent == self._unfetched
            else file
            for (key, path), file in zip(files, _digested(files), strict=True)
        ]

    def names_source(self, name: str) -> bool:
        """Whether the protocol names a source file itself, and not just a folder that holds it."""
        named = (datasets.table_name(s, SOURCES) if _is_dataset(SOURCES, s) else s for s in self._spelt(SOURCES))
        return any(Path(stated).name == Path(name).name for stated in named)

    @cached_property
    def settings(self) -> dict[str, JsonValue]:
        """Every setting by dotted key, defaults included, without the paths."""
        values = self.spec.model_dump(mode="json")
        values["arms"] = [{"name": a.name, "kind": a.kind, "builds_on": a.builds_on} | a.settings for a in self.arms]
        for arm, table in zip(values["arms"], self.file.values["arms"], strict=True):
            arm["version"] = table.get("version")
        return _by_key(values)

    @cached_property
    def stated(self) -> dict[str, JsonValue]:
        """Those of `settings` that the file spells out."""
        spelt = _by_key(self.file.values)

        def is_stated(key: str) -> bool:
            """Shorthand counts too: `x = "name"` states `x.kind`, and a plug-in's name states its call and options."""
            return key in spelt or key.removesuffix(".kind") in spelt or bool(_OF_A_CALL.search(key))

        return {key: value for key, value in self.settings.items() if is_stated(key)}

    def _spelt(self, key: str) -> list[str]:
        table, name = key.split(".")
        stated = self.file.values.get(table, {}).get(name, [])
        return [stated] if isinstance(stated, str) else list(stated)

    def _files(self, fetch: bool = True) -> Iterator[tuple[str, Path]]:
        for key in (SOURCES, *FILE_KEYS):
            yield from ((key, path) for path in self._paths(key, self._spelt(key), fetch))
        of_arms = arm_inputs(self.spec.arms, self.base, self.file.at)
        for index, arm in enumerate(self.arms):
            for key, path in ((key, path) for key, paths in of_arms[arm.name].items() for path in paths):
                if path.is_dir():
                    raise InputError(f'{self.file.at(("arms", index, key))}: "{path.name}" is a folder, not a file.')
                yield f"arms.{arm.name}.{key}", self._existing(path, ("arms", index, key))

    def _paths(self, key: str, spelt: Sequence[str], fetch: bool = True) -> list[Path]:
        place = key.split(".")
        paths = [self._table(key, each, fetch) if _is_dataset(key, each) else self._file(key, each) for each in spelt]
        if key == SOURCES and paths:
            return source_files(paths)
        if any(path.is_dir() for path in paths):
            raise InputError(f'{self.file.at(place)}: "{spelt[0]}" is a folder, and {key} takes a file.')
        return paths

    def _file(self, key: str, stated: str) -> Path:
        path = self.base / expanded(stated)
        archive = next(filter(is_archive, (path, *path.parents)), None) if key in _IN_BEIR_ZIP else None
        if archive is None:
            return self._existing(stated, key.split("."))
        inside = _IN_BEIR_ZIP[key] if archive == path else path.relative_to(archive).as_posix()
        return unpack(archive, inside, Path(mkdtemp(dir=self._scratch.name)))

    def _table(self, key: str, stated: str, fetch: bool) -> Path:
        """Without `fetch`, an empty file holds the data set's place."""
        name = datasets.table_name(stated, key)
        if not fetch:
            self._unfetched.mkdir(exist_ok=True)
            (self._unfetched / name).touch()
            return self._unfetched / name
        path = Path(self._scratch.name, name)
        if not path.exists():
            datasets.write_table(stated, key, path, self.file.at(key.split(".")))
        return path

    @property
    def _unfetched(self) -> Path:
        return Path(self._scratch.name, "unfetched")

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory()

    def _existing(self, stated: str | Path, key: Key) -> Path:
        path = self.base / expanded(stated)
        if not path.exists():
            beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
            advice = did_you_mean(path.name, beside) or " Paths are relative to the protocol file."
            raise InputError(f'{self.file.at(key)}: there is no file "{stated}".{advice}')
        return path


def _is_dataset(key: str, stated: str) -> bool:
    return key in datasets.PARTS and stated.startswith(datasets.PREFIX)


def _digested(files: Sequence[tuple[str, Path]]) -> list[InputFile]:
    names = source_names([path for key, path in files if key == SOURCES])
    return [
        InputFile(
            key=key, name=names[path], digest=digest_file(path), read_as="passages" if is_passages(path) else "document"
        )
        if key == SOURCES
        else InputFile(key=key, name=path.name, digest=digest_file(path))
        for key, path in files
    ]


def _by_key(values: Mapping[str, Any]) -> dict[str, JsonValue]:
    arms = {arm["name"]: {key: arm[key] for key in arm if key not in ("name", "path")} for arm in values["arms"]}
    flat = dict(_flatten({**values, "arms": arms})) | {"arms": list(arms)}
    return {key: value for key, value in flat.items() if key not in (SOURCES, *FILE_KEYS)}


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value
