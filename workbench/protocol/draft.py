"""A protocol file as it stands now: read and checked, with the files that it names."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from workbench.corpus.build import source_files
from workbench.errors import InputError, did_you_mean
from workbench.evaluation.measures import check_measures, deepest_cutoff
from workbench.protocol.schema import MAX_DEPTH, ProtocolFile
from workbench.protocol.toml_file import Key, read_toml
from workbench.ranking.arms import arm_inputs, resolve_arms
from workbench.store.digests import digest_file
from workbench.store.protocols import InputFile

#: The keys that name one file. Their content counts, and their spelling does not.
FILE_KEYS = (
    "corpus.catalogue",
    "corpus.vocabulary",
    "corpus.stopwords",
    "corpus.profiles",
    "corpus.links",
    "questions.path",
    "questions.leads",
    "judgments.path",
    "cards.path",
    "cards.prompt",
    "evidence.rationales",
)
SOURCES = "corpus.sources"


class Draft:
    """Raises `InputError`, with the file and the row, if the protocol cannot be frozen as it is written."""

    def __init__(self, path: Path) -> None:
        self.file = read_toml(path)
        self.spec = self.file.parse(ProtocolFile)
        self.name = self.spec.name
        self.base = self.file.path.parent
        self.arms = resolve_arms(self.spec.arms, self.file.at)

    def check_measures(self) -> None:
        """Tries each measure. That is slow, and only needed before freezing."""
        check_measures(self.spec.measures, self.file.at(["measures"]))
        check_measures([self.spec.decision.measure], self.file.at(["decision", "measure"]))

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
        return self.spec.depth or needed

    def path(self, key: str) -> Path | None:
        """The file that one of `FILE_KEYS` names, if it is stated."""
        table, name = key.split(".")
        stated = self.file.values.get(table, {}).get(name)
        if stated is None:
            return None
        path = self._existing(stated, (table, name))
        if path.is_dir():
            raise InputError(f'{self.file.at((table, name))}: "{stated}" is a folder, and {key} takes a file.')
        return path

    @cached_property
    def sources(self) -> list[Path]:
        return source_files([self._existing(stated, SOURCES.split(".")) for stated in self.spec.corpus.sources])

    @cached_property
    def files(self) -> list[tuple[str, Path]]:
        """Every input, with the key that names it."""
        named = [(key, path) for key in FILE_KEYS if (path := self.path(key))]
        of_arms = arm_inputs(self.spec.arms, self.base)
        for index, arm in enumerate(self.arms):
            if arm.name in of_arms:
                named.append((f"arms.{arm.name}.path", self._existing(of_arms[arm.name], ("arms", index, "path"))))
        return [*((SOURCES, path) for path in self.sources), *named]

    @cached_property
    def inputs(self) -> list[InputFile]:
        return [InputFile(key=key, name=path.name, digest=digest_file(path)) for key, path in self.files]

    @cached_property
    def settings(self) -> dict[str, JsonValue]:
        """Every setting by dotted key, defaults included, without the paths."""
        values = self.spec.model_dump(mode="json")
        values["arms"] = [{"name": a.name, "kind": a.kind, "builds_on": a.builds_on} | a.settings for a in self.arms]
        return _by_key(values)

    @cached_property
    def stated(self) -> dict[str, JsonValue]:
        """Those of `settings` that the file spells out."""
        spelt = _by_key(self.file.values)
        return {key: value for key, value in self.settings.items() if key in spelt}

    def _existing(self, stated: str | Path, key: Key) -> Path:
        path = self.base / Path(stated).expanduser()
        if not path.exists():
            beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
            advice = did_you_mean(path.name, beside) or " Paths are relative to the protocol file."
            raise InputError(f'{self.file.at(key)}: there is no file "{stated}".{advice}')
        return path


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
