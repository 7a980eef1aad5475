"""Where the judgments make the means mislead: positive ones that no arm can earn, and questions that have none."""

from collections.abc import Iterator, Sequence

from workbench.display import plural
from workbench.evaluation.delivery import what_is_known
from workbench.ranking.collection import SIGNPOST_ROLES
from workbench.store.analysis import Unscored
from workbench.store.packages import CONTROL_GAPS
from workbench.store.questions import NO_ANSWER, Judgment, Question
from workbench.store.snapshot import Snapshot

#: Problems that affect at least this share of the positive judgments, or of the questions, get a warning.
MANY = 0.1


def judgment_warnings(judgments: Sequence[Judgment], snapshot: Snapshot) -> Iterator[str]:
    """Warnings of positive judgments that name no unit or lie on headings, if together they reach `MANY`."""
    positive, positions = [judgment for judgment in judgments if judgment.grade > 0], snapshot.positions
    absent = [judgment for judgment in positive if judgment.unit_id not in positions]
    on_headings = [one for one in positive if one.unit_id in positions and _is_signpost(snapshot, one.unit_id)]
    if len(absent) + len(on_headings) < MANY * len(positive):
        return
    kinds = {
        "are unusable: they name nothing in this corpus or are stale, so every arm misses them": absent,
        "lie on headings, contents lists or reserved numbers, which no built-in arm returns as units": on_headings,
    }
    for what, found in kinds.items():
        if found:
            yield (
                f"{len(found):,} of {len(positive):,} positive judgments {what}. They lower the means. "
                f'The first: question "{found[0].question_id}", {found[0].unit_id}.'
            )


def unscored_questions(questions: Sequence[Question], judgments: Sequence[Judgment]) -> Unscored:
    scored = {judgment.question_id for judgment in judgments if judgment.grade > 0}
    recorded = {judgment.question_id for judgment in judgments if judgment.unit_id == NO_ANSWER} - scored
    known = scored | recorded
    rest = [question for question in questions if question.question_id not in known]
    return Unscored(
        unanswered=[key for key, _, kind in rest if not expects_a_gap(kind)],
        no_answer=[key for key, _, _ in questions if key in recorded],
        controls=[key for key, _, kind in rest if expects_a_gap(kind)],
    )


def unscored_warnings(unscored: Unscored, asked: int) -> Iterator[str]:
    """What the means leave out: questions whose answer may have been missed, if many, and those known to have none."""
    missed, none = len(unscored.unanswered), len(unscored.no_answer)
    scored = asked - missed - none - len(unscored.controls)
    if scored and missed >= MANY * asked:
        yield (
            f"The means leave out {missed:,} of {asked:,} questions that have no positive judgment and may still have "
            f'an answer (the first: "{unscored.unanswered[0]}"). If every arm missed those answers, the true means are '
            f"{scored / (scored + missed):.0%} of those shown. Search for them with `workbench pool search`, or in the "
            "judging notebook."
        )
    if scored and none:
        yield f"Recorded as having no answer in the corpus, and so not in the means: {plural(none, 'question')}."


def expects_a_gap(kind: str) -> bool:
    """Whether a question of this kind is a control that is asked because it has no plain answer."""
    return what_is_known(kind, (), ()).control in CONTROL_GAPS


def _is_signpost(snapshot: Snapshot, unit_id: str) -> bool:
    position = snapshot.positions[unit_id]
    ready_cut = snapshot.documents[snapshot.unit_documents[position]].ready_cut
    return not ready_cut and snapshot.column("role")[position] in SIGNPOST_ROLES
