"""A run on disk: the schema of `run.json`, the readers of its files, and finding a run by name."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import orjson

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

#: By the kind of seal, the folder of a study that holds such bags, each under its protocol's name.
FOLDERS = {"run": "runs", "analysis": "analyses", "sweep": "sweeps", "trial": "trials"}
SEALED_AREAS = tuple(FOLDERS.values())


class FailedRun(Stored):
    """`run.json` of a run that did not finish. Such a run is kept, and never sealed."""

    status: Literal["failed"] = "failed"
    error: str
    started_at: datetime
    protocol: FrozenProtocol
    protocol_digest: Digest


class RunRecord(Stored):
    """`run.json` of a run that finished."""

    status: Literal["complete"] = "complete"
    started_at: datetime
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
        return Seal.from_bytes((self.folder / SEAL_FILE).read_bytes(), SEAL_FILE) if self.seal_digest else None

    @property
    def run_id(self) -> str:
        return sealed_id(self.seal_digest, self.seal) if self.seal_digest and self.seal else self.folder.name

    @cached_property
    def failure(self) -> FailedRun | None:
        data = self.read("run.json")
        return FailedRun.from_bytes(data, "run.json") if b'"status":"failed"' in data and not self.seal else None

    @cached_property
    def record(self) -> RunRecord:
        """Raises `CheckError` for a failed run."""
        if self.failure:
            raise CheckError(f"The run {self.run_id} failed, and has no results: {self.failure.error}")
        return RunRecord.from_bytes(self.read("run.json"), "run.json")

    @cached_property
    def rankings(self) -> list[Ranking]:
        """By arm, then by question, each in the protocol's order; so are `measures` and `packages`."""
        return [Ranking(*(line[name] for name in Ranking._fields)) for line in self.lines("rankings.jsonl")]

    @cached_property
    def measures(self) -> list[dict[str, Any]]:
        return self.lines("measures.jsonl")

    @cached_property
    def packages(self) -> list[PackageRecord]:
        return [PackageRecord.from_json(line) for line in self.lines("packages.jsonl")]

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
    """What must come out the same anywhere: per arm and question, the unit ids, the package and the measures."""
    lines = hashlib.sha256()
    for ranking, package, row in zip(rankings, package_digests, measures, strict=True):
        values = [None if row[name] is None else round(row[name] * 1e9) for name in measure_names]
        lines.update(bulk_json([ranking.arm, ranking.question_id, ranking.unit_ids, package, values]) + b"\n")
    return "sha256:" + lines.hexdigest()


def runs_of(study: Study, areas: Sequence[str] = ("runs",)) -> list[RunFiles]:
    """Every published run, failed ones too, oldest first. `areas` may name others of `SEALED_AREAS`."""
    folders = [path for area in areas for path in study.root.glob(f"{area}/*/[0-9]*Z-*") if path.is_dir()]
    return [RunFiles(folder, study) for folder in sorted(folders, key=lambda folder: folder.name)]


def find_run(run: RunLike | None, study: StudyLike = None, areas: Sequence[str] = ("runs",)) -> RunFiles:
    """The run of that folder or id. `None` gives the study's newest sealed run."""
    if isinstance(run, RunFiles):
        return run
    if run is not None and _is_run_folder(Path(run)):
        folder = Path(run).resolve()
        if study is None and study_holding(folder) is None and study_holding(Path.cwd()) is None:
            raise InputError(f'The run "{run}" is outside its study, whose store it needs. Give --study, or a bundle.')
        return RunFiles(folder, open_study(study or study_holding(folder)))
    if run is not None and study is None and study_holding(Path.cwd()) is None:
        raise InputError(f'"{run}" is not the folder of a run. To name a run by its id, give --study too.')
    home = open_study(study)
    if run is not None and _is_run_folder(home.root / run):
        return RunFiles(home.root / run, home)
    return _by_id(run, runs_of(home) if run is None else runs_of(home, areas))


def _is_run_folder(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (SEAL_FILE, "bagit.txt", "data/run.json"))


def _by_id(run: Path | str | None, known: list[RunFiles]) -> RunFiles:
    if run is None:
        sealed = [(files.seal.started_at, files) for files in known if files.seal]
        if not sealed:
            raise InputError("This study has no sealed run yet. `workbench run PROTOCOL` makes one.")
        return max(sealed, key=lambda pair: pair[0])[1]
    for files in known:
        if str(run) in (files.folder.name, files.folder.name.partition("-")[2], files.seal_digest):
            return files
    near = did_you_mean(str(run), (files.folder.name for files in known))
    raise InputError(f'"{run}" is neither the folder nor the id of a run in this study.{near}')
