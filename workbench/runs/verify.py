"""Checking that a sealed folder, and all that it bound, is byte for byte what was sealed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from workbench.display import Block, Result, Table, plural
from workbench.errors import CheckError, InputError
from workbench.runs.sealing import tag_files
from workbench.store.bundles import GUIDE_FILE, INDEX_FILE, QUOTING_FILES, is_bundle, lacks_text, open_sealed
from workbench.store.digests import digest_bytes, digest_file, hex_of
from workbench.store.protocols import FrozenProtocol
from workbench.store.runs import RunFiles, RunLike, results_digest, runs_of
from workbench.store.seals import SEAL_FILE, Seal, sealed_id
from workbench.store.store import record_file
from workbench.store.study import Study, StudyLike

#: Hex digits of an expected seal. Fewer could be matched by trying.
SHORTEST_EXPECTED = 32
ONLY_RESULTS = (
    "The expected digest is the results digest. It vouches for the ranks, packages and measures, "
    "and not for the inputs, scores, tests or brief: the seal does."
)


class Problem(NamedTuple):
    file: str
    #: `changed`, `added`, `removed`, or a few words on what else is wrong.
    problem: str
    holds: str = ""


@dataclass(frozen=True, repr=False)
class Verification(Result):
    name: str
    seal: str | None
    files_checked: int
    problems: list[Problem]
    #: What was not checked, and why.
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "run_id": self.name,
            "seal": self.seal,
            "files_checked": self.files_checked,
            "problems": [problem._asdict() for problem in self.problems],
            "notes": self.notes,
        }

    def blocks(self) -> Iterator[Block]:
        if self.ok:
            yield f"{self.name} is as it was sealed: {plural(self.files_checked, 'file')} checked."
            yield f"Seal: {self.seal}"
        else:
            yield f"{self.name} does not verify: {plural(len(self.problems), 'problem')}."
        yield Table("Problems", [problem._asdict() for problem in self.problems])
        yield from self.notes


def verify(run: RunLike | None = None, *, expect: str | None = None, study: StudyLike = None) -> Verification:
    """Names each file that was changed, added or removed, in the run or among its stored inputs.

    It takes a bundle, a reanalysis, a sweep or a trial in the same way.

    `expect` is a published seal or results digest: the only check that a forger of the store cannot pass.
    """
    with open_sealed(run, study) as files:
        return verify_folder(files, expect=expect, zipped=is_bundle(run))


def verify_folder(run: RunFiles, *, expect: str | None = None, zipped: bool = False) -> Verification:
    """`zipped` says that the study is a bundle just unpacked, whose store may hold only what was bound."""
    expected, without_text = _expected_hex(expect), lacks_text(run)
    found = _recorded_seal(run)
    if found is None:
        return Verification(run.folder.name, None, 0, [_why_unsealed(run)], [])
    digest, seal = found
    seal_bytes = run.store.record_path(Seal, digest).read_bytes()
    in_bag = seal.files | {tag: digest_bytes(data) for tag, data in tag_files(seal, seal_bytes).items()}
    inputs = [item for item in seal.inputs if not (without_text and item.holds_source_text)]
    absent = [name for name in QUOTING_FILES if without_text and name in in_bag and not (run.folder / name).exists()]
    in_bag = {name: digest for name, digest in in_bag.items() if name not in absent}
    problems = list(_bag_problems(run.folder, in_bag))
    for item in inputs:
        if state := _state(run.store.root / item.path, item.digest):
            problems.append(Problem(f"store/{item.path}", state, item.name))
    if zipped:
        problems.extend(_strays(run, digest, seal))
    if not problems and seal.kind == "run":
        problems.extend(_inconsistencies(run, seal))
    if not problems and seal.kind == "analysis" and not without_text:
        # Scoring again takes the heavy imports that checking a run does without.
        from workbench.runs.rescoring import inconsistencies

        problems.extend(Problem("data/analysis.json", cause) for cause in inconsistencies(run))
    notes = []
    if not hex_of(digest).startswith(expected):
        if not problems and seal.kind == "run" and hex_of(run.record.results_digest).startswith(expected):
            notes.append(ONLY_RESULTS)
        else:
            problems.append(Problem(SEAL_FILE, f"the seal is {digest}, which is not the expected one"))
    left_out = len(seal.inputs) - len(inputs) + len(absent)
    if left_out:
        notes.append(f"Not checked: {plural(left_out, 'file')} with source text, which the bundle leaves out.")
    return Verification(sealed_id(digest, seal), digest, len(in_bag) + len(inputs), problems, notes)


def intact_seal(run: RunFiles, otherwise: str) -> tuple[str, Seal]:
    """The seal's digest, and the seal. Raises `CheckError`, saying that the run is `otherwise`, unless it verifies."""
    checked = verify_folder(run)
    if not checked.ok or checked.seal is None:
        first = checked.problems[0]
        raise CheckError(f"{checked.name} does not verify, so it is {otherwise}: {first.file}: {first.problem}.")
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


def _bag_problems(folder: Path, expected: Mapping[str, str]) -> Iterator[Problem]:
    present = {
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()
    }
    for name in sorted(present | set(expected), key=lambda name: (not name.startswith("data/"), name)):
        if state := _state(folder / name, expected[name]) if name in expected else "added":
            yield Problem(name, state)


def _strays(run: RunFiles, digest: str, seal: Seal) -> Iterator[Problem]:
    """The files of a bundle that are neither in a bag that it binds, nor bound."""
    root, bound = run.study.root, {digest, *(item.digest for item in seal.inputs)}
    bags = [run.folder, *(other.folder for other in runs_of(run.study) if other.seal_digest in bound)]
    due = {
        INDEX_FILE,
        GUIDE_FILE,
        f"store/{record_file(Seal, digest)}",
        *(f"store/{item.path}" for item in seal.inputs),
    }
    for path in sorted(root.rglob("*")):
        name = path.relative_to(root).as_posix()
        if path.is_file() and name not in due and not any(map(path.is_relative_to, bags)):
            yield Problem(name, "added")


def _state(path: Path, digest: str) -> str | None:
    if not path.is_file():
        return "removed"
    return None if digest_file(path) == digest else "changed"


def _inconsistencies(run: RunFiles, seal: Seal) -> Iterable[Problem]:
    """Whether `run.json` tells the truth about the protocol and about the other files."""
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
    if _state(copy, digest) == "changed":
        yield Problem(copy.relative_to(study.root).as_posix(), "changed", "the frozen protocol")
