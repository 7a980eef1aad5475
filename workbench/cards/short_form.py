"""The card that a model is asked for by default: two fields, and the number of the sentence that they rest on."""

import orjson

from workbench.cards.context import Context
from workbench.cards.fields import BOUNDS, DraftField, FieldName
from workbench.cards.grounding import find_quotation
from workbench.cards.numbered import Numbered
from workbench.cards.prompt import Checked, text_fault
from workbench.models.task import Task, text_within
from workbench.store.records import Model

#: The version of the prompt, the input and the checks together. Versions 1 and 2 are the full form's.
VERSION = "3"

INSTRUCTIONS = """
You describe a passage of rules in everyday words, so that people can find it. Give:
- subject: what the passage is about, in a few words.
- circumstance: one short sentence on whom it concerns, in what situation, and what follows for them.
- sentence: the number of the sentence that says so.
Add no figure, date or name of your own.

Example: {"about":"Parking","heading":"Permits","sentences":{"1":"A permit lapses upon disposal of the \
vehicle.","2":"1 Parking Regs, reg 7"}}
Reply: {"subject":"When a permit ends","circumstance":"Someone who sells their car loses its permit.","sentence":1}
"""
_FIELDS: tuple[FieldName, ...] = ("subject", "circumstance")


class ShortCardReply(Model):
    subject: str = text_within(BOUNDS["subject"])
    circumstance: str = text_within(BOUNDS["circumstance"])
    sentence: int


TASK = Task("Writing cards", INSTRUCTIONS, ShortCardReply, max_tokens=250)


def passage_input(context: Context) -> bytes:
    """With little of the unit's place, since a small model copies long titles into its reply."""
    place = {"about": context.scope or context.document, "heading": "".join(context.headings[-1:])}
    return orjson.dumps(place | {"sentences": Numbered(context.passage).shown})


def check_reply(reply: ShortCardReply, context: Context) -> Checked:
    """Keeps each field that is within its bound, is no copy, and has no figure, date or name of its own."""
    checked, passage = Checked({}, {}), Numbered(context.passage)
    misplaced = passage.fault(reply.sentence, f"{reply.subject} {reply.circumstance}")
    # The model saw neither neighbour, so neither can support a field.
    source = context._replace(before="", after="").source()
    known = "\n".join([context.document, context.scope, *context.headings, context.passage])
    for name in _FIELDS:
        if not (text := getattr(reply, name).strip()):
            continue
        if fault := misplaced or text_fault(name, text, source, context):
            checked.rejected[name] = fault
        elif f'"{text}"' in INSTRUCTIONS:
            checked.rejected[name] = "ungrounded", "it repeats the prompt's example"
        elif find_quotation(text, known):
            checked.rejected[name] = "copied", "it only repeats the title, a heading or the passage"
        else:
            checked.fields[name] = DraftField(" ".join(text.split()), passage.place(reply.sentence))
    return checked
