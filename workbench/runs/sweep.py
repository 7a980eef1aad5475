"""Sweeps: a frozen grid of one arm's settings, tried on development questions and kept whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any

import tomlkit
from pydantic import JsonValue

from workbench.cluster import mapping_on
from workbench.display import Block, Chart, Result, Table, plural
from workbench.errors import InputError, at
from workbench.evaluation.delivery import COMPARABLE
from workbench.evaluation.judgments import questions_of
from workbench.evaluation.scoring import Output
from workbench.evaluation.tuning import assign_folds, choose
from workbench.lineage.identity import normalise
from workbench.lineage.sightings import record_exposure
from workbench.progress import say, track
from workbench.protocol.draft import Draft
from workbench.protocol.grid import changed_settings, grid_points, varied_arm
from workbench.protocol.lookup import ProtocolLike, find_draft, find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.portable import Portable
from workbench.report.surface import surface_chart
from workbench.runs.readiness import require_whole
from workbench.runs.sealing import inputs_of, staged
from workbench.store.digests import Digest, digest_file
from workbench.store.files import write_atomically
from workbench.store.protocols import FrozenProtocol, SweepPlan, heads_of
from workbench.store.questions import Question
from workbench.store.records import Model, Stored, now
from workbench.store.runs import FOLDERS
from workbench.store.seals import SEAL_FILE
from workbench.store.study import Study, StudyLike
from workbench.store.views import Binding


class Point(Model):
    settings: dict[str, JsonValue]
    mean: float
    #: How many folds chose it from the other folds' questions.
    chosen_by_folds: int


class SweepRecord(Stored):
    """`sweep.json`. `values.jsonl` has a line for each point, with its value for each of `question_ids`."""

    protocol_digest: Digest
    manifests: list[Binding]
    arm: str
    measure: str
    question_ids: list[str]
    folds: list[int]
    points: list[Point]
    best: int
    cross_validated: float
    #: The mean of the arm as the protocol froze it.
    untuned: float


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    record: SweepRecord
    folder: Path
    #: A protocol file with the chosen settings, not yet frozen.
    draft: Path

    def to_json(self) -> dict[str, Any]:
        return {
            "sweep": str(self.folder),
            "draft": str(self.draft),
            "chosen": self.record.points[self.record.best].settings,
            "tried": len(self.record.points),
            **self.record.model_dump(mode="json", exclude={"format", "question_ids", "folds", "best"}),
        }

    def blocks(self) -> Iterator[Block]:
        record, best = self.record, self.record.points[self.record.best]
        yield _surface(record)
        points = sorted(record.points, key=lambda point: -point.mean)
        rows = [point.settings | {record.measure: point.mean, "folds won": point.chosen_by_folds} for point in points]
        yield Table(f"{plural(len(rows), 'point')} of {record.arm}, on {len(record.question_ids):,} questions", rows)
        yield (
            f"The best point has {record.measure} {best.mean:.3f}, which is flattered by having been chosen. "
            f"Cross-validated, choosing gives {record.cross_validated:.3f}; the frozen arm has {record.untuned:.3f}."
        )
        yield f"Every point is kept in {'/'.join(self.folder.parts[-3:])}. The best is in the draft {self.draft.name}."


def sweep(protocol: ProtocolLike = None, *, scheduler: str | None = None, study: StudyLike = None) -> Sweep:
    r"""Tries each setting in a protocol's `[sweep]`, seals the scores, and drafts a protocol with the best.

    Args:
        protocol: The protocol file, which must be frozen. By default the study's only one.
        scheduler: The address of a Dask cluster to do the work.
        study: The study's folder. By default the one that holds the current folder.

    >>> with open("protocols/sample.toml", "a") as file:
    ...     print("[sweep]", 'arm = "stemmed"', "grid = { b = [0.3, 0.75] }", sep="\n", file=file)
    >>> _ = workbench.freeze(reason="Add a grid")
    >>> [point.settings for point in workbench.sweep().record.points]
    [{'b': 0.3}, {'b': 0.75}]
    """
    home, draft = find_draft(protocol, study)
    opened = OpenProtocol(home.store, find_frozen(draft.file.path, home)[1])
    require_whole(home, opened)
    plan, scored, started_at = _plan(draft, opened), _scored(opened), now()
    _refuse_held_out(home, draft, opened)
    folds = assign_folds([question.text for question in scored], plan.folds, opened.rule.seed)
    if len(set(folds)) < plan.folds:
        raise InputError(
            f"{at(draft.file.path)}: {plan.folds} folds need as many questions with a positive judgment "
            f"that {opened.rule.measure} counts."
        )
    points = grid_points(plan)
    with mapping_on(scheduler) as spread:
        record_exposure(home.store, (question.text for question in scored), None, how="sweep")
        measured = spread(Portable(_measure, opened), [{}, *points])
        untuned = next(measured)
        values = list(track(measured, "Points", len(points)))
    choice = choose(values, folds)
    record = SweepRecord(
        protocol_digest=opened.digest,
        manifests=opened.frozen.bindings,
        arm=plan.arm,
        measure=opened.rule.measure,
        question_ids=[question.question_id for question in scored],
        folds=folds,
        points=[
            Point(settings=point, mean=fmean(row), chosen_by_folds=choice.by_fold.count(index))
            for index, (point, row) in enumerate(zip(points, values, strict=True))
        ],
        best=choice.best,
        cross_validated=choice.cross_validated,
        untuned=fmean(untuned),
    )
    with staged(home) as staging:
        staging.write("sweep.json", record.to_bytes())
        staging.write_lines("values.jsonl", values)
        staging.write("surface.svg", _surface(record).svg.encode())
        parent, inputs = home.root / FOLDERS["sweep"] / draft.name, inputs_of(opened.store, opened.digest)
        folder = staging.seal(parent, kind="sweep", name=draft.name, started_at=started_at, inputs=inputs)
    return Sweep(record, folder, _write_draft(draft, record, digest_file(folder / SEAL_FILE)))


def _plan(draft: Draft, opened: OpenProtocol) -> SweepPlan:
    if opened.frozen.sweep is None:
        raise InputError(
            f"{at(draft.file.path)} has no [sweep]. Add one and freeze it:\n"
            f'  [sweep]\n  arm = "{opened.frozen.arms[-1].name}"\n  grid = {{ k1 = [0.9, 1.2, 1.5], b = [0.4, 0.75] }}'
        )
    return opened.frozen.sweep


def _refuse_held_out(study: Study, draft: Draft, opened: OpenProtocol) -> None:
    asked = {normalise(question.text) for question in opened.questions} - {""}
    for name, questions in _held_out(study, draft):
        if held := [question for question in questions if normalise(question.text) in asked]:
            raise InputError(
                f'{at(draft.file.path)}: "{name}" declares {len(held):,} of these questions held-out, such as '
                f'"{held[0].question_id}". After tuning on them they would no longer be held out. '
                "Sweep on development questions."
            )


def _held_out(study: Study, draft: Draft) -> Iterator[tuple[str, Sequence[Question]]]:
    """Who declares which questions held-out: the latest frozen versions, and the protocol files as they are now."""
    protocols = study.store.records(FrozenProtocol)
    for frozen in (protocols[digest] for digest in heads_of(protocols)):
        if frozen.questions.exposure == "held-out":
            yield frozen.name, questions_of(study.store, frozen.questions.binding)
    for path in sorted({*study.protocols.resolve().glob("*.toml"), *draft.base.glob("*.toml")}):
        try:
            sibling = Draft(path)
            if sibling.spec.questions.exposure == "held-out":
                yield path.name, sibling.questions
        except (InputError, OSError) as error:
            say(f"{path.name} cannot be read, so it was not checked for held-out questions. {error}")


def _scored(opened: OpenProtocol) -> list[Question]:
    """The questions that the deciding measure applies to."""
    keys = set(opened.scorer.question_ids(opened.rule.measure))
    return [question for question in opened.questions if question.question_id in keys]


def _measure(opened: OpenProtocol, point: Mapping[str, JsonValue]) -> list[float]:
    """The deciding measure of each scored question at one point."""
    assert opened.frozen.sweep is not None
    arm, questions = opened.frozen.arm(opened.frozen.sweep.arm), _scored(opened)
    varied = varied_arm(arm, point)
    rankings = opened.retriever.rankers.rank(varied, questions, opened.frozen.depth, opened.budget)
    name = opened.rule.measure
    packages = opened.retriever.records(varied, questions, rankings) if name in COMPARABLE else []
    measured = opened.scorer.measure([name], [Output(arm.name, rankings, packages)])[name]
    return [value * measured.scale for value in measured.by_arm[arm.name]]


def _surface(record: SweepRecord) -> Chart:
    points = record.points
    return surface_chart([point.settings for point in points], [point.mean for point in points], record.measure)


def _write_draft(draft: Draft, record: SweepRecord, seal: str) -> Path:
    """A copy of the protocol file, comments and all, under a name that is still free."""
    endings = (f"-tuned{'' if number == 1 else f'-{number}'}" for number in count(1))
    ending = next(ending for ending in endings if not (draft.base / f"{draft.file.path.stem}{ending}.toml").exists())
    document: Any = tomlkit.parse(draft.file.text)
    document["name"] = draft.name[:64] + ending
    swept = next(arm for arm in draft.arms if arm.name == record.arm)
    table = next(arm for arm in document["arms"] if arm["name"] == record.arm)
    for name, value in changed_settings(swept, record.points[record.best].settings).items():
        table[name] = _inline(value) if isinstance(value, dict) else value
    del document["sweep"]
    earlier = draft.spec.tuning.settings_tried if draft.spec.tuning else 0
    document["tuning"] = {"sweep": seal, "settings_tried": earlier + len(record.points)}
    path = draft.base / f"{draft.file.path.stem}{ending}.toml"
    write_atomically(path, tomlkit.dumps(document).encode())
    return path


def _inline(values: dict[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(values)
    return table
