"""What the Expert's seat starts with: the recomputation, the questions gained and lost, and the cited units."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from workbench.debates.artifacts import Artifact, Artifacts
from workbench.debates.debate import Debate
from workbench.display import Block, Heading, Passage, Result, Table
from workbench.evaluation.judgments import questions_of
from workbench.store.analysis import Analysis
from workbench.store.debates import Citation, Facts
from workbench.store.reviews import Review, reviews_of
from workbench.store.snapshot import Snapshot, Unit
from workbench.store.store import Store


@dataclass(frozen=True, repr=False)
class Dossier(Result):
    #: The run or reanalysis that the facts are about, if there is one.
    analysis: Artifact | None
    reviews: Sequence[Review]
    #: A row for each question that an arm gained or lost against its parent.
    changes: Sequence[Mapping[str, str]]
    units: Sequence[Unit]

    def to_json(self) -> dict[str, Any]:
        return {
            "analysis": self.analysis and self.analysis.to_json(),
            "recomputations": [review.model_dump(mode="json") for review in self.reviews],
            "gained_and_lost": self.changes,
            "units": [
                {"unit_id": u.unit_id, "heading": u.heading, "digest": u.digest, "text": u.text} for u in self.units
            ],
        }

    def blocks(self) -> Iterator[Block]:
        yield Heading("Facts for the Expert")
        if self.analysis is None or self.analysis.run is None:
            yield "Nothing has been run on this, so there is no recomputation, and no question was gained or lost."
        elif not self.reviews:
            yield f"No recomputation is on record. `workbench recompute {self.analysis.run.run_id}` makes one."
        for review in self.reviews:
            yield _review_table(review)
        for unit in self.units:
            yield f"{unit.unit_id}: {' > '.join(unit.section_path)}"
            yield Passage(unit.text.strip("\n"))
        if not self.units:
            yield "No unit is cited."
        yield from self._changes()

    def _changes(self) -> Iterator[Block]:
        if self.analysis and self.analysis.analysis:
            measure = self.analysis.analysis.deciding_measure
            yield f"{self.analysis.title}: {'these questions' if self.changes else 'no question'} moved by {measure}."
        # A table for each list, so that a long one of gains cannot push the losses out of view.
        for (arm, parent, change), rows in groupby(self.changes, itemgetter("arm", "against", "change")):
            questions = [{"question": row["question_id"], "text": row["text"]} for row in rows]
            yield Table(f"{change.capitalize()} by {arm}, against {parent}", questions)


def gather_facts(debate: Debate, artifacts: Artifacts, cited: Sequence[Citation] = ()) -> Facts:
    """What the study can supply now, for all that the debate has cited and for `cited`."""
    analysis = _analysis_of(debate.opening.host, artifacts)
    seal = analysis.run.seal_digest if analysis and analysis.run else None
    citations = [*debate.opening.evidence, *(item for turn in debate.turns.values() for item in turn.citations), *cited]
    return Facts(
        analysis=analysis.digest if analysis else None,
        reviews=list(reviews_of(artifacts.study.store, seal)) if seal else [],
        units=list(dict.fromkeys(citation.unit for citation in citations if citation.unit)),
    )


def dossier(facts: Facts, artifacts: Artifacts) -> Dossier:
    """The facts in full. Units are read whole from the snapshot that was cited."""
    store = artifacts.study.store
    analysis = artifacts.get(facts.analysis) if facts.analysis else None
    snapshots = {digest: Snapshot(store, digest) for digest in {cited.snapshot for cited in facts.units}}
    units = [snapshots[c.snapshot].unit(snapshots[c.snapshot].positions[c.unit_id]) for c in facts.units]
    changes = list(_gained_and_lost(store, analysis.analysis)) if analysis and analysis.analysis else []
    return Dossier(analysis, [store.record(Review, digest) for digest in facts.reviews], changes, units)


def _gained_and_lost(store: Store, analysis: Analysis) -> Iterator[dict[str, str]]:
    texts = {question.question_id: question.text for question in questions_of(store, analysis.bindings[0])}
    for comparison in analysis.comparisons:
        arms = {"arm": comparison.arm, "against": comparison.parent}
        for change, ids in (("gained", comparison.gained), ("lost", comparison.lost)):
            yield from (arms | {"change": change, "question_id": key, "text": texts[key]} for key in ids)


def _analysis_of(host: str, artifacts: Artifacts) -> Artifact | None:
    """The host itself, or the newest run of a hypothesis."""
    artifact = artifacts.get(host)
    if artifact.type != "hypothesis":
        return artifact if artifact.analysis else None
    seals = [seal for seal, run in artifacts.runs.items() if run.binds(host)]
    return artifacts.get(seals[-1]) if seals else None


def _review_table(review: Review) -> Table:
    sample = f", on {review.sample.size:,} of {review.sample.of:,} questions" if review.sample else ""
    rows = [
        {
            "stage": stage.stage,
            "how": stage.method,
            "agrees": stage.agrees,
            "finding": stage.first_difference.explanation if stage.first_difference else stage.note,
        }
        for stage in review.stages
    ]
    return Table(f"Recomputation of the run on {review.reviewed_at:%Y-%m-%d %H:%M} UTC{sample}", rows)
