"""What the gaps of a package assume about a field and its language. It is data, which a protocol freezes."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from workbench.cards.concepts import Concept
from workbench.store.records import Model


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"it is not a regular expression: {error}") from None
    return pattern


#: A regular expression of Python's. An empty one finds nothing.
Pattern = Annotated[str, AfterValidator(_compiles)]

_TERM = r"""(?:(?:an?|the term|the word|the)\s+)?["“‘']?([\w’' -]{2,60}?)["”’']?"""
_TERM_END = r"(?=\s+(?:for|in|under|when|if|on|as|to|according|within)\b|\s*[?.,;]|\s*$)"
_ASKS_MEANING = (
    r"\b(?:(?:who|what)\s+(?:counts|qualifies|is\s+(?:counted|classed|regarded))\s+as|meant\s+by"
    rf"|(?:definition|meaning)\s+of|^define)\s+{_TERM}{_TERM_END}|\bwhat\s+does\s+{_TERM}\s+mean\b"
    # Only with "a", and a short term: "What is the rate?" and "What is a person paid each week?" ask for no meaning.
    r"|^what\s+is\s+an?\s+([\w-]+(?:\s+[\w-]+)??)(?=\s+(?:for|in|under)\b|\s*\??\s*$)"
)
_NAMED = r"""(?:an?\s+|the\s+)?["“‘']?{term}\d?["”’']?"""


class Conventions(Model):
    """The defaults are for rules in English, of any field."""

    #: What a package calls the things that documents apply to: the catalogue's scopes, and concepts of `scope_types`.
    scope_noun: Literal["scope", "benefit"] = "scope"
    scope_types: list[str] = Field(["scope"])
    #: Types of concept that belong to one scope, so that a question which names such a concept needs name no scope.
    scope_part_types: list[str] = Field(default_factory=list)
    #: In a question. The first group that takes part is the term whose meaning it asks for.
    asks_meaning: Pattern = f"(?i){_ASKS_MEANING}"
    #: In a unit's heading and in its text, where the unit defines what `{term}` stands for.
    defining_heading: Pattern = (
        rf"(?i)^(?:(?:meaning|definition)\s+of|(?:what|who)\s+(?:is|are))\s+{_NAMED}|^{_NAMED}(?:$|\s+[-–(])"
    )
    defining_text: Pattern = (
        r"""(?im)\b{term}\d?["”’']?\d?\s+(?:means?|(?:is|are)\s+defined|includes)\b"""
        rf"|(?:^|[.\d]\s)\s*{_NAMED}\s+(?:is|are)\s+(?:an?|any|the|one)\b"
    )
    #: Among a question's first words, where they point at something that it does not state.
    points_elsewhere: Pattern = ""
    #: A unit states an undated rate if its text has a currency, and it has an amount, a word of rate and no date.
    currency: Pattern = "[£$€]"
    amount: Pattern = r"[£$€]\s?\d"
    rate: Pattern = r"(?i)\b(?:rates?|weekly|monthly|(?:an?|per|each)\s+(?:hour|day|week|month|year))\b"
    date: Pattern = (
        r"\b(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?,?\s+(?:\d\d?,\s+)?\d{4}"
        r"|\d\d?[./]\d\d?[./]\d\d(?:\d\d)?|(?:19|20)\d\d[-/–]\d\d)\b"
    )
    #: Where a unit's worked examples begin. Their sums are part of a story, and not rates.
    example: Pattern = r"(?m)^\s*Example\b"
    #: Words with which any supplied rationale speaks about its unit. The unit need not have them.
    rationale_words: str = (
        "address answer apply concern cover define describe detail directly discuss explain give guidance list match "
        "mention paragraph passage provide question relevant rule say set show specify state text unit"
    )


GENERAL = Conventions()
BENEFITS = Conventions(
    scope_noun="benefit", scope_types=["benefit", "scheme"], scope_part_types=["benefitcomponent", "benefitvariant"]
)
CONVENTIONS = {"general": GENERAL, "benefits": BENEFITS}

#: Version 1 of packing uses these, whatever the protocol states.
VERSION_1 = BENEFITS.model_copy(
    update={
        "asks_meaning": r"(?i)\A(?=(?s:.*)(?:mean|defin|(?:counts|counted|classed|regarded|qualifies) as|what is a))"
        rf"(?s:.*?)(?:{_ASKS_MEANING})",
        "points_elsewhere": r"(?i)\b(?:these|those|the above|the aforementioned)\s+"
        r"(?!(?:who|whose|which|that|with|without|in|on|of|over|under|aged|are|were|days)\b)\w+",
    }
)


def search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text) if pattern else None


def has_type(concept: Concept, types: Iterable[str]) -> bool:
    """Case, spaces and punctuation do not count."""
    return _plain(concept.type) in map(_plain, types)


def conventions_for(concepts: Iterable[Concept]) -> Conventions:
    """For a protocol that states none: those for benefits, where its vocabulary has a concept of that type."""
    return BENEFITS if any(has_type(concept, ["benefit"]) for concept in concepts) else GENERAL


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
