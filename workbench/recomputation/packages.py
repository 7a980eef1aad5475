"""Checking a run's packages and supersession against the second implementation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from workbench.evidence.conventions import VERSION_1
from workbench.progress import track
from workbench.protocol.opened import OpenProtocol
from workbench.recomputation.independent.material import Material
from workbench.recomputation.independent.packages import Packages
from workbench.store.arms import Ranking
from workbench.store.questions import Question
from workbench.store.reviews import FirstDifference, Method, StageReview

_SHOWN_CHARACTERS = 160
_METHOD: Method = "independently recomputed"


def review_packages(
    opened: OpenProtocol,
    material_of: Callable[[Question], Material],
    questions: Sequence[Question],
    rankings: Mapping[tuple[str, str], Ranking],
    lines: Mapping[tuple[str, str], Mapping[str, Any]],
) -> Iterator[StageReview]:
    """The reviews of the packages and of supersession, from the recorded rankings."""
    frozen, reads_arm = opened.frozen, opened.frozen.stages["rationale"] == 1
    conventions: Any = VERSION_1.model_dump() if frozen.stages["packing"] == 1 else frozen.evidence["conventions"]

    @cache
    def packages_of(material: Material) -> Packages:
        return Packages(material, conventions, lambda key, units: opened.retriever.packer.rejected(key, units))

    in_packages = in_supersession = None
    for arm in track(frozen.arms, "Recomputing packages, arms", len(frozen.arms)):
        recorded = [rankings[arm.name, question.question_id] for question in questions]
        of_arm = opened.retriever.matches(arm, questions, recorded) if reads_arm else None
        for number, (question, ranking) in enumerate(zip(questions, recorded, strict=True)):
            was = lines[arm.name, question.question_id]
            due = packages_of(material_of(question)).line(question, ranking, of_arm[number] if of_arm else None)
            keys = [key for key in ("unit_ids", *due, *was) if key != "superseded"]
            in_packages = in_packages or _difference(was, due, keys)
            in_supersession = in_supersession or _difference(was, due, ["superseded"])
    note = f"{len(questions) * len(frozen.arms):,} packages."
    if reads_arm:
        note += " The words that each arm matched, for the rationales, were found by the product's code."
    if any(packages_of(material_of(question)).supplied for question in questions):
        note += " Supplied rationales were validated by the product's code."
    yield StageReview(stage="packages", method=_METHOD, first_difference=in_packages, note=note)
    yield StageReview(stage="supersession", method=_METHOD, first_difference=in_supersession)


def _difference(was: Mapping[str, Any], due: Mapping[str, Any], keys: Sequence[str]) -> FirstDifference | None:
    key = next((key for key in keys if was.get(key) != due.get(key)), None)
    if key is None:
        return None
    pairs = zip([*was["unit_ids"], None], [*due["unit_ids"], None], strict=False)
    recorded, recomputed = (str(line.get(key))[:_SHOWN_CHARACTERS] for line in (was, due))
    return FirstDifference(
        arm=due["arm"],
        question_id=due["question_id"],
        unit_id=next((second or first for first, second in pairs if first != second), None),
        explanation=f"For {key} the run has {recorded}, and recomputing gives {recomputed}.",
    )
