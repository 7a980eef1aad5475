"""Recomputing a run, and keeping the record of that beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.display import Block, Result, Rows, Table
from workbench.errors import CheckError, InputError
from workbench.progress import say
from workbench.recomputation.checks import Stages
from workbench.runs.analyses import RECORD_FILE, ReanalysisRecord
from workbench.runs.environment import environment
from workbench.runs.verify import Verification, verify_folder
from workbench.store.audits import ESTIMATE_FILE, EstimateRecord
from workbench.store.bundles import is_bundle, open_sealed
from workbench.store.digests import digest_bytes
from workbench.store.files import write_atomically
from workbench.store.records import now
from workbench.store.reviews import Review, Stage
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.study import StudyLike


@dataclass(frozen=True, repr=False)
class Recomputation(Result):
    verification: Verification
    review: Review
    #: `None` where it was not kept, as for files that are not those which were sealed.
    record: Path | None
    #: The version of PyStemmer with which the run was made, where it is not the one installed and the results differ.
    other_stemmer: str | None = None

    def why_failed(self) -> str | None:
        stages = ", ".join(stage.stage for stage in self.review.differing)
        reasons = [self.verification.why_failed(), stages and f"The recomputation differs from the run in: {stages}."]
        if self.other_stemmer:
            reasons.append(
                f"The run was made with PyStemmer {self.other_stemmer}, and this is "
                f"{self.review.environment['PyStemmer']}. Its releases stem a few words differently: "
                f"`pip install PyStemmer=={self.other_stemmer}`, and recompute again."
            )
        return " ".join(filter(None, reasons)) or None

    def agrees(self, stage: Stage) -> bool | None:
        """`None` for a stage that was not checked."""
        return next(each.agrees for each in self.review.stages if each.stage == stage)

    def to_json(self) -> dict[str, Any]:
        return self._ok_keys() | {
            "run_id": self.verification.name,
            "seal": self.verification.seal,
            "ranks_identical": self.agrees("ranks"),
            "largest_score_difference": self.review.largest_score_difference,
            "measures_agree": self.agrees("measures"),
            "sample": self.review.sample.model_dump() if self.review.sample else None,
            "stages": [stage.model_dump() | {"agrees": stage.agrees} for stage in self.review.stages],
            "problems": self.verification.to_json()["problems"],
            "notes": self.verification.notes,
            "not_checked": self.verification.not_checked,
            "record": self.record and str(self.record),
        }

    def _main_rows(self) -> Rows:
        """A row for each stage, after one for each file that does not verify."""
        unverified = {"stage": "verification", "method": "compared with the seal", "first_difference": None}
        problems = self.verification.problems
        rows = [unverified | {"note": f"{each.file}: {each.problem}", "agrees": False} for each in problems]
        return [*rows, *self.to_json()["stages"]]

    def blocks(self) -> Iterator[Block]:
        yield from self.verification.blocks()
        outcomes = {True: "agrees", False: "DIFFERS", None: None}
        rows = [
            {"stage": each.stage, "how": each.method, "outcome": outcomes[each.agrees], "note": each.note}
            for each in self.review.stages
        ]
        yield Table("Recomputation", rows)
        if sample := self.review.sample:
            chosen = f"{sample.size:,} of {sample.of:,} questions, seed {sample.seed}"
            yield f"Ranks, scores and packages were checked on a sample: {chosen}."
        for stage in self.review.differing:
            first = stage.first_difference
            assert first is not None
            places = {"arm": first.arm, "question": first.question_id, "unit": first.unit_id}
            where = "".join(f', {name} "{place}"' for name, place in places.items() if place is not None)
            yield f"First difference in {stage.stage}{where}: {first.explanation}"
        if self.ok:
            checked = any(stage.agrees for stage in self.review.stages)
            yield "Every stage that was checked agrees." if checked else "No stage could be checked."
        yield f"The review is kept in {self.record}" if self.record else "The review was not kept."
        if not self.verification.ok:
            yield "The files do not verify, so a stage that agrees above does not vouch for this run."


def recompute(
    run: RunLike | None = None,
    *,
    sample: int | None = None,
    seed: int = 0,
    expect: str | None = None,
    reviewer: str = "",
    study: StudyLike = None,
) -> Recomputation:
    """Verifies a run, and works its results out again with the second implementation.

    The record of the review goes into the study's store, or for a bundle into a folder beside it.

    Args:
        run: A run, a reanalysis or a bundle. By default the study's newest run.
        sample: Check the ranks, scores and packages of only this many questions.
        seed: Chooses that sample.
        expect: A published seal or results digest to compare with.
        reviewer: The name to put in the record.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.recompute(sample=2, reviewer="Ada").ok
    True
    """
    if (sample is not None and sample < 1) or not 0 <= seed < 2**53:
        raise InputError("--sample takes a number of questions from 1, and --seed a whole number from 0.")
    with open_sealed(run, study) as files:
        verification = verify_folder(files, expect=expect, zipped=is_bundle(run))
        if verification.seal is None:
            raise CheckError(f"{verification.name} cannot be recomputed: {verification.problems[0].problem}")
        review = _review(files, verification, sample, seed, reviewer)
        other_stemmer = _other_stemmer(files, review) if verification.ok else None
    data = review.to_bytes()
    record = files.store.record_path(Review, digest_bytes(data))
    if is_bundle(run):
        record = Path(f"{run}.reviews", record.name)
    kept = verification.ok and _keep(record, data)
    return Recomputation(verification, review, record if kept else None, other_stemmer)


def _other_stemmer(files: RunFiles, review: Review) -> str | None:
    stemmed = any(stage.stage in ("ranks", "scores", "packages") for stage in review.differing)
    if not (stemmed and files.seal and files.seal.kind == "run" and files.record.protocol.stages["analyzer"] == 1):
        return None
    used = files.record.environment.get("PyStemmer", "")
    # It goes into a command that the reviewer may paste, and comes from someone else's file.
    return used if re.fullmatch(r"[0-9.]+", used) and used != review.environment["PyStemmer"] else None


def _review(files: RunFiles, verification: Verification, sample: int | None, seed: int, reviewer: str) -> Review:
    # Changed files are read all the same, so that the first difference can be shown.
    files = RunFiles(files.folder, files.study, checked=False)
    try:
        if files.seal and files.seal.kind == "analysis":
            again = files.stored(ReanalysisRecord, RECORD_FILE)
            stages = Stages(find_run(again.run_seal, files.study), sample, seed, (again, files))
        elif files.seal and files.seal.kind == "audit":
            run_seal = files.stored(EstimateRecord, ESTIMATE_FILE).run_seal
            stages = Stages(find_run(run_seal, files.study), sample, seed, estimate=files)
        elif files.seal and files.seal.kind != "run":
            raise InputError(f"`recompute` takes a run or a reanalysis. For a {files.seal.kind}, use `verify`.")
        else:
            stages = Stages(files, sample, seed)
        reviews = list(stages.reviews())
    except CheckError as error:
        if verification.ok:
            raise
        raise CheckError(f"{verification.why_failed()} It cannot be recomputed: {error}") from error
    except (LookupError, TypeError, ValueError) as error:
        raise CheckError(
            f"{verification.name} cannot be recomputed, since its files are malformed: {error!r}."
        ) from error
    return Review(
        run=verification.seal or "",
        reviewed_at=now(),
        reviewer=reviewer,
        sample=stages.sample,
        stages=reviews,
        largest_score_difference=stages.largest_score_difference,
        environment=environment("rank-bm25", "scikit-learn"),
    )


def _keep(path: Path, data: bytes) -> bool:
    """A reviewer may have no right to write here, and still wants the result."""
    try:
        write_atomically(path, data)
    except OSError as error:
        say(f"The review could not be kept in {path.parent}: {error.strerror}.")
        return False
    return True
