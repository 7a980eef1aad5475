"""`workbench cards generate`: a model writes a card for each rule of a corpus. No question is ever in reach."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.cards import prompt as full_form
from workbench.cards import short_form
from workbench.cards.context import context_of
from workbench.cards.fields import Draft, Producer, described_positions
from workbench.cards.numbered import SHOWN_PASSAGE
from workbench.cards.sampling import draw, stratify
from workbench.cards.structural import StructuralCards, write_structural_cards
from workbench.cards.table import CardTable
from workbench.cards.writing import check_apart, check_output, write_card_table
from workbench.corpus.build import Numbering, build_snapshot, source_files
from workbench.corpus.catalogue import read_catalogue
from workbench.display import Block, Result, Table, plural
from workbench.errors import InputError
from workbench.models.calls import Reply, Usage, usage_of
from workbench.models.client import Client, call_store
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate, Task, read_instructions
from workbench.store.digests import digest_bytes
from workbench.store.store import PendingStore
from workbench.store.study import StudyLike


class Loss(NamedTuple):
    """A field that was rejected, or with no field, a unit that got no card."""

    unit_id: str
    field: str
    reason: str
    detail: str


@dataclass(frozen=True, repr=False)
class Generation(Result):
    #: `None` where no card passed, and so nothing was written.
    output: Path | None
    model: str
    units: int
    cards: int
    fields: int
    #: Units of which the model saw only the beginning.
    shortened: Sequence[str]
    losses: Sequence[Loss]
    usage: Usage
    #: Cards taken over from an earlier table.
    kept: int = 0

    def why_failed(self) -> str | None:
        return "No card passed, so nothing was written." if self.output is None else self.usage.why_unanswered

    @property
    def rejected_fields(self) -> Counter[str]:
        return Counter(loss.reason for loss in self.losses if loss.field)

    def to_json(self) -> dict[str, Any]:
        return (
            self._ok_keys()
            | vars(self)
            | {
                "output": self.output and str(self.output),
                "written_by": "model",
                "rejected_fields": dict(self.rejected_fields),
                "losses": [loss._asdict() for loss in self.losses],
                "usage": self.usage.model_dump(),
            }
        )

    def blocks(self) -> Iterator[Block]:
        rejected = ", ".join(f"{count:,} {reason}" for reason, count in self.rejected_fields.most_common())
        yield (
            f"The model {self.model} gave a card that passed the checks for {self.cards:,} of "
            f"{plural(self.units, 'unit')}: {plural(self.fields, 'field')} kept, "
            f"{self.rejected_fields.total():,} rejected{f' ({rejected})' if rejected else ''}."
        )
        if self.kept:
            yield f"Kept from the earlier table, since their units' words are unchanged: {plural(self.kept, 'card')}."
        yield self.usage.summary()
        if self.shortened:
            yield f"It saw only the first {SHOWN_PASSAGE:,} characters of {plural(len(self.shortened), 'unit')}."
        yield Table("Left out", [loss._asdict() for loss in self.losses])
        if self.output is not None:
            yield f'Wrote {self.output}. Name it as the path of a protocol\'s [cards], with written_by = "model".'


def generate_cards(
    sources: Path | str | Sequence[Path | str],
    endpoint: Endpoint,
    output: Path | str,
    *,
    catalogue: Path | str | None = None,
    numbering: Numbering = None,
    prompt: Path | str | None = None,
    form: Literal["short", "full"] | None = None,
    sample: int | None = None,
    keep: Path | str | None = None,
    dry_run: bool = False,
    study: StudyLike = None,
) -> Generation | Estimate:
    """Has a model describe each unit on a card, and writes a table of the cards that pass the checks.

    Call it again to resume: no stored call is made twice. Calls are kept in the study's store, or outside a study in a
    folder beside the output.

    Args:
        sources: Files or folders of documents.
        endpoint: The model and its server.
        output: The table to write.
        catalogue: A table of the documents' titles, families and scopes, by which references to other documents
            resolve.
        numbering: An example of a paragraph number, such as "4.2.1", or "none": for all documents, or by document id.
            By default it is detected.
        prompt: A file of instructions to use in place of the built-in ones.
        form: "short" has two fields, and suits small models. "full" has six, each with a quotation. It is the default
            only with a `prompt`, or where the store holds this model's replies in that form.
        sample: Describe only this many units, stratified as for review and drawn with the endpoint's seed.
        keep: An earlier table. Its cards stay where their units' words are unchanged, and the model writes the rest.
        dry_run: Count the calls and tokens that it would take, and send nothing.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.generate_cards("data/sample/sources", endpoint, "data/cards.csv", sample=3).units
    3
    """
    if form not in (None, "short", "full"):
        raise InputError(f'The form of a card is "short" or "full", and not "{form}".')
    named = [sources] if isinstance(sources, Path | str) else sources
    output, files = Path(output), source_files(named)
    check_output(output)
    check_apart(output, [*named, catalogue, prompt, keep])
    instructions = read_instructions(Path(prompt)) if prompt else None
    scratch = PendingStore()
    snapshot = build_snapshot(scratch, files, numbering)
    entries = read_catalogue(Path(catalogue) if catalogue else None)
    structural = StructuralCards(scratch, write_structural_cards(scratch, snapshot, entries), snapshot)
    positions = described_positions(snapshot).tolist()
    if sample is not None:
        positions = sorted(draw(structural, stratify(structural, positions), sample, endpoint.seed))
    store = call_store(study, output)
    kept = CardTable(Path(keep), snapshot, "model", None, store).drafts if keep else []
    positions = sorted(set(positions) - {draft.position for draft in kept})
    contexts = [context_of(structural, position) for position in positions]
    client = Client(endpoint, store)
    task: Task[Any] = full_form.card_task(instructions or full_form.INSTRUCTIONS)
    inputs = [full_form.card_input(context) for context in contexts]
    if form == "short" or not (form or prompt or client.estimate(task, inputs).stored):
        task = replace(short_form.TASK, instructions=instructions or short_form.INSTRUCTIONS)
        inputs = [short_form.passage_input(context) for context in contexts]
    if dry_run:
        return client.estimate(task, inputs)
    replies = client.ask(task, inputs)
    outcomes = [_card(structural, position, reply) for position, reply in zip(positions, replies, strict=True)]
    drafts = [draft for draft, _ in outcomes if draft]
    if drafts or kept:
        write_card_table(output, snapshot, [*kept, *drafts])
    return Generation(
        output=output if drafts or kept else None,
        model=endpoint.model,
        units=len(positions),
        cards=len(drafts),
        fields=sum(len(draft.fields) for draft in drafts),
        shortened=[snapshot.unit_ids[p] for p in positions if len(" ".join(snapshot.text(p).split())) > SHOWN_PASSAGE],
        losses=[loss for _, losses in outcomes for loss in losses],
        usage=usage_of(replies, endpoint),
        kept=len(kept),
    )


def _card(structural: StructuralCards, position: int, reply: Reply[Any]) -> tuple[Draft | None, list[Loss]]:
    unit_id, call = structural.snapshot.unit_ids[position], reply.call
    if reply.value is None:
        return None, [Loss(unit_id, "", str(call.failure), call.detail)]
    form = short_form if isinstance(reply.value, short_form.ShortCardReply) else full_form
    fields, rejected = form.check_reply(reply.value, context_of(structural, position))
    losses = [Loss(unit_id, name, *fault) for name, fault in rejected.items()]
    if not fields:
        return None, [*losses, Loss(unit_id, "", "no card", "no field that describes the passage passed")]
    producer = Producer(
        written_by="model", name=call.request.model, version=form.VERSION, prompt_digest=call.request.prompt
    )
    return Draft(position, fields, producer, call.request.input, digest_bytes(call.output.encode())), losses
