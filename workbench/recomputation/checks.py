"""Checking each stage of a run from what it recorded of the stage before, so that a fault shows where it is."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, product

from workbench.errors import CheckError
from workbench.progress import say, track
from workbench.protocol.groups import question_groups
from workbench.protocol.opened import OpenProtocol
from workbench.recomputation.independent.analysis import VERSIONS, AnalysisCheck
from workbench.recomputation.independent.arms import Arms
from workbench.recomputation.independent.audit import AuditCheck
from workbench.recomputation.independent.certainty import in_certainty
from workbench.recomputation.independent.hits import HitCheck
from workbench.recomputation.independent.judgments import read_denominator
from workbench.recomputation.independent.material import Material
from workbench.recomputation.independent.packages import VERSIONS as PACKAGE_VERSIONS
from workbench.recomputation.independent.periods import materials
from workbench.recomputation.independent.tiling import check_units
from workbench.recomputation.packages import review_packages
from workbench.recomputation.replay import cuts_the_same
from workbench.runs.analyses import ReanalysisRecord
from workbench.store.audits import ESTIMATE_FILE, LABELS_FILE, Audit, EstimateRecord
from workbench.store.bundles import lacks_text
from workbench.store.pools import Pool
from workbench.store.questions import Question
from workbench.store.reviews import Method, Sample, Stage, StageReview
from workbench.store.runs import RunFiles

#: Units times questions times arms. Past this, recomputing takes more than about half a minute.
LARGE_RUN = 50_000_000
_OWN: Method = "independently recomputed"


class Stages:
    """`again` is a reanalysis of `run`, with its lines of measures, whose figures are checked in place of the run's.

    So are those of `estimate`, which is sealed from an audit of the run.
    """

    def __init__(
        self,
        run: RunFiles,
        sample: int | None,
        seed: int,
        again: tuple[ReanalysisRecord, RunFiles] | None = None,
        estimate: RunFiles | None = None,
    ) -> None:
        self._estimate = estimate
        self._run, self._again, self._has_text = run, again, not lacks_text(run)
        self._opened = OpenProtocol(run.store, run.record.protocol_digest)
        self._frozen = self._opened.frozen
        self._material = Material(run.store, self._frozen)
        self._material_of = materials(self._material)
        asked = read_denominator(run.store, self._frozen.bindings[:1], self._material.snapshot, False).questions
        self._rankings = {(ranking.arm, ranking.question_id): ranking for ranking in run.rankings}
        self._packages = {(line["arm"], line["question_id"]): line for line in run.lines("packages.jsonl")}
        due = [(arm.name, question.question_id) for arm in self._frozen.arms for question in asked]
        if not (list(self._rankings) == list(self._packages) == due and len(run.rankings) == len(due)):
            raise CheckError("The run's rankings and packages are not one line for each frozen arm and question.")
        self._questions = asked if sample is None else _sampled(asked, sample, seed)
        whole = len(self._questions) == len(asked)
        self.sample = None if whole else Sample(size=len(self._questions), of=len(asked), seed=seed)
        self.largest_score_difference: float | None = None

    def reviews(self) -> Iterator[StageReview]:
        if self._has_text:
            yield from (self._units(), *self._hits(), *self._packing())
        else:
            yield from _unchecked(
                "The bundle has no source text.", "units", "ranks", "scores", "packages", "supersession"
            )
        yield from self._figures()

    def _units(self) -> StageReview:
        note = f"{self._material.size:,} units tile their pages and have their digests."
        if self.sample is None and cuts_the_same(self._opened):
            note += " Cutting the stored sources again, with the product's code, gives the same units."
        elif self.sample is None:
            note += " Today's code cuts the stored sources differently, as it may after an upgrade."
        return StageReview(stage="units", method=_OWN, first_difference=check_units(self._material.snapshot), note=note)

    def _hits(self) -> Iterator[StageReview]:
        arms, check = Arms(self._material), HitCheck(self._material)
        known = [arm.name for arm in self._frozen.arms if arms.knows(arm)]
        arms_over = cache(Arms)
        pairs = list(product(known, self._questions))
        if self._material.size * len(pairs) > LARGE_RUN and self.sample is None:
            say("This is a large run. `--sample N`, such as --sample 200, checks the rankings of a seeded sample.")
        for arm, question in track(pairs, "Recomputing rankings", len(pairs)):
            scored = arms_over(self._material_of(question)).score(arm, question)
            check.add(self._rankings[arm, question.question_id], scored)
        self.largest_score_difference = check.largest if known else None
        unknown = [f"{arm.name} ({arm.kind} {arm.version})" for arm in self._frozen.arms if arm.name not in known]
        if unknown and not (check.in_ranks or check.in_scores):
            yield from _unchecked(
                f"From a later release: {', '.join(unknown)}. The other arms agree.", "ranks", "scores"
            )
            return
        note = f"{len(pairs):,} rankings, from the frozen cuts, cards, concepts, vectors and functions' answers."
        yield StageReview(stage="ranks", method=_OWN, first_difference=check.in_ranks, note=note)
        note = f"The largest difference is {check.largest:.2g}."
        yield StageReview(stage="scores", method=_OWN, first_difference=check.in_scores, note=note)

    def _packing(self) -> Iterator[StageReview]:
        arms = Arms(self._material)
        known = all(self._frozen.stages[name] in versions for name, versions in PACKAGE_VERSIONS.items())
        if known and not self._opened.unknown_stages and all(map(arms.knows, self._frozen.arms)):
            yield from review_packages(self._opened, self._material_of, self._questions, self._rankings, self._packages)
        else:
            yield from _unchecked("A stage or an arm is from a later release.", "packages", "supersession")

    def _figures(self) -> Iterator[StageReview]:
        record = self._again[0] if self._again else self._run.record
        if any(self._frozen.stages[name] not in known for name, known in VERSIONS.items()):
            yield from _unchecked("Their version is from a later release.", "measures", "tests", "decision")
        elif self._estimate:
            yield from self._audit(self._estimate)
        elif record.judgment_report.stale_spans and not self._has_text:
            yield from _unchecked("Stale judgments cannot be told without the text.", "measures", "tests", "decision")
        else:
            check = self._analysis
            borrowed = f" Only ir-measures gives {', '.join(check.borrowed)}." if check.borrowed else ""
            yield StageReview(
                stage="measures",
                method="replayed" if borrowed else _OWN,
                first_difference=next(check.in_measures(), None),
                note=f"Of all {len(check.denominator.questions):,} questions.{borrowed}",
            )
            yield StageReview(stage="tests", method=_OWN, first_difference=next(check.in_tests(), None))
            first = next(chain(check.in_decision(), in_certainty(check)), None)
            yield StageReview(stage="decision", method=_OWN, first_difference=first)

    def _audit(self, files: RunFiles) -> Iterator[StageReview]:
        record, store, borrowed = files.stored(EstimateRecord, ESTIMATE_FILE), files.store, self._analysis.borrowed
        pool, audit, lines = (
            store.record(Pool, record.pool),
            store.record(Audit, record.audit),
            files.lines(LABELS_FILE),
        )
        check = AuditCheck(self._analysis, pool, audit, lines, record.figures, self._run.record.exposure.held_out)
        note = f"The audit's sample and agreement, from the grades of {len(lines):,} pairs."
        yield StageReview(stage="measures", method=_OWN, first_difference=next(check.in_measures(), None), note=note)
        yield StageReview(
            stage="tests",
            method="replayed" if borrowed else _OWN,
            first_difference=next(check.in_tests(), None),
            note="The model's, the people's and the corrected differences."
            + (f" Only ir-measures gives {', '.join(borrowed)}." if borrowed else ""),
        )
        yield StageReview(stage="decision", method=_OWN, first_difference=next(check.in_decision(), None))

    @cached_property
    def _analysis(self) -> AnalysisCheck:
        frozen, (record, files) = self._frozen, self._again or (self._run.record, self._run)
        bindings = record.manifests if self._again else frozen.bindings
        snapshot, extent = self._material.snapshot, self._again[0].extent if self._again else frozen.extent
        denominator = read_denominator(self._run.store, bindings, snapshot, self._has_text, extent, frozen.bindings)
        leads = defaultdict(list)
        for lead in self._opened.leads:
            leads[lead.question_id].append(lead.unit_ids)
        stated = self._again[0].labelled_by if self._again else self._opened.labelled_by
        by_model = "model" in {labeller or stated or "model" for labeller in denominator.labellers}
        column = frozen.decision.get("group_by")
        return AnalysisCheck(
            frozen=frozen,
            recorded=record.analysis,
            rows={(row["arm"], row["question_id"]): row for row in files.measures},
            denominator=denominator,
            snapshot=snapshot,
            rankings=self._rankings,
            packages=self._packages,
            leads=leads,
            provisional=by_model or not self._run.record.exposure.held_out,
            groups=question_groups(str(column), denominator.questions, self._opened.group_columns) if column else None,
        )


def _sampled(questions: Sequence[Question], size: int, seed: int) -> list[Question]:
    shuffled = sorted(
        questions, key=lambda question: hashlib.sha256(f"{seed}\n{question.question_id}".encode()).digest()
    )
    chosen = set(shuffled[:size])
    return [question for question in questions if question in chosen]


def _unchecked(why: str, *stages: Stage) -> Iterator[StageReview]:
    return (StageReview(stage=stage, method="not checked", note=why) for stage in stages)
