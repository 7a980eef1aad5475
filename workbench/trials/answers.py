"""What a model is asked in a trial, and the check of each claim against the units that it was given."""

from collections.abc import Mapping
from typing import Any, Literal

import orjson
from pydantic import Field

from workbench.cards.grounding import Source, find_quotation, is_too_short
from workbench.models.task import Words
from workbench.store.records import Model

#: How each version of `check_claim` checks figures. A released version keeps its behaviour.
FIGURE_CHECKS = {1: Source.lacks_figures, 2: Source.lacks_quantities}
#: The version that a trial is frozen with.
CHECKS = max(FIGURE_CHECKS)
#: Room for eight claims of two sentences with a quotation each.
MAX_TOKENS = 1500

INSTRUCTIONS = """
Answer `question` from the `text` of the `units` in `package`, and from nothing else. A unit's `rationale` only says
why it was retrieved; `gaps` say what the package is known to lack.

Give the answer as `claims`: at most eight short statements, each of which can be checked alone. Keep every condition
and exception that limits a rule. Give each claim its `citations`: the `unit_id`, and a `quotation` of consecutive
words copied exactly from that unit. State no figure or date that the cited units do not.

Set `false_premise` if the question takes for granted something that the units contradict, and say in a claim what
they state instead. If the units do not answer the question, abstain: give no claims.
"""

Standing = Literal["grounded", "unsupported", "uncited"]


class Citation(Model):
    unit_id: str
    quotation: str


class Claim(Model):
    text: Words
    citations: list[Citation] = Field(json_schema_extra={"maxItems": 4})


class AnswerReply(Model):
    claims: list[Claim] = Field(json_schema_extra={"maxItems": 8})
    false_premise: bool


class CheckedClaim(Model):
    """Grounded means that the checks passed, and not that the claim is correct."""

    text: str
    citations: list[Citation]
    standing: Standing
    faults: list[str]


def package_input(question: str, package: bytes) -> bytes:
    """The package goes in byte for byte. The question comes last, where a long input does not bury it."""
    return orjson.dumps({"package": orjson.Fragment(package), "question": question})


def check_claim(claim: Claim, units: Mapping[str, Mapping[str, Any]], checks: int = CHECKS) -> CheckedClaim:
    """Checks against the source text of the delivered units, by id. A card or a rationale is never support."""
    if not claim.citations:
        return CheckedClaim(text=claim.text, citations=[], standing="uncited", faults=[])
    faults = [fault for citation in claim.citations if (fault := _citation_fault(citation, units))]
    cited = [units[citation.unit_id] for citation in claim.citations if citation.unit_id in units]
    source = Source(unit.get(part, "") for unit in cited for part in ("label", "heading", "text"))
    # The digits of an id such as "vol13:77031" are no figure, and support none.
    ids = {unit["unit_id"] for unit in cited if not unit["unit_id"].isdigit()}
    words = [word for word in claim.text.split() if word.strip(".,;()[]") not in ids]
    faults += [f'the cited units do not have "{figure}"' for figure in FIGURE_CHECKS[checks](source, " ".join(words))]
    standing: Standing = "unsupported" if faults else "grounded"
    return CheckedClaim(text=claim.text, citations=claim.citations, standing=standing, faults=faults)


def _citation_fault(citation: Citation, units: Mapping[str, Mapping[str, Any]]) -> str | None:
    if citation.unit_id not in units:
        return f'the unit "{citation.unit_id}" was not delivered'
    text = units[citation.unit_id]["text"]
    if is_too_short(citation.quotation, text):
        return f'too little is quoted of "{citation.unit_id}"'
    return None if find_quotation(citation.quotation, text) else f'the quotation is not in "{citation.unit_id}"'
