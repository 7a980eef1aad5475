"""Checking that a sealed folder, and all that it bound, is byte for byte what was sealed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from workbench.display import Block, Result, Table, plural
from workbench.errors import CheckError, InputError
from workbench.progress import say
from workbench.runs.inspection import Bag, Inspection, Problem, inspect
from workbench.runs.sealing import file_state
from workbench.store.bundles import is_bundle, lacks_text, open_sealed
from workbench.store.digests import hex_of
from workbench.store.protocols import FrozenProtocol
from workbench.store.runs import RunFiles, RunLike, results_digest
from workbench.store.seals import SEAL_FILE, Seal, sealed_id
from workbench.store.study import Study, StudyLike

#: The fewest hex digits that an expected seal may have. A shorter prefix could be forged by brute force.
SHORTEST_EXPECTED = 32
ONLY_RESULTS = (
    "The expected digest is the results digest. It vouches for the ranks, packages and measures, "
    "and not for the inputs, scores, tests or brief: the seal does."
)
IF_ADDED = "Nothing may be added to what is sealed. Move each added file elsewhere, or delete it."
IF_CHANGED = "Restore each changed or removed file from a copy or from git, or fetch the bundle again."


@dataclass(frozen=True, repr=False)
class Verification(Result):
    name: str
    seal: str | None
    files_checked: int
    problems: list[Problem]
    #: What was not checked, and why.
    notes: list[str]
    #: The files that the notes speak of.
    not_checked: list[str] = field(default_factory=list)

    def why_failed(self) -> str | None:
        if not self.problems:
            return None
        first = self.problems[0]
        return f"{self.name} does not verify: {plural(len(self.problems), 'problem')}. {first.file}: {first.problem}."

    @property
    def advice(self) -> list[str]:
        kinds = {problem.problem for problem in self.problems}
        return [text for text, on in ((IF_ADDED, {"added"}), (IF_CHANGED, {"changed", "removed"})) if kinds & on]

    def to_json(self) -> dict[str, Any]:
        return self._ok_keys() | {
            "run_id": self.name,
            "seal": self.seal,
            "files_checked": self.files_checked,
            "problems": [problem._asdict() for problem in self.problems],
            "notes": self.notes,
            "not_checked": self.not_checked,
        }

    def blocks(self) -> Iterator[Block]:
        if self.ok:
            yield f"{self.name} is as it was sealed: {plural(self.files_checked, 'file')} checked."
            yield f"Seal: {self.seal}"
        yield Table("Problems", [problem._asdict() for problem in self.problems])
        yield from self.advice
        yield from self.notes


def verify(run: RunLike | None = None, *, expect: str | None = None, study: StudyLike = None) -> Verification:
    """Names each file that was changed, added or removed since sealing, in the run or among its stored inputs.

    Args:
        run: A run, a bundle, a reanalysis, an audit's estimate, a sweep or a trial. By default the study's newest run.
        expect: A published seal or results digest to compare with. Only this detects a run that was forged and sealed
            again.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> workbench.verify(run).ok
    True
    >>> (run.folder / "data/notes.txt").touch()
    >>> [problem.file for problem in workbench.verify(run).problems]
    ['data/notes.txt']
    """
    with open_sealed(run, study) as files:
        return verify_folder(files, expect=expect, zipped=is_bundle(run))


def verify_folder(run: RunFiles, *, expect: str | None = None, zipped: bool = False) -> Verification:
    """`zipped` says that the study is a bundle just unpacked, whose store may hold only what was bound."""
    expected, recorded = _expected_hex(expect), _recorded_seal(run)
    if recorded is None:
        return Verification(run.folder.name, None, 0, [_why_unsealed(run)], [])
    digest, seal = recorded
    found = inspect(run.study, Bag(run.folder, digest, seal), zipped=zipped)
    problems, notes = found.problems, list(_notes(found))
    if seal.kind in ("analysis", "audit"):
        problems.extend(Problem(run_id, "removed", "the run that was reanalysed") for run_id in found.absent_runs)
    else:
        notes.extend(
            f"Not checked: the run {run_id} that it rests on, which is absent." for run_id in found.absent_runs
        )
    if not problems and seal.kind == "run":
        problems.extend(_inconsistencies(run, seal))
    if not problems and seal.kind == "analysis" and not lacks_text(run):
        # Imported here: rescoring needs slow imports, which verifying an ordinary run does not.
        from workbench.runs.rescoring import inconsistencies

        problems.extend(Problem("data/analysis.json", cause) for cause in inconsistencies(run))
    if not problems and seal.kind == "audit" and not lacks_text(run):
        from workbench.runs import estimates

        problems.extend(Problem("data/estimate.json", cause) for cause in estimates.inconsistencies(run))
    if not hex_of(digest).startswith(expected):
        if not problems and seal.kind == "run" and hex_of(run.record.results_digest).startswith(expected):
            notes.insert(0, ONLY_RESULTS)
        else:
            problems.append(Problem(SEAL_FILE, f"the seal is {digest}, which is not the expected one"))
    return Verification(sealed_id(digest, seal), digest, found.checked, problems, notes, found.left_out + found.clutter)


def _notes(found: Inspection) -> Iterator[str]:
    if found.left_out:
        yield (
            f"Not checked: {plural(len(found.left_out), 'file')} with source text, which the bundle leaves out. "
            "--json lists them."
        )
    if found.clutter:
        yield f"Passed over, as left by an editor or a file manager and never sealed: {', '.join(found.clutter)}."


def intact_seal(run: RunFiles, otherwise: str) -> tuple[str, Seal]:
    """The seal's digest, and the seal. Raises `CheckError`, saying that the run is `otherwise`, unless it verifies."""
    checked = verify_folder(run)
    if not checked.ok or checked.seal is None:
        first = checked.problems[0]
        refusal = f"{checked.name} does not verify, so it is {otherwise}: {first.file}: {first.problem}."
        raise CheckError(" ".join([refusal, *checked.advice]))
    if checked.not_checked:
        say(" ".join(checked.notes))
    return checked.seal, run.store.record(Seal, checked.seal)


def _expected_hex(expect: str | None) -> str:
    expected = hex_of((expect or "").strip().lower())
    if expect is not None and len(expected) < SHORTEST_EXPECTED:
        raise InputError(f'--expect takes a seal, sha256:<64 hex digits>, and "{expect}" is too short to prove much.')
    return expected


def _recorded_seal(run: RunFiles) -> tuple[str, Seal] | None:
    """The store's record of the seal. The folder's name finds it even if the bag's own copy was rewritten."""
    short_id = run.folder.name.rpartition("-")[2]
    named = [digest for digest in run.store.digests(Seal) if hex_of(digest)[:8] == short_id]
    for digest in [*named, *filter(None, [run.seal_digest])]:
        if run.store.record_path(Seal, digest).is_file():
            return digest, run.store.record(Seal, digest)
    return None


def _why_unsealed(run: RunFiles) -> Problem:
    if run.seal_digest:
        return Problem(SEAL_FILE, "the study's store has no record of this seal")
    if (run.folder / "data" / "run.json").is_file() and run.failure:
        return Problem("data/run.json", f"the run failed, and was never sealed: {run.failure.error}")
    return Problem(SEAL_FILE, "removed, or the run was never sealed")


def _inconsistencies(run: RunFiles, seal: Seal) -> Iterable[Problem]:
    """Where `run.json` disagrees with the protocol or with the run's other files."""
    record = run.record
    sealed = {item.digest for item in seal.inputs}
    bound = {record.protocol_digest, *(item.digest for item in record.protocol.objects)}
    if not bound <= sealed or run.store.record(FrozenProtocol, record.protocol_digest) != record.protocol:
        yield Problem("data/run.json", "its protocol is not the frozen one that the seal binds")
    yield from _changed_copy(run.study, record.protocol.name, record.protocol_digest)
    try:
        packages = [line["digest"] for line in run.lines("packages.jsonl")]
        digest = results_digest(record.protocol.measures, run.rankings, packages, run.measures)
    except (CheckError, KeyError, TypeError, ValueError):
        digest = None
    if digest != record.results_digest:
        yield Problem("data/run.json", "its results digest is not that of the rankings, packages and measures")


def _changed_copy(study: Study, name: str, digest: str) -> Iterable[Problem]:
    """The readable copy under `protocols/frozen/` may be absent, but it may not say something else."""
    copy = study.frozen_copy(name, digest)
    if file_state(copy, digest) == "changed":
        yield Problem(copy.relative_to(study.root).as_posix(), "changed", "the frozen protocol")
