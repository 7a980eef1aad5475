"""Freezing a trial: its design and its exact packages are in the store before any answer is seen."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

import orjson

from workbench.errors import InputError, did_you_mean
from workbench.models.task import read_instructions
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.toml_file import TomlFile
from workbench.store.digests import Digest, digest_bytes, short
from workbench.store.packages import Status
from workbench.store.records import Model, Record, now
from workbench.store.runs import RunFiles, find_run
from workbench.store.store import Bound, PendingStore
from workbench.store.study import Study
from workbench.trials.answers import CHECKS, INSTRUCTIONS, MAX_TOKENS
from workbench.trials.settings import TrialFile


class Design(Model):
    """What the file stated, with each name resolved. A change to any of it makes a new version."""

    hypothesis: str
    #: The run's seal.
    run: Digest
    design: Literal["arms", "models"]
    arms: list[str]
    questions: list[str]
    models: list[str]
    repeats: int
    temperature: float | None
    seed: int
    max_tokens: int | None
    prompt: Digest | None


class Case(Model):
    """One question with one arm's package."""

    arm: str
    question_id: str
    question: str
    kind: str
    #: Of the bytes that were delivered.
    package: Digest
    status: Status
    #: The units judged as `requires`: the qualifications that an answer needs.
    qualifications: list[str]


class FrozenTrial(Record):
    folder = "trials"

    name: str
    version: int
    parents: list[Digest]
    reason: str
    frozen_at: datetime
    stated: Design
    #: The defaults of the day, written out.
    instructions: str
    max_tokens: int
    checks: int
    cases: list[Case]
    packages: list[Bound]


def freeze_trial(pending: PendingStore, study: Study, file: TomlFile, reason: str = "") -> tuple[str, FrozenTrial]:
    """The frozen version of a trial file, with its digest. A changed file needs a reason, and becomes the next."""
    stated = file.parse(TrialFile)
    beside = file.path.parent / stated.run
    run = find_run(beside if beside.is_dir() else stated.run, study)
    prompt = read_instructions(file.path.parent / stated.prompt) if stated.prompt else None
    design = _design(file, stated, run, prompt)
    versions = {digest: trial for digest, trial in pending.records(FrozenTrial).items() if trial.name == stated.name}
    followed = {parent for trial in versions.values() for parent in trial.parents}
    heads = {digest: trial for digest, trial in versions.items() if digest not in followed}
    if [trial.stated for trial in heads.values()] == [design]:
        return heads.popitem()
    if heads and not reason.strip():
        raise InputError(f"{file.at()}: {_change(heads, design)}. Give --reason, and it becomes the next version.")
    cases = list(_cases(pending, run, design))
    frozen = FrozenTrial(
        name=stated.name,
        version=1 + max((trial.version for trial in heads.values()), default=0),
        parents=list(heads),
        reason=reason.strip(),
        frozen_at=now(),
        stated=design,
        instructions=prompt or INSTRUCTIONS.strip(),
        max_tokens=stated.max_tokens or MAX_TOKENS,
        checks=CHECKS,
        cases=cases,
        packages=pending.bound,
    )
    return pending.append(frozen), frozen


def _design(file: TomlFile, stated: TrialFile, run: RunFiles, prompt: str | None) -> Design:
    arms = [arm.name for arm in run.record.protocol.arms]
    if run.seal_digest is None:
        raise InputError(f"{file.at(['run'])}: the run {run.run_id} is not sealed. Name one that is.")
    questions = list(dict.fromkeys(package.question_id for package in run.packages))
    return Design(
        **stated.model_dump(include={"hypothesis", "design", "repeats", "temperature", "seed", "max_tokens"}),
        run=run.seal_digest,
        arms=_among(file, "arms", stated.arms or (arms if stated.design == "arms" else arms[-1:]), arms),
        questions=_among(file, "questions", stated.questions or questions, questions),
        models=[model.name for model in stated.models],
        prompt=digest_bytes(prompt.encode()) if prompt else None,
    )


def _among(file: TomlFile, key: str, chosen: Sequence[str], known: Sequence[str]) -> list[str]:
    """The chosen ones in the run's order."""
    wanted = set(chosen)
    if unknown := wanted.difference(known):
        name = min(unknown)
        raise InputError(f'{file.at([key])}: "{name}" is not among the run\'s {key}.{did_you_mean(name, known)}')
    return [name for name in known if name in wanted]


def _change(heads: dict[str, FrozenTrial], design: Design) -> str:
    if len(heads) > 1:
        return f"the trial has forked into {' and '.join(map(short, heads))}, as after a git merge"
    [head] = heads.values()
    changed = [key for key, value in design if value != getattr(head.stated, key)]
    return f"it differs from its frozen version {head.version} in {', '.join(changed)}"


def _cases(pending: PendingStore, run: RunFiles, design: Design) -> Iterator[Case]:
    opened = OpenProtocol(run.store, run.record.protocol_digest)
    questions = {question.question_id: question for question in opened.questions}
    records = {(record.arm, record.question_id): record for record in run.packages}
    required: dict[str, list[str]] = {}
    for judgment in opened.judgments:
        if judgment.role == "requires":
            required.setdefault(judgment.question_id, []).append(judgment.unit_id)
    for arm in design.arms:
        for question in map(questions.__getitem__, design.questions):
            record = records[arm, question.question_id]
            delivered = orjson.dumps(opened.retriever.packer.hydrate(record, question).to_json())
            yield Case(
                arm=arm,
                question_id=question.question_id,
                question=question.text,
                kind=question.kind,
                package=pending.put(delivered, "a delivered package", holds_source_text=True),
                status=record.status,
                qualifications=sorted(required.get(question.question_id, [])),
            )
