"""The full form of a card: what a model is asked, and which of its answer is believed.

Stored calls are found by their prompt and input, so a change to either would have users pay for their cards again.
"""

import re
from typing import NamedTuple

import orjson

from workbench.cards.bounds import clip
from workbench.cards.context import Context
from workbench.cards.fields import BOUNDS, DraftField, FieldName
from workbench.cards.grounding import FEWEST_QUOTED_WORDS, Source, find_quotation, is_too_short
from workbench.cards.numbered import SHOWN_PASSAGE
from workbench.models.task import Task, text_within
from workbench.store.records import Model

#: The version of the prompt, the input and the checks together.
VERSION = "2"
#: Characters shown of the near end of each neighbour.
SHOWN_NEIGHBOUR = 500
#: Characters. A quotation points at a place, and need not copy it.
LONGEST_QUOTATION = 240

INSTRUCTIONS = f"""
You index a body of rules for people who do not know its official terms. Describe `passage` on one card, so that
someone who searches in everyday words will find it. The card is a finding aid and is never shown as evidence.
`document`, `scope`, `headings`, `before` and `after` only tell you where the passage stands.

For each of the first five fields give `quotation`, a few consecutive words copied exactly from the passage that
support the field, and then `text`, in plain words. Leave both empty where the passage gives you nothing to say.
- subject (up to {BOUNDS["subject"]} characters): what the passage decides or defines.
- scheme (up to {BOUNDS["scheme"]}): the benefit, scheme or regime that it belongs to. You may quote `document`,
  `scope` or a heading for this one. One that appears only in a footnote's citation does not count.
- circumstance (up to {BOUNDS["circumstance"]}): whom it concerns, in what situation, and what follows for them. Put
  the word that such a person would use beside each official term, and write abbreviations out.
- distinctions (up to {BOUNDS["distinctions"]}): the condition, period or limit that tells it from similar rules,
  or that it is only historical, an example or a signpost.
- depends_on (up to {BOUNDS["depends_on"]}): the definitions, exceptions or other paragraphs that it needs.
- uncertainty (up to {BOUNDS["uncertainty"]}, a plain string): what you could not tell from the passage, or nothing.

A field is thrown away if its quotation is not in the source, or if it has a figure, date or name that you were not
shown. Write statements, not questions.
"""

_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s,;)]*[\w/]", re.IGNORECASE)


class Supported(Model):
    quotation: str = text_within(LONGEST_QUOTATION)
    text: str = text_within(max(BOUNDS.values()))


class CardReply(Model):
    subject: Supported
    scheme: Supported
    circumstance: Supported
    distinctions: Supported
    depends_on: Supported
    uncertainty: str = text_within(BOUNDS["uncertainty"])


class Checked(NamedTuple):
    #: Empty where what passed says nothing of the passage itself.
    fields: dict[FieldName, DraftField]
    #: Why each of the others was rejected: a kind, and what exactly.
    rejected: dict[FieldName, tuple[str, str]]


def card_task(instructions: str = INSTRUCTIONS) -> Task[CardReply]:
    # Every field and quotation at its bound is about 650 tokens.
    return Task("Writing cards", instructions, CardReply, max_tokens=900)


def card_input(context: Context) -> bytes:
    before, after = (" ".join(text.split()) for text in (context.before, context.after))
    shown = context._replace(
        before=before[-SHOWN_NEIGHBOUR:], passage=clip(context.passage, SHOWN_PASSAGE), after=after[:SHOWN_NEIGHBOUR]
    )
    return orjson.dumps(shown._asdict())


def check_reply(reply: CardReply, context: Context) -> Checked:
    """Keeps each field that is within its bound, quotes the passage, and has no figure, date or name of its own."""
    checked, source = Checked({}, {}), context.source()
    for name in BOUNDS:
        given = getattr(reply, name)
        text, quotation = (given, None) if isinstance(given, str) else (given.text, given.quotation)
        if not text.strip():
            continue
        cites = find_quotation(quotation, context.passage) if quotation else None
        if fault := text_fault(name, text, source, context) or _quotation_fault(name, quotation, cites, context):
            checked.rejected[name] = fault
        else:
            checked.fields[name] = DraftField(" ".join(text.split()), cites)
    return checked if checked.fields.keys() - {"scheme", "uncertainty"} else Checked({}, checked.rejected)


def text_fault(name: FieldName, text: str, source: Source, context: Context) -> tuple[str, str] | None:
    if len(text) > BOUNDS[name]:
        return "too long", f"more than {BOUNDS[name]} characters"
    if not " ".join(text.split()).isprintable():
        return "not text", "it holds control characters"
    lacking = [address for address in _ADDRESS.findall(text) if address not in context.passage] + source.lacks(text)
    return ("ungrounded", ", ".join(lacking)) if lacking else None


def _quotation_fault(
    name: FieldName, quotation: str | None, cites: tuple[int, int] | None, context: Context
) -> tuple[str, str] | None:
    if quotation is None:
        return None
    if name == "scheme":
        place = "\n".join([context.document, context.scope, *context.headings])
        found = cites or find_quotation(quotation, place)
    elif is_too_short(quotation, context.passage):
        return "no quotation", f"fewer than {FEWEST_QUOTED_WORDS} words are quoted"
    else:
        found = cites
    return None if found else ("misquoted", clip(quotation, 80))
