"""`workbench cards generate`: a model writes a card for each rule of a corpus. No question is ever in reach."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from workbench.cards.context import context_of
from workbench.cards.fields import Draft, Producer, described_positions
from workbench.cards.prompt import INSTRUCTIONS, SHOWN_PASSAGE, VERSION, CardReply, card_input, card_task, check_reply
from workbench.cards.sampling import draw, stratify
from workbench.cards.structural import StructuralCards, write_structural_cards
from workbench.cards.writing import check_output, write_card_table
from workbench.corpus.build import Numbering, build_snapshot, source_files
from workbench.corpus.catalogue import read_catalogue
from workbench.display import Block, Result, Table, plural
from workbench.errors import InputError, at
from workbench.models.calls import Reply, Usage, usage_of
from workbench.models.client import Client
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate, read_instructions
from workbench.store.digests import digest_bytes
from workbench.store.store import PendingStore, Store
from workbench.store.study import StudyLike, open_study, study_holding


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
    sample: int | None = None,
    dry_run: bool = False,
    study: StudyLike = None,
) -> Generation | Estimate:
    """Writes a table of the cards that pass the checks. Run it again to resume: no stored call is made twice.

    `sample` draws that many units, stratified as for review, with the endpoint's seed. `prompt` replaces the
    instructions. Calls are kept in the study's store; outside a study, in a folder beside the output.
    """
    named = [sources] if isinstance(sources, Path | str) else sources
    output, files = Path(output), source_files(named)
    check_output(output)
    if any(output.resolve().is_relative_to(Path(path).resolve()) for path in (*named, catalogue, prompt) if path):
        raise InputError(f"{at(output)}: it is one of the inputs, or lies among them. Write the cards elsewhere.")
    task = card_task(read_instructions(Path(prompt)) if prompt else INSTRUCTIONS)
    scratch = PendingStore()
    snapshot = build_snapshot(scratch, files, numbering)
    entries = read_catalogue(Path(catalogue) if catalogue else None)
    structural = StructuralCards(scratch, write_structural_cards(scratch, snapshot, entries), snapshot)
    positions = described_positions(snapshot).tolist()
    if sample is not None:
        positions = sorted(draw(structural, stratify(structural, positions), sample, endpoint.seed))
    inputs = [card_input(context_of(structural, position)) for position in positions]
    client = Client(endpoint, _call_store(study, output))
    if dry_run:
        return client.estimate(task, inputs)
    replies = client.ask(task, inputs)
    outcomes = [_card(structural, position, reply) for position, reply in zip(positions, replies, strict=True)]
    drafts = [draft for draft, _ in outcomes if draft]
    if drafts:
        write_card_table(output, snapshot, drafts)
    return Generation(
        output=output if drafts else None,
        model=endpoint.model,
        units=len(positions),
        cards=len(drafts),
        fields=sum(len(draft.fields) for draft in drafts),
        shortened=[snapshot.unit_ids[p] for p in positions if len(" ".join(snapshot.text(p).split())) > SHOWN_PASSAGE],
        losses=[loss for _, losses in outcomes for loss in losses],
        usage=usage_of(replies, endpoint),
    )


def _call_store(study: StudyLike, output: Path) -> Store:
    home = open_study(study) if study is not None else study_holding(Path.cwd()) or study_holding(output.parent)
    return home.store if home else Store(output.with_name("model-calls"))


def _card(structural: StructuralCards, position: int, reply: Reply[CardReply]) -> tuple[Draft | None, list[Loss]]:
    unit_id, call = structural.snapshot.unit_ids[position], reply.call
    if reply.value is None:
        return None, [Loss(unit_id, "", str(call.failure), call.detail)]
    fields, rejected = check_reply(reply.value, context_of(structural, position))
    losses = [Loss(unit_id, name, *fault) for name, fault in rejected.items()]
    if not fields:
        return None, [*losses, Loss(unit_id, "", "no card", "no field that describes the passage passed")]
    producer = Producer(written_by="model", name=call.request.model, version=VERSION, prompt_digest=call.request.prompt)
    return Draft(position, fields, producer, call.request.input, digest_bytes(call.output.encode())), losses
