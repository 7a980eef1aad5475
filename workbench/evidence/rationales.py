"""One line on why a unit is in a package, built without a model from what matched."""

from collections.abc import Sequence

from workbench.cards.bounds import clip
from workbench.ranking.matches import Matches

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


def matched_in_hits(matches: Matches) -> list[Sequence[int]]:
    """For each candidate: masks of the terms in its text, heading and card, then any similarity in hundredths."""
    masks = [matches.text, matches.heading, matches.card]
    if matches.similarity is not None:
        masks.append([max(0, round(cosine * 100)) for cosine in matches.similarity])
    return list(zip(*masks, strict=True))


def hit_rationale(terms: Sequence[str], matched: Sequence[int], role: str, heading: str) -> str:
    """Empty where nothing matched. A term is named once: for the heading, else the text, else the card."""
    in_text, in_heading, in_card = matched[:3]
    # What the unit itself says comes first: a card's title and scope match for a whole document at once.
    found = in_text | in_heading
    if found.bit_count() < 2:
        found |= in_card
    named: dict[str, list[str]] = {}
    for _ in range(NAMED_TERMS):
        if not (rarest := found & -found):
            break
        found ^= rarest
        place = "heading" if rarest & in_heading else "text" if rarest & in_text else "card"
        named.setdefault(place, []).append(terms[rarest.bit_length() - 1])
    line = "; ".join([f"{place} matches {', '.join(words)}" for place, words in named.items()])
    line = line[:1].upper() + line[1:]
    if len(matched) > 3 and matched[3]:
        under = f" under “{clip(heading, 60)}”" if heading else ""
        line = f"Similarity {matched[3] / 100:.2f}{under}{line and '. '}{line}"
    return line and _bounded(f"{_ROLES.get(role, '')}{line}.")


def link_rationale(kind: str, unit_id: str, label: str) -> str:
    """For a unit that only a link brought, from the unit with that id and label."""
    # Many documents have a paragraph 11, and few a C1988.
    return _bounded(_LINKS[kind].format(label if len(label) > 3 and label.isprintable() else unit_id))


def _bounded(line: str) -> str:
    return line if len(line) <= MAX_LENGTH else clip(line, MAX_LENGTH)
