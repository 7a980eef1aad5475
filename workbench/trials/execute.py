"""`workbench trial`: freeze the file, ask for every answer, check each claim, and seal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from workbench.display import Block, Result, plural
from workbench.errors import CheckError, InputError
from workbench.models.calls import ModelCall, Reply, usage_of
from workbench.models.client import Client
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate, Task
from workbench.protocol.toml_file import TomlFile, read_toml
from workbench.runs.sealing import staged
from workbench.store.records import now
from workbench.store.seals import Seal, object_input, record_input
from workbench.store.store import PendingStore
from workbench.store.study import Study, StudyLike, open_study, study_holding
from workbench.trials.answers import FIGURE_CHECKS, AnswerReply, check_claim, package_input
from workbench.trials.frozen import Case, FrozenTrial, freeze_trial
from workbench.trials.report import TrialReport
from workbench.trials.sealed import FOLDER, Answer, Condition, TrialFiles, TrialRecord, delivered_units
from workbench.trials.settings import TrialFile


class _Reader(NamedTuple):
    """One model in one repeat."""

    repeat: int
    endpoint: Endpoint


@dataclass(frozen=True, repr=False)
class TrialFreeze(Result):
    digest: str
    frozen: FrozenTrial

    def to_json(self) -> dict[str, Any]:
        return {"digest": self.digest, "version": self.frozen.version, **self.frozen.stated.model_dump()}

    def blocks(self) -> Iterator[Block]:
        frozen = self.frozen
        yield f"{frozen.name} version {frozen.version} is frozen with {plural(len(frozen.cases), 'package')}."
        yield f"Digest: {self.digest}"


def trial(
    file: Path | str,
    *,
    endpoint: str | None = None,
    reason: str = "",
    freeze_only: bool = False,
    dry_run: bool = False,
    workers: int = Endpoint.workers,
    timeout: float = Endpoint.timeout,
    retries: int = Endpoint.retries,
    retry_failed: bool = False,
    study: StudyLike = None,
) -> TrialReport | TrialFreeze | Estimate:
    """Has models answer from a run's packages, checks their claims, and seals the result under `trials/`.

    The trial's file is frozen first. Call it again to resume.

    Args:
        file: The trial's TOML file.
        endpoint: The API's address, for the models for which the file names none.
        reason: Why the file changed, if it was frozen before.
        freeze_only: Freeze the file, and call no model.
        dry_run: Count the calls and tokens that it would take, and send nothing.
        workers: How many calls to make at once.
        timeout: Seconds for one attempt.
        retries: Further attempts after a time-out, a 429 or a 5xx.
        retry_failed: Ask again where a stored reply was refused, empty, cut off or malformed.
        study: The study's folder. By default the one that holds the current folder.

    >>> _ = Path("trial.toml").write_text(f'''
    ... name = "answers"
    ... hypothesis = "Cards give better grounded answers."
    ... run = "{workbench.open_run().run_id}"
    ... arms = ["stemmed", "cards"]
    ... questions = ["q01"]
    ... models = [{{ name = "my-model" }}]''')
    >>> [row["arm"] for row in workbench.trial("trial.toml", endpoint=endpoint.url).rows]
    ['stemmed', 'cards']
    """
    toml = read_toml(Path(file))
    home = open_study(study or study_holding(toml.path.parent))
    if freeze_only and dry_run:
        raise InputError("A dry run freezes nothing. Give --freeze-only or --dry-run, and not both.")
    calling = {"workers": workers, "timeout": timeout, "retries": retries, "retry_failed": retry_failed}
    readers = [] if freeze_only else list(_readers(toml, endpoint, calling))
    pending = PendingStore(home.store)
    digest, frozen = freeze_trial(pending, home, toml, "A dry run needs no reason." if dry_run else reason)
    if not dry_run and not pending.commit():
        raise InputError("Another trial was frozen at the same moment. Run this command again.")
    if freeze_only:
        return TrialFreeze(digest, frozen)
    if frozen.checks not in FIGURE_CHECKS:
        raise CheckError(f"The trial needs version {frozen.checks} of the claim checks, which this release lacks.")
    task = Task("Answering", frozen.instructions, AnswerReply, frozen.max_tokens)
    inputs = [package_input(case.question, pending.get(case.package, "a delivered package")) for case in frozen.cases]
    if dry_run:
        return Estimate.total([Client(reader.endpoint, home.store).estimate(task, inputs) for reader in readers])
    started_at = now()
    replies = {reader: Client(reader.endpoint, home.store).ask(task, inputs) for reader in readers}
    return TrialReport(_seal(home, digest, frozen, started_at, replies))


def _readers(toml: TomlFile, url: str | None, calling: Mapping[str, Any]) -> Iterator[_Reader]:
    stated = toml.parse(TrialFile)
    for index, model in enumerate(stated.models):
        if (address := model.endpoint or url) is None:
            raise InputError(
                f'{toml.at(["models", index])}: "{model.name}" has no endpoint. Add it, or give --endpoint.'
            )
        settings = {"temperature": stated.temperature, "max_tokens": stated.max_tokens, **calling}
        settings |= model.model_dump(exclude={"name", "endpoint"})
        for repeat in range(stated.repeats):
            yield _Reader(repeat + 1, Endpoint(address, model.name, seed=stated.seed + repeat, **settings))


def _seal(
    study: Study,
    digest: str,
    frozen: FrozenTrial,
    started_at: datetime,
    replies: Mapping[_Reader, Sequence[Reply[AnswerReply]]],
) -> TrialFiles:
    answers, conditions = [], []
    for arm in frozen.stated.arms:
        for reader, all_replies in replies.items():
            own = [(case, reply) for case, reply in zip(frozen.cases, all_replies, strict=True) if case.arm == arm]
            answers += [_answer(study, case, reader, reply, frozen.checks) for case, reply in own]
            usage = usage_of((reply for _, reply in own), reader.endpoint)
            conditions.append(Condition(arm=arm, model=reader.endpoint.model, repeat=reader.repeat, usage=usage))
    record = TrialRecord(started_at=started_at, frozen=frozen, frozen_digest=digest, conditions=conditions)
    # A reply quotes the source, as a package does.
    calls = (record_input(ModelCall, answer.call, "a model's reply") for answer in answers)
    inputs = [
        record_input(FrozenTrial, digest, "the frozen trial"),
        record_input(Seal, frozen.stated.run, "the seal of the run"),
        *map(object_input, frozen.packages),
        *(call.model_copy(update={"holds_source_text": True}) for call in calls),
    ]
    with staged(study) as staging:
        staging.write("trial.json", record.to_bytes())
        staging.write_lines("answers.jsonl", (answer.model_dump() for answer in answers))
        parent = study.root / FOLDER / frozen.name
        folder = staging.seal(parent, kind="trial", name=frozen.name, started_at=started_at, inputs=inputs)
    return TrialFiles(folder, study)


def _answer(study: Study, case: Case, reader: _Reader, reply: Reply[AnswerReply], checks: int) -> Answer:
    given, units = reply.value, delivered_units(study, case.package)
    return Answer(
        arm=case.arm,
        question_id=case.question_id,
        model=reader.endpoint.model,
        repeat=reader.repeat,
        package=case.package,
        call=reply.digest,
        failure=reply.call.failure,
        abstained=given is not None and not given.claims,
        false_premise=given is not None and given.false_premise,
        claims=[check_claim(claim, units, checks) for claim in given.claims] if given else [],
    )
