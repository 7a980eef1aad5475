"""The words and the sizes of a package, as docs/spec/packages.md gives them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

EMPTY_PACKAGE = 244
NOTICE = "This package does not establish whether a rule applies to a person."
#: In order. A kind without words shows no `detail`.
GAP_DETAILS = {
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
    "outside-reference": "",
    "ambiguous-reference": "",
    "unresolved-boundary": "",
    "doubtful-order": "Its words may not be in reading order.",
    "undated-rate": "",
    "qualification-missing": "These units update or qualify delivered ones, and were left out.",
    "closure-limit": "",
}
_ITEMS_SHOWN = {"outside-reference": 4, "ambiguous-reference": 4, "qualification-missing": 6, "closure-limit": 2}
_ROLE_WORDS = {
    "contents": "A contents list. ",
    "heading": "A heading. ",
    "table": "A table. ",
    "reserved": "Reserved numbers. ",
    "front matter": "Front matter. ",
    "unresolved": "Text of unknown role. ",
}
_STEP_WORDS = {
    "requires": "Needed with %s.",
    "update": "Updates %s.",
    "exception": "States an exception to %s.",
    "references": "Cited by %s.",
    "definition": "Defines a term that %s uses.",
    "neighbour": "Near %s.",
}


class Gap(NamedTuple):
    kind: str
    subject: str = ""
    items: Sequence[str] = ()

    def shown(self) -> dict[str, Any]:
        items = [bounded(item, 120) for item in self.items[: _ITEMS_SHOWN.get(self.kind, 12)]]
        shown = {"kind": self.kind, "subject": bounded(self.subject, 120), "detail": GAP_DETAILS[self.kind]}
        return filled(shown | {"items": items, "more": len(self.items) - len(items)})


def filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def written(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def size(value: object) -> int:
    return len(written(value)) + 1


def clip(text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return line[: line.rindex(" ", 0, limit) if " " in line[:limit] else limit - 1] + "…"


def bounded(text: str, limit: int) -> str:
    return text if len(text) <= limit else clip(text, limit)


def hit_line(terms: Sequence[str], grounds: Sequence[int], role: str, heading: str, version: int) -> str:
    masks = {"heading": grounds[1], "text": grounds[0], "card": grounds[2]}
    places = [[place for place, mask in masks.items() if mask & 2**bit] for bit in range(len(terms))]
    found = [(own[0], term) for own, term in zip(places, terms, strict=True) if own]
    of_unit = [(place, term) for place, term in found if place != "card"]
    named = (of_unit if len(of_unit) >= 2 else found)[:3]
    line = "; ".join(
        f"{place} matches " + ", ".join(term for own, term in named if own == place) for place in dict(named)
    )
    line = line[:1].upper() + line[1:]
    if len(grounds) == 4 and grounds[3] > 0:
        similar = f"Similarity {grounds[3] / 100:.2f}" + (f" under “{clip(heading, 60)}”" if heading else "")
        line = f"{similar}. {line}" if line else similar
    if not line and version >= 2:
        line = "Retrieved without any word of the question"
    return bounded(_ROLE_WORDS.get(role, "") + line + ".", 200) if line else ""


def step_line(kind: str, source_id: str, label: str) -> str:
    return bounded(_STEP_WORDS[kind] % (label if label.isprintable() and len(label) > 3 else source_id), 200)


def listed(
    gaps: Sequence[Gap], superseded: list[Any], omissions: list[dict[str, Any]], spare: int
) -> list[list[dict[str, Any]]]:
    """The gaps, the superseded hits and the omissions for which a package has room."""
    shown = [gap.shown() for gap in gaps]
    if size([shown, superseded, omissions[:6]]) <= spare:
        return [shown, superseded, omissions[:6]]
    last = [gap for gap in shown if gap["kind"] in ("qualification-missing", "closure-limit")]
    first = [gap for gap in shown if gap not in last]
    lists: list[list[dict[str, Any]]] = [[], [], []]
    for number, items in ((0, first), (1, superseded), (2, omissions[:3]), (0, last), (2, omissions[3:6])):
        for whole in items:
            item = {**whole, "reads": []} if "reads" in whole and size(whole) > spare else whole
            if size(item) <= spare:
                lists[number].append(item)
                spare -= size(item)
    return lists
