"""A run on disk: the schema of `run.json`, the readers of its files, and finding a run by name."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

import orjson
from pydantic import AwareDatetime

from workbench.errors import CheckError, InputError, did_you_mean
from workbench.store.analysis import Analysis, ArmCost
from workbench.store.arms import Ranking
from workbench.store.digests import Digest, bulk_json, digest_bytes
from workbench.store.exposure import Exposure
from workbench.store.packages import PackageRecord
from workbench.store.protocols import FrozenProtocol
from workbench.store.records import Stored
from workbench.store.seals import SEAL_FILE, Seal, sealed_id
from workbench.store.study import Study, StudyLike, open_study, study_holding
from workbench.store.views import Binding, JudgmentReport

S = TypeVar("S", bound=Stored)

#: By the kind of seal, the folder of a study that holds such bags, each under its protocol's name.
FOLDERS = {"run": "runs", "analysis": "analyses", "audit": "analyses", "sweep": "sweeps", "trial": "trials"}
SEALED_AREAS = tuple(dict.fromkeys(FOLDERS.values()))
_ID = re.compile(r"\d{8}T\d{6}Z-(failed-)?[0-9a-f]{8}")


class FailedRun(Stored):
    """`run.json` of a run that did not finish. Such a run is kept, and never sealed."""

    status: Literal["failed"] = "failed"
    error: str
    started_at: AwareDatetime
    protocol: FrozenProtocol
    protocol_digest: Digest


class RunRecord(Stored):
    """`run.json` of a run that finished."""

    status: Literal["complete"] = "complete"
    started_at: AwareDatetime
    protocol: FrozenProtocol
    protocol_digest: Digest
    manifests: list[Binding]
    results_digest: Digest
    analysis: Analysis
    exposure: Exposure
    judgment_report: JudgmentReport
    costs: dict[str, ArmCost]
    #: Python, the platform and the libraries that compute, each with its version.
    environment: dict[str, str]
    git_commit: str | None
    #: Seconds by step.
    timings: dict[str, float]


class RunFiles:
    """Reads a run's folder. Once there is a seal, each file is checked against it as it is read."""

    def __init__(self, folder: Path, study: Study, *, checked: bool = True) -> None:
        self.folder = folder
        self.study = study
        self.store = study.store
        self._checked = checked

    @cached_property
    def seal_digest(self) -> str | None:
        """`None` while the run is staged, and for a failed one."""
        path = self.folder / SEAL_FILE
        return digest_bytes(path.read_bytes()) if path.is_file() else None

    @cached_property
    def seal(self) -> Seal | None:
        if self.seal_digest is None:
            return None
        return Seal.from_bytes((self.folder / SEAL_FILE).read_bytes(), f"{self.folder.name}/{SEAL_FILE}")

    @property
    def run_id(self) -> str:
        """It follows from the seal, whatever the folder is called now. Without a readable one, the folder's name."""
        with suppress(CheckError):
            if self.seal_digest and self.seal:
                return sealed_id(self.seal_digest, self.seal)
        return self.folder.name

    @cached_property
    def failure(self) -> FailedRun | None:
        if self.seal_digest or b'"status":"failed"' not in self.read("run.json"):
            return None
        return self.stored(FailedRun, "run.json")

    @cached_property
    def record(self) -> RunRecord:
        """Raises `CheckError` for a failed run, and `InputError` for a bag of another kind."""
        if self.seal and self.seal.kind != "run":
            raise InputError(f"{self.run_id} is a sealed {self.seal.kind}, and this takes a run.")
        if self.failure:
            raise CheckError(f"The run {self.run_id} failed, and has no results: {self.failure.error}")
        return self.stored(RunRecord, "run.json")

    @cached_property
    def rankings(self) -> list[Ranking]:
        """By arm, then by question, each in the protocol's order; so are `measures` and `packages`."""
        return list(map(Ranking.from_json, self.lines("rankings.jsonl")))

    @cached_property
    def measures(self) -> list[dict[str, Any]]:
        return self.lines("measures.jsonl")

    @cached_property
    def packages(self) -> list[PackageRecord]:
        return [PackageRecord.from_json(line) for line in self.lines("packages.jsonl")]

    def binds(self, digest: str | None) -> bool:
        """Whether that protocol, run or object is among the sealed inputs. An unreadable seal binds nothing."""
        with suppress(CheckError):
            return self.seal is not None and any(item.digest == digest for item in self.seal.inputs)
        return False

    def stored(self, kind: type[S], name: str) -> S:
        return kind.from_bytes(self.read(name), f"{self.folder.name}/data/{name}")

    def lines(self, name: str) -> list[dict[str, Any]]:
        try:
            return [orjson.loads(line) for line in self.read(name).splitlines()]
        except orjson.JSONDecodeError as error:
            raise CheckError(f"data/{name} is damaged: {error}.") from error

    def read(self, name: str) -> bytes:
        path = f"data/{name}"
        try:
            data = (self.folder / path).read_bytes()
        except FileNotFoundError:
            raise CheckError(f"{path} is missing from the run {self.folder.name}.") from None
        if self._checked and self.seal and self.seal.files.get(path) != digest_bytes(data):
            raise CheckError(f"{path} of the run {self.folder.name} has been changed since it was sealed.")
        return data


#: How a caller names a run: itself, its folder, its id, or the short id alone.
RunLike: TypeAlias = RunFiles | Path | str


def results_digest(
    measure_names: Sequence[str],
    rankings: Iterable[Ranking],
    package_digests: Iterable[str],
    measures: Iterable[Mapping[str, Any]],
) -> str:
    """What must come out the same anywhere: per arm and question, the hits, the package and the measures."""
    lines = hashlib.sha256()
    for ranking, package, row in zip(rankings, package_digests, measures, strict=True):
        values = [None if row[name] is None else round(row[name] * 1e9) for name in measure_names]
        spans = [] if ranking.spans is None else [ranking.spans]
        lines.update(bulk_json([ranking.arm, ranking.question_id, ranking.unit_ids, package, values, *spans]) + b"\n")
    return "sha256:" + lines.hexdigest()


def runs_of(study: Study, areas: Sequence[str] = ("runs",)) -> list[RunFiles]:
    """Every published run, failed ones too, oldest first. `areas` may name others of `SEALED_AREAS`.

    A folder may have been renamed, or moved within its area. Copies of a run count once.
    """
    found = [RunFiles(folder, study) for area in areas for folder in _bags_under(study.root / area)]
    distinct: dict[str | Path, RunFiles] = {}
    for files in sorted(found, key=lambda files: (_started_at(files), files.folder.name != files.run_id)):
        distinct.setdefault(files.seal_digest or files.folder, files)
    return list(distinct.values())


def find_run(run: RunLike | None, study: StudyLike = None, areas: Sequence[str] = ("runs",)) -> RunFiles:
    """The run with that folder or id. `None` gives the study's newest sealed run."""
    if isinstance(run, RunFiles):
        return run
    # What `reanalyse`, `sweep` and `trial` return stands for its sealed folder.
    run = getattr(getattr(run, "trial", run), "folder", run)
    if run is None:
        sealed = [files for files in runs_of(open_study(study)) if files.seal_digest]
        if not sealed:
            raise InputError("This study has no sealed run yet. `workbench run PROTOCOL` makes one.")
        return sealed[-1]
    in_no_study = study is None and study_holding(Path.cwd()) is None
    if _is_bag(Path(run)):
        folder = Path(run).resolve()
        if in_no_study and study_holding(folder) is None:
            raise InputError(f'The run "{run}" is outside its study, whose store it needs. Give --study, or a bundle.')
        return RunFiles(folder, open_study(study or study_holding(folder)))
    if in_no_study:
        raise InputError(f'"{run}" is not the folder of a run. To name a run by its id, give --study too.')
    home = open_study(study)
    return RunFiles(home.root / run, home) if _is_bag(home.root / run) else by_id(str(run), runs_of(home, areas), "run")


def by_id(name: str, known: Sequence[RunFiles], noun: str) -> RunFiles:
    """The one with that id, short id, seal or name of its folder. `noun` says in a message what was sought."""
    # The folder's name comes first: it still finds a bag whose seal was rewritten.
    found = [files for files in known if name in _spellings(files.folder.name)]
    found = found or [files for files in known if name in (*_spellings(files.run_id), files.seal_digest)]
    if len(found) > 1:
        places = " and ".join(f'"{files.folder.relative_to(files.study.root)}"' for files in found)
        raise InputError(f'"{name}" fits {places}. Name one by its folder.')
    if not found:
        near = did_you_mean(name, (files.run_id for files in known))
        raise InputError(f'"{name}" is neither the folder nor the id of a {noun} in this study.{near}')
    return found[0]


def _spellings(run_id: str) -> tuple[str, ...]:
    return (run_id, run_id[-8:]) if _ID.fullmatch(run_id) else (run_id,)


def _is_bag(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (SEAL_FILE, "bagit.txt", "data/run.json"))


def _bags_under(parent: Path) -> Iterator[Path]:
    """A folder that is named as a bag counts even when it has lost its files, so that the loss is reported."""
    for folder in sorted(parent.glob("[!.]*/")):
        if _is_bag(folder) or _ID.fullmatch(folder.name):
            yield folder
        else:
            yield from _bags_under(folder)


def _started_at(files: RunFiles) -> datetime:
    """When a run started, for sorting. A damaged run takes the time in its folder's name, or else sorts last."""
    with suppress(CheckError):
        if record := files.seal or files.failure:
            return record.started_at
    with suppress(ValueError):
        return datetime.strptime(files.folder.name[:16], "%Y%m%dT%H%M%S%z").replace(microsecond=999_999)
    return datetime.max.replace(tzinfo=UTC)
