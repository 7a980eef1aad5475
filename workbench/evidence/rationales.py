"""One line on why a unit is in a package, built without a model from what matched."""

from collections.abc import Sequence

from workbench.cards.bounds import clip
from workbench.ranking.matches import Matches

MAX_LENGTH = 200
#: The rarest terms say most, and each byte here is one less for source text.
NAMED_TERMS = 3
#: So that every reader of JSON holds a mask exactly.
MAX_TERMS = 52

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


def grounds_of(matches: Matches) -> list[Sequence[int]]:
    """For each candidate: masks of the terms in its text, heading and card, then any similarity in hundredths."""
    masks = [matches.text, matches.heading, matches.card]
    if len(matches.terms) > MAX_TERMS:
        masks = [[mask % (1 << MAX_TERMS) for mask in column] for column in masks]
    if matches.similarity is not None:
        masks.append([max(0, round(cosine * 100)) for cosine in matches.similarity])
    return list(zip(*masks, strict=True))


def hit_rationale(terms: Sequence[str], grounds: Sequence[int], role: str, heading: str) -> str:
    """Empty where nothing matched. A term is named once: for the heading, else the text, else the card."""
    in_text, in_heading, in_card, *similarity = grounds
    # What the unit itself says comes first: a card's title and scope match for a whole document at once.
    own = in_text | in_heading
    matched = own if own.bit_count() > 1 else own | in_card
    places: dict[str, str] = {}
    for _ in range(min(NAMED_TERMS, matched.bit_count())):
        rarest = matched & -matched
        matched ^= rarest
        place = "heading" if rarest & in_heading else "text" if rarest & in_text else "card"
        term = terms[rarest.bit_length() - 1]
        places[place] = f"{places[place]}, {term}" if place in places else f"{place} matches {term}"
    line = "; ".join(places.values())
    if similarity and similarity[0]:
        under = f" under “{clip(heading, 60)}”" if heading else ""
        line = f"similarity {similarity[0] / 100:.2f}{under}{line and '; '}{line}"
    return line and _bounded(f"{_ROLES.get(role, '')}{line[0].upper()}{line[1:]}.")


def link_rationale(kind: str, source: str) -> str:
    """For a unit that only a link brought. `source` is what a reader calls the unit that links to it."""
    return _LINKS[kind].format(clip(source, 120))


def _bounded(line: str) -> str:
    return line if len(line) <= MAX_LENGTH else clip(line, MAX_LENGTH)
