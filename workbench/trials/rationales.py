"""Rationales written by a model, for a protocol to supply. A rejected line leaves the built one in its place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from workbench.cards.writing import check_output, write_rows
from workbench.display import Block, Result, Table, plural
from workbench.errors import InputError, did_you_mean
from workbench.evidence.package import Package
from workbench.evidence.rationales import MAX_LENGTH
from workbench.evidence.supplied import rationale_fault
from workbench.models.calls import Usage, usage_of
from workbench.models.client import Client
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate, Task, text_within
from workbench.protocol.opened import OpenProtocol
from workbench.store.records import Model
from workbench.store.runs import RunLike, find_run
from workbench.store.snapshot import Snapshot
from workbench.store.study import StudyLike


class Rationale(Model):
    unit_id: str
    rationale: str = text_within(MAX_LENGTH)


class RationaleReply(Model):
    rationales: list[Rationale]


_TASK = Task(
    "Writing rationales",
    f"""
For each of the `units`, write one line of at most {MAX_LENGTH} characters that tells a reader why it may bear on
`question`. Use the unit's own words. Give no date, number, name, address or quotation that the unit lacks, and do not
answer the question. Leave out a unit that has nothing to do with it.
""",
    RationaleReply,
    # Thirty units, each with its id and a full line.
    max_tokens=2400,
)


@dataclass(frozen=True, repr=False)
class ModelRationales(Result):
    #: `None` where no line passed, and so nothing was written.
    output: Path | None
    model: str
    units: int
    accepted: int
    rejected: Sequence[dict[str, str]]
    usage: Usage

    def why_failed(self) -> str | None:
        return "No line passed, so nothing was written." if self.output is None else self.usage.why_unanswered

    def to_json(self) -> dict[str, Any]:
        output = self.output and str(self.output)
        return (
            self._ok_keys() | vars(self) | {"output": output, "written_by": "model", "usage": self.usage.model_dump()}
        )

    def blocks(self) -> Iterator[Block]:
        yield (
            f"The model {self.model} wrote a rationale that passed the validator for {self.accepted:,} of "
            f"{plural(self.units, 'delivered unit')}. The others keep the line that is built without a model."
        )
        yield self.usage.summary()
        yield Table("Rejected", self.rejected)
        if self.output is not None:
            yield f"Wrote {self.output}. Name it as rationales under a protocol's [evidence], and freeze that."


def model_rationales(
    run: RunLike | None,
    endpoint: Endpoint,
    output: Path | str,
    *,
    arm: str | None = None,
    questions: Sequence[str] = (),
    dry_run: bool = False,
    study: StudyLike = None,
) -> ModelRationales | Estimate:
    """Has a model say in one line why each delivered unit may bear on its question.

    The lines that pass the checks are written to a table.

    Args:
        run: A run, its folder or its id, or `None` for the study's newest.
        endpoint: The model and its server.
        output: The table to write.
        arm: Whose packages to explain, with one call for each. By default the last arm's.
        questions: Only the questions with these ids.
        dry_run: Count the calls and tokens that it would take, and send nothing.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.model_rationales(None, endpoint, "rationales.csv", questions=["q01", "q02"], dry_run=True).calls
    2
    """
    check_output(output := Path(output))
    files = find_run(run, study)
    opened = OpenProtocol(files.store, files.record.protocol_digest)
    name = opened.frozen.arm(arm or opened.frozen.arms[-1].name).name
    texts = {question.question_id: question.text for question in opened.questions}
    for question_id in questions:
        if question_id not in texts:
            raise InputError(f'The run has no question "{question_id}".{did_you_mean(question_id, texts)}')
    packages = [
        opened.retriever.packer.hydrate(record, texts[record.question_id])
        for record in files.packages
        if record.arm == name and record.unit_ids and record.question_id in (questions or texts)
    ]
    client, inputs = Client(endpoint, files.store), [_input(package) for package in packages]
    if dry_run:
        return client.estimate(_TASK, inputs)
    replies = client.ask(_TASK, inputs)
    accepted, rejected = [], []
    for package, reply in zip(packages, replies, strict=True):
        for unit_id, line, fault in _checked(package, reply.value, opened.snapshot):
            pair = {"question_id": package.record.question_id, "unit_id": unit_id}
            if fault:
                rejected.append(pair | {"because": fault})
            else:
                provenance = {"written_by": "model", "producer": endpoint.model, "call": reply.digest}
                accepted.append(pair | {"rationale": line} | provenance)
    if accepted:
        write_rows(output, accepted)
    return ModelRationales(
        output=output if accepted else None,
        model=endpoint.model,
        units=sum(len(package.units) for package in packages),
        accepted=len(accepted),
        rejected=rejected,
        usage=usage_of(replies, endpoint),
    )


def _input(package: Package) -> bytes:
    units = [{key: unit[key] for key in ("unit_id", "heading", "text")} for unit in package.units]
    return orjson.dumps({"units": units, "question": package.question})


def _checked(
    package: Package, reply: RationaleReply | None, snapshot: Snapshot
) -> Iterator[tuple[str, str, str | None]]:
    """Each unit's id, its line, and what the validator finds wrong with that."""
    units = {unit["unit_id"]: unit for unit in package.units}
    titles = {unit_id: package.documents[unit["document_id"]].get("title", "") for unit_id, unit in units.items()}
    lines = {line.unit_id: line.rationale.strip() for line in reply.rationales} if reply else {}
    for unit_id, line in lines.items():
        yield (
            unit_id,
            line,
            rationale_fault(line, unit_id, units, title=titles.get(unit_id, ""), ids=snapshot.positions),
        )
