"""What labels come to: each pair's outcome."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from workbench.evaluation.agreement import agreements as agreements
from workbench.evaluation.agreement import name_key as name_key
from workbench.evaluation.agreement import standing as standing
from workbench.store.pools import Label, QuotedSpan

#: A question id and a unit id.
Pair = tuple[str, str]
#: Labels by digest.
Labels = Mapping[str, Label]
State = Literal["unjudged", "not sure", "agreed", "differing", "settled"]


class Outcome(NamedTuple):
    state: State
    #: `None` unless the pair is agreed or settled.
    grade: int | None = None
    role: str = ""
    #: The digests of the labels that give the grade.
    labels: Sequence[str] = ()


def outcome(labels: Labels) -> Outcome:
    """The outcome of one pair, from its labels that are neither undone nor replaced.

    A settlement overrules the grades only if it lists all of them in `settles`. Otherwise it counts as one more grade.
    Two settlements that disagree leave the pair differing.
    """
    graded = {digest: label for digest, label in labels.items() if label.grade is not None and not label.settles}
    rulings = {digest: label for digest, label in labels.items() if label.settles}
    settled = any(graded.keys() <= set(label.settles) for label in rulings.values())
    deciding = rulings if settled else graded | rulings
    if not deciding:
        return Outcome("not sure" if labels else "unjudged")
    grades = {label.grade for label in deciding.values()}
    roles = {label.role for label in deciding.values()} - {""}
    if len(grades) > 1 or len(roles) > 1:
        return Outcome("differing")
    return Outcome("settled" if settled else "agreed", grades.pop(), roles.pop() if roles else "", sorted(deciding))


def quotations(labels: Labels, more: Iterable[QuotedSpan] = ()) -> tuple[QuotedSpan, ...]:
    """Each quoted span once, in reading order."""
    spans = {*more, *(span for label in labels.values() for span in label.quoted)}
    return tuple(sorted(spans, key=lambda span: (span.page, span.start, span.end, span.page_digest)))
