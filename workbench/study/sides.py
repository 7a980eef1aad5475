"""Arms side by side on one question: each unit that matters to it, and what became of that unit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from workbench.display import Block, Heading, Result, Table
from workbench.evaluation.judgments import unit_places
from workbench.evidence.package import REASONS, Package
from workbench.store.arms import Place, Ranking
from workbench.store.packages import Step
from workbench.store.questions import Judgment, Question
from workbench.store.snapshot import Snapshot

#: "linked" is delivered only because a hit links to it or stands near it.
#: "missed" is judged relevant, and neither a hit nor delivered.
Fate = Literal["delivered", "linked", "superseded", "left out", "missed"]


class Placing(NamedTuple):
    unit_id: str
    heading: str
    #: `None` past the depth of the ranking.
    rank: int | None
    #: `None` is not yet judged, which is not irrelevant.
    grade: int | None
    role: str
    fate: Fate
    #: The rationale of a delivered unit, and for any other the reason why it is not delivered.
    why: str
    #: Who supplied the rationale. Empty where it is built from what matched.
    why_by: str
    #: The links from a hit to the unit.
    path: Sequence[Step]


class Side(NamedTuple):
    arm: str
    #: Empty for a typed question.
    measures: Mapping[str, float | None]
    package: Package
    #: The candidates in their order, then the linked units, then the missed ones.
    placings: list[Placing]
    #: The spans of each hit, best first.
    hits: Sequence[Sequence[Place]] = ()

    def placing(self, unit_id: str) -> Placing | None:
        return next((each for each in self.placings if each.unit_id == unit_id), None)


@dataclass(frozen=True, repr=False)
class Answer(Result):
    question: Question
    sides: list[Side]

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"arm": side.arm, **each._asdict(), "path": [step._asdict() for step in each.path]}
            for side in self.sides
            for each in side.placings
        ]

    def blocks(self) -> Iterator[Block]:
        shown = ("arm", "rank", "unit_id", "heading", "grade", "fate")
        yield Heading(self.question.text)
        yield Table("Units", [{name: row[name] for name in shown} for row in self.to_json()])
        yield from (f"The package of {side.arm}: {side.package.record.shown_status}." for side in self.sides)


def side_of(
    snapshot: Snapshot,
    ranking: Ranking,
    candidates: int,
    package: Package,
    measures: Mapping[str, float | None],
    judgments: Sequence[Judgment],
) -> Side:
    """`judgments` are the question's own. One on a unit that the corpus lacks has no place here."""
    ranks = {unit_id: rank for rank, unit_id in enumerate(ranking.unit_ids, 1)}
    judged = {each.unit_id: each for each in judgments if each.unit_id in snapshot.positions}
    relevant = [each.unit_id for each in sorted(judged.values(), key=lambda each: -each.grade) if each.grade > 0]
    fates = _fates(package)
    placings = []
    for unit_id in dict.fromkeys([*ranking.unit_ids[:candidates], *package.record.unit_ids, *relevant]):
        judgment, position = judged.get(unit_id), snapshot.positions.get(unit_id)
        heading = "" if position is None else snapshot.column("heading")[position]
        grade, role = (judgment.grade, judgment.role) if judgment else (None, "")
        fate = fates.get(unit_id, ("missed", "Missed: it is judged relevant, and was not delivered.", "", ()))
        placings.append(Placing(unit_id, heading, ranks.get(unit_id), grade, role, *fate))
    hits = ranking.spans or [list(unit_places(snapshot, unit_id)) for unit_id in ranking.unit_ids]
    return Side(ranking.arm, measures, package, placings, hits)


def _fates(package: Package) -> dict[str, tuple[Fate, str, str, Sequence[Step]]]:
    fates: dict[str, tuple[Fate, str, str, Sequence[Step]]] = {}
    for omission in package.record.omissions:
        needed = f" {omission.needed_by} needs it." if omission.needed_by else ""
        fates[omission.unit_id] = ("left out", f"Left out: {REASONS[omission.reason]}.{needed}", "", ())
    for hit in package.record.superseded:
        fates[hit.unit_id] = ("superseded", f"Superseded by {hit.superseded_by} ({hit.rule}).", "", ())
    for unit in package.units:
        path = [Step(*step) for step in unit["path"]]
        fates[unit["unit_id"]] = (
            "delivered" if unit["rank"] else "linked",
            unit["rationale"],
            unit["rationale_by"],
            path,
        )
    return fates
