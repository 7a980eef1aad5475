"""Where a sealed run stands now: its reviews, disputes and corrections. The sealed files never change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.debates.debate import Debate, debates_of
from workbench.debates.threads import Threads
from workbench.debates.wording import SHORT_ID
from workbench.display import Block, Heading, Result, plural
from workbench.lineage.history import later_versions
from workbench.runs.analyses import Reanalysis, analyses_in, estimates_in, find_run_or_reanalysis
from workbench.runs.view import Run
from workbench.store.digests import short
from workbench.store.reviews import STAGES, Review, reviews_of
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.seals import uuid_of
from workbench.store.study import Study, StudyLike


@dataclass(frozen=True)
class Dispute:
    #: `the run`, `its protocol` or `its reanalysis <id>`.
    about: str
    debate: Debate


@dataclass(frozen=True)
class Replacement:
    """A later version of a manifest that the run bound, under the same regime."""

    cohort: str
    bound_version: int
    version: int
    digest: str


@dataclass(frozen=True, repr=False)
class Standing(Result):
    run: RunFiles
    reviews: Sequence[Review]
    disputes: Sequence[Dispute]
    #: Top-level refutations that have opened no debate.
    refutations: int
    replacements: Sequence[Replacement]
    reanalyses: Sequence[Reanalysis]
    #: What is wrong with the reviews, comments, debates and reanalyses that could not be read. Any may be on this run.
    damage: Sequence[str] = ()
    #: The ids of the estimates that audits of its pools gave, oldest first.
    audits: Sequence[str] = ()

    def why_failed(self) -> str | None:
        stages = dict.fromkeys(stage.stage for review in self.reviews for stage in review.differing)
        return f"A recomputation on record differs from this run in: {', '.join(stages)}." if stages else None

    @property
    def summary(self) -> str:
        """A few words: `recomputed, disputed`."""
        if any(review.differing for review in self.reviews):
            words = ["recomputation differs"]
        else:
            checked = {stage.stage for review in self.reviews for stage in review.stages if stage.agrees}
            words = [
                "recomputed" if len(checked) == len(STAGES) else "partly recomputed" if checked else "not recomputed"
            ]
        words += [dispute.debate.state for dispute in self.disputes]
        if self.replacements:
            words.append("manifest replaced")
        if self.reanalyses:
            words.append("reanalysed")
        if self.audits:
            words.append("audited")
        if self.damage:
            words.append("some records unreadable")
        return ", ".join(dict.fromkeys(words))

    @property
    def notices(self) -> list[str]:
        """Whole sentences. They hold no name and nothing that anyone wrote, so they can go in a brief."""
        damaged = f"What follows may be incomplete: {plural(len(self.damage), 'record')} of the study cannot be read."
        return [*([damaged] if self.damage else []), *self._on_reviews(), *self._on_disputes(), *self._on_corrections()]

    def to_json(self) -> dict[str, Any]:
        return self._ok_keys() | {
            "damage": list(self.damage),
            "summary": self.summary,
            "notices": self.notices,
            "reviews": [review.model_dump(mode="json") for review in self.reviews],
            "disputes": [
                {"debate_id": dispute.debate.debate_id, "about": dispute.about, "state": dispute.debate.state}
                for dispute in self.disputes
            ],
            "refutations_without_debate": self.refutations,
            "replacements": [vars(replacement) for replacement in self.replacements],
            "reanalyses": [again.analysis_id for again in self.reanalyses],
            "audits": list(self.audits),
        }

    def blocks(self) -> list[Block]:
        return [*self.notices]

    def _on_reviews(self) -> Iterator[str]:
        # Reviews with one finding share a sentence, and a difference is never hidden by a later agreement.
        for finding, review in {_finding(review): review for review in self.reviews}.items():
            yield f"Reviewed on {review.reviewed_at:%Y-%m-%d}{finding}"
        if not self.reviews:
            yield "No recomputation of this run is on record."

    def _on_disputes(self) -> Iterator[str]:
        for dispute in self.disputes:
            debate, closing = dispute.debate, dispute.debate.closing
            name = f"{debate.state.capitalize()}: the debate {debate.debate_id[:SHORT_ID]} on {dispute.about}"
            if closing is None:
                yield f"{name} opened on {debate.opening.opened_at:%Y-%m-%d}, and has no verdict."
            elif closing.correction:
                ids = {again.seal_digest: again.analysis_id for again in self.reanalyses}
                reanalysis = ids.get(closing.correction.reanalysis, uuid_of(closing.correction.reanalysis))
                yield f"{name} closed on {closing.spoken_at:%Y-%m-%d}, with the reanalysis {reanalysis}."
            else:
                yield f"{name} closed on {closing.spoken_at:%Y-%m-%d}."
        if self.refutations:
            yield f"On record without a debate: {plural(self.refutations, 'refutation')}."
        elif not self.disputes:
            yield "No dispute is on record."

    def _on_corrections(self) -> Iterator[str]:
        if self.audits:
            yield f"People have audited a model's labels of this run. The corrected verdicts are in {self.audits[-1]}."
        for later in self.replacements:
            yield (
                f'"{later.cohort}" has been replaced by version {later.version} ({short(later.digest)}). '
                f"The run's figures are as recorded, under version {later.bound_version}."
            )
        for again in self.reanalyses:
            moved = ["{arm} from {before} to {after}".format_map(change) for change in again.changed_decisions]
            effect = f"changes the decision on {', '.join(moved)}" if moved else "changes no decision"
            yield f"The reanalysis {again.analysis_id} {effect}."
        if not self.replacements and not self.reanalyses:
            yield "No correction is on record."


class OpenRun(Run):
    """A run that also shows its reviews, disputes and corrections, which are read anew each time."""

    def why_failed(self) -> str | None:
        return standing(self).why_failed()

    def to_json(self) -> dict[str, Any]:
        return self._ok_keys() | super().to_json() | {"standing": standing(self).to_json()}

    def blocks(self) -> Iterator[Block]:
        found = standing(self)
        yield from super().blocks()
        yield Heading(f"Standing: {found.summary}")
        yield from found.blocks()


def _finding(review: Review) -> str:
    """What a review found, as the rest of a sentence that begins with its date."""
    groups: dict[str, list[str]] = {}
    for stage in sorted(review.stages, key=lambda stage: (stage.agrees is not False, stage.agrees is None)):
        outcome = {True: " and agreeing", False: " and differing", None: ""}[stage.agrees]
        groups.setdefault(stage.method + outcome, []).append(stage.stage)
    sample = f", on a sample of {review.sample.size:,} of {review.sample.of:,} questions" if review.sample else ""
    return f"{sample}. " + " ".join(f"{how.capitalize()}: {', '.join(stages)}." for how, stages in groups.items())


def standing(run: RunLike | None = None, study: StudyLike = None) -> Standing:
    """The status of a sealed run's reviews, disputes and corrections; by default, of the newest run."""
    files = find_run(run, study)
    return standings(files.study, [files])[0]


def standings(study: Study, runs: Sequence[RunFiles]) -> list[Standing]:
    """As `standing`, reading the study's comments, debates and reanalyses once for all the runs."""
    store, damage = study.store, list[str]()
    analyses, threads, debates = analyses_in(study, damage), Threads(store, damage), debates_of(store, damage)
    waiting = [threads.comments[digest].host for digest in threads.refutations if digest not in debates]
    estimates, found = estimates_in(study), []
    for run in runs:
        record, seal = run.record, run.seal_digest or ""
        reanalyses = [again for again in analyses if again.files.binds(seal)]
        about = {seal: "the run", record.protocol_digest: "its protocol"}
        about |= {again.seal_digest: f"its reanalysis {again.analysis_id}" for again in reanalyses}
        disputes = [Dispute(about[d.opening.host], d) for d in debates.values() if d.opening.host in about]
        replacements = [
            Replacement(bound.cohort, bound.version, later.manifest.version, later.digest)
            for bound in record.manifests
            for later in later_versions(store, bound)
            if later.manifest.regime == bound.regime
        ]
        faults, refutations = damage.copy(), sum(host in about for host in waiting)
        audits = [estimate.run_id for estimate in estimates if estimate.binds(seal)]
        reviews = list(reviews_of(store, seal, faults).values())
        found.append(Standing(run, reviews, disputes, refutations, replacements, reanalyses, faults, audits))
    return found


def open_run(run: RunLike | None = None, study: StudyLike = None) -> OpenRun:
    """Opens a sealed run. It shows the results as they were sealed, and the reviews, disputes and corrections since.

    Args:
        run: A run, its folder or its id. By default the study's newest.
        study: The study's folder. By default the one that holds the current folder.

    >>> list(workbench.open_run().arms["baseline"])[:2]
    ['nDCG@10', 'R@16']
    """
    files = find_run(run, study)
    return OpenRun(files.folder, files.study)


def open_result(name: RunLike | None = None, study: StudyLike = None) -> OpenRun | Reanalysis:
    """As `open_run`; or a reanalysis, beside the figures of its run."""
    found = find_run_or_reanalysis(name, study)
    return found if isinstance(found, Reanalysis) else open_run(found)
