"""One line on why a unit is in a package, built without a model from what matched."""

from collections.abc import Sequence

from workbench.cards.bounds import clip

MAX_LENGTH = 200
#: The rarest terms say most, and each byte here is one less for source text.
NAMED_TERMS = 3

_LINKS = {
    "requires": "Needed with {}.",
    "update": "Updates {}.",
    "exception": "States an exception to {}.",
    "references": "Cited by {}.",
    "definition": "Defines a term that {} uses.",
}
_ROLES = {
    "contents": "A contents list. ",
    "heading": "A heading. ",
    "table": "A table. ",
    "reserved": "Reserved numbers. ",
    "front matter": "Front matter. ",
    "unresolved": "Text of unknown role. ",
}


class ArmRationale:
    """Version 1 words a hit's line from what its own arm matched, which the arm hands over with its ranking."""

    @staticmethod
    def of_hit(terms: Sequence[str], matched: Sequence[int], role: str, heading: str) -> str:
        return hit_rationale(terms, matched, role, heading)


def hit_rationale(terms: Sequence[str], matched: Sequence[int], role: str, heading: str) -> str:
    """Empty where nothing matched. A term is named once: for the heading, else the text, else the card."""
    in_text, in_heading, in_card, *similarity = matched
    # What the unit itself says comes first: a card's title and scope match for a whole document at once.
    found = in_text | in_heading
    if found.bit_count() < 2:
        found |= in_card
    named: dict[str, list[str]] = {}
    for index in [index for index in range(len(terms)) if found >> index & 1][:NAMED_TERMS]:
        place = "heading" if in_heading >> index & 1 else "text" if in_text >> index & 1 else "card"
        named.setdefault(place, []).append(terms[index])
    line = "; ".join([f"{place} matches {', '.join(words)}" for place, words in named.items()])
    line = line[:1].upper() + line[1:]
    if any(similarity):
        under = f" under “{clip(heading, 60)}”" if heading else ""
        line = f"Similarity {similarity[0] / 100:.2f}{under}{line and '. '}{line}"
    return line and _bounded(f"{_ROLES.get(role, '')}{line}.")


def link_rationale(kind: str, unit_id: str, label: str) -> str:
    """For a unit that only a link brought, from the unit with that id and label."""
    # Many documents have a paragraph 11, and few a C1988.
    return _bounded(_LINKS[kind].format(label if len(label) > 3 and label.isprintable() else unit_id))


def _bounded(line: str) -> str:
    return line if len(line) <= MAX_LENGTH else clip(line, MAX_LENGTH)
