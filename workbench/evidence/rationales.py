"""One line on why a unit is in a package, built without a model from what matched."""

from collections.abc import Sequence
from functools import lru_cache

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
    "neighbour": "Near {}.",
}
_ROLES = {
    "contents": "A contents list. ",
    "heading": "A heading. ",
    "table": "A table. ",
    "reserved": "Reserved numbers. ",
    "front matter": "Front matter. ",
    "unresolved": "Text of unknown role. ",
}


def hit_rationale(terms: Sequence[str], matched: Sequence[int], role: str, heading: str, unmatched: str = "") -> str:
    """A term is named once: for the heading, else the text, else the card. `unmatched` is said where there is none."""
    line = _template(*matched[:3]).format(*terms)
    if len(matched) > 3 and matched[3]:
        under = f" under “{clip(heading, 60)}”" if heading else ""
        line = f"Similarity {matched[3] / 100:.2f}{under}{line and '. '}{line}"
    line = line or unmatched
    return line and _bounded(f"{_ROLES.get(role, '')}{line}.")


@lru_cache(maxsize=1 << 16)
def _template(in_text: int, in_heading: int, in_card: int) -> str:
    """Such as "Heading matches {0}; text matches {2}, {5}", with the indices of the rarest terms that matched."""
    # What the unit itself says comes first: a card's title and scope match for a whole document at once.
    found = in_text | in_heading
    if found.bit_count() < 2:
        found |= in_card
    named: dict[str, list[str]] = {}
    for index in [index for index in range(found.bit_length()) if found >> index & 1][:NAMED_TERMS]:
        place = "heading" if in_heading >> index & 1 else "text" if in_text >> index & 1 else "card"
        named.setdefault(place, []).append(f"{{{index}}}")
    return "; ".join(f"{place} matches {', '.join(words)}" for place, words in named.items()).capitalize()


def link_rationale(kind: str, unit_id: str, label: str) -> str:
    """For a unit that only a link brought, from the unit with that id and label."""
    # A short label such as 11 recurs in many documents, so the id is shown. One such as C1988 is distinctive.
    return _bounded(_LINKS[kind].format(label if len(label) > 3 and label.isprintable() else unit_id))


def _bounded(line: str) -> str:
    return line if len(line) <= MAX_LENGTH else clip(line, MAX_LENGTH)
