"""Gaps as a package shows them, and those that a unit brings with it whatever the question."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.cards.bounds import clip
from workbench.evidence.conventions import Conventions, search
from workbench.store.editions import LaterChange
from workbench.store.links import Link
from workbench.store.packages import Gap, GapKind
from workbench.store.snapshot import DOUBTFUL_BOUNDARY, DOUBTFUL_ORDER, Span

#: A package shows this much of a gap. The run keeps all of it.
SHOWN_ITEMS = 12
SHOWN_LENGTH = 120
_FEWER_ITEMS = {"closure-limit": 2, "outside-reference": 4, "ambiguous-reference": 4, "qualification-missing": 6}

#: What each kind means, in the order in which a package lists them.
DETAILS: Mapping[GapKind, str] = {
    "no-evidence": "There is no evidence to show.",
    "partial-unit": "Only a part of this unit is delivered. `workbench read` gives all of it.",
    "no-edition": "No edition of these documents is in force yet on the question's date.",
    "ambiguous-term": "This term is ambiguous, and none of its meanings was chosen.",
    "unknown-topic": "The corpus lacks most words of the question, so a hit is probably there by chance.",
    "unknown-words": "The corpus lacks these words of the question.",
    "missing-benefit": "The question names no benefit, and the hits span several.",
    "assumed-benefit": "The question names no benefit, and the hits cover only this one.",
    "missing-scope": "The question names no scope, and the hits span several.",
    "assumed-scope": "The question names no scope, and the hits cover only this one.",
    "unstated-context": "The question refers to something that it does not state.",
    "several-benefits": "A unit that names these benefits together is not thereby a rule about both.",
    "several-scopes": "A unit that names these scopes together is not thereby a rule about both.",
    "absent-definition": "No delivered unit defines this term for what was asked about.",
    "conflict": "Another text of this paragraph differs, and the policy cannot order them.",
    "newer-version": "A unit that was not retrieved supersedes this one.",
    "later-edition": "A later edition changes or removes this unit.",
    "no-profile": "No profile says what a complete answer requires.",
    "required-missing": "The profile requires these units, which were not delivered.",
    "required-outside": "The profile requires these units, which are outside the corpus.",
    "open-obligation": "The profile has these open obligations.",
    "scope-mismatch": "It cites these, which a review found to be about something else.",
    "outside-reference": "It cites these, which are outside the corpus.",
    "ambiguous-reference": "It cites these, which could mean several units.",
    "unresolved-boundary": "Where it starts or ends is not settled.",
    "doubtful-order": "Its words may not be in reading order.",
    "undated-rate": "It states a rate without the date from which that applies.",
    "qualification-missing": "These units update or qualify delivered ones, and were left out.",
    "closure-limit": "These units cite others, which lie past the limits on following links.",
}
ORDER = {kind: place for place, kind in enumerate(DETAILS)}
#: A package may have many of these, and their kinds speak for themselves, so it spends no sentence on each.
_PLAIN = frozenset({"outside-reference", "ambiguous-reference", "unresolved-boundary", "undated-rate", "closure-limit"})


def shown_gap(gap: Gap) -> dict[str, Any]:
    """Its size is bounded, however long the question or the profile."""
    shown: dict[str, Any] = {"kind": gap.kind}
    if gap.subject:
        shown["subject"] = _bounded(gap.subject)
    if gap.kind not in _PLAIN:
        shown["detail"] = DETAILS[gap.kind]
    if gap.items:
        shown["items"] = items = [_bounded(item) for item in gap.items[: _FEWER_ITEMS.get(gap.kind, SHOWN_ITEMS)]]
        if len(gap.items) > len(items):
            shown["more"] = len(gap.items) - len(items)
    return shown


def describe(gap: Gap) -> str:
    """A gap in words."""
    shown = shown_gap(gap)
    subject = f"{shown['subject']}: " if gap.subject else ""
    more = f" and {shown['more']} more" if "more" in shown else ""
    items = f" ({'; '.join(shown['items'])}{more})" if gap.items else ""
    return f"{subject}{DETAILS[gap.kind].removesuffix('.')}{items}."


def unit_gaps(unit: Mapping[str, Any], flags: Sequence[str], links: Sequence[Link], *, of_order: bool) -> list[Gap]:
    """The gaps from a hydrated unit's links and flags. With `of_order`, a doubtful reading order is a gap too."""
    cited: dict[GapKind, dict[str, None]] = {}
    for link in links:
        if kind := _link_gap(link):
            cited.setdefault(kind, {})[link.cited] = None
    gaps = [Gap(kind, unit["unit_id"], tuple(items)) for kind, items in cited.items()]
    if DOUBTFUL_BOUNDARY in flags or unit["role"] == "unresolved":
        gaps.append(Gap("unresolved-boundary", unit["unit_id"]))
    if of_order and DOUBTFUL_ORDER in flags:
        gaps.append(Gap("doubtful-order", unit["unit_id"]))
    return gaps


def later_edition_gap(unit_id: str, change: LaterChange) -> Gap:
    said = f"{change.state} from {change.effective}"
    return Gap("later-edition", unit_id, (said, change.unit_id) if change.unit_id else (said,))


def partial_gap(unit_id: str, part: Span, reads: int) -> Gap:
    delivered = f"delivered: page {part.page}, bytes {part.start} to {part.end}"
    return Gap("partial-unit", unit_id, (delivered, f"read: --part 1 to {reads}"))


def _link_gap(link: Link) -> GapKind | None:
    if link.scope_mismatch:
        return "scope-mismatch"
    # Nearly every rule cites its law in a footnote. A gap for each would bury the others.
    if link.status == "resolved" or link.form == "legislation":
        return None
    return "outside-reference" if link.status == "outside" else "ambiguous-reference"


def states_undated_rate(text: str, heading: str, conventions: Conventions) -> bool:
    if not search(conventions.currency, text):
        return False
    example = search(conventions.example, text)
    rule = f"{heading}\n{text[: example.start()] if example else text}"
    return all(search(part, rule) for part in (conventions.amount, conventions.rate)) and not search(
        conventions.date, rule
    )


def _bounded(text: str) -> str:
    return text if len(text) <= SHOWN_LENGTH else clip(text, SHOWN_LENGTH)
