"""The steps that give a run its results: rank, pack and measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean
from typing import Any

from workbench.protocol.exposure import assess_exposure
from workbench.protocol.opened import OpenProtocol
from workbench.runs.clock import Clock
from workbench.runs.environment import environment, git_commit
from workbench.runs.workers import Workers
from workbench.store.analysis import ArmCost
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.packages import PackageRecord
from workbench.store.questions import Question
from workbench.store.runs import RunRecord, results_digest
from workbench.store.study import Study


@dataclass(frozen=True)
class Results:
    record: RunRecord
    rankings: list[Ranking]
    packages: list[PackageRecord]
    measures: list[dict[str, Any]]


def rank(opened: OpenProtocol, workers: Workers) -> dict[str, list[Ranking]]:
    """By arm, a ranking for each question."""
    return workers.map("Ranking", _rank_batch, {arm.name: opened.questions for arm in opened.frozen.arms})


def _rank_batch(opened: OpenProtocol, arm: str, questions: Sequence[Question]) -> list[Ranking]:
    return opened.retriever.rankers.rank(arm, questions, opened.frozen.depth, opened.budget)


def pack(
    opened: OpenProtocol, workers: Workers, rankings: Mapping[str, Sequence[Ranking]]
) -> dict[str, list[PackageRecord]]:
    """By arm, a package for each question."""
    ranked = {arm: list(zip(opened.questions, own, strict=True)) for arm, own in rankings.items()}
    return workers.map("Packing", _pack_batch, ranked)


def _pack_batch(opened: OpenProtocol, arm: str, ranked: Sequence[tuple[Question, Ranking]]) -> list[PackageRecord]:
    questions, rankings = zip(*ranked, strict=True)
    return opened.retriever.records(arm, questions, rankings)


def measure(
    study: Study,
    opened: OpenProtocol,
    rankings_by_arm: Mapping[str, Sequence[Ranking]],
    packages_by_arm: Mapping[str, Sequence[PackageRecord]],
    clock: Clock,
) -> Results:
    frozen = opened.frozen
    rankings, packages = list(chain(*rankings_by_arm.values())), list(chain(*packages_by_arm.values()))
    exposure = assess_exposure(study, opened.digest, frozen)
    with clock.step("measure"):
        analysis, measures = opened.analyse(rankings, packages, held_out=exposure.held_out)
    record = RunRecord(
        started_at=clock.started_at,
        protocol=frozen,
        protocol_digest=opened.digest,
        manifests=frozen.bindings,
        results_digest=results_digest(frozen.measures, rankings, (package.digest for package in packages), measures),
        analysis=analysis,
        exposure=exposure,
        judgment_report=opened.judgment_report,
        costs={arm.name: _cost(opened, arm, clock) for arm in frozen.arms},
        environment=environment(),
        git_commit=git_commit(study.root),
        timings=clock.steps,
    )
    return Results(record, rankings, packages, measures)


def _cost(opened: OpenProtocol, arm: FrozenArm, clock: Clock) -> ArmCost:
    rankers, later = opened.retriever.rankers, len(opened.questions) - 1
    cost = ArmCost(
        card_index_bytes=rankers.card_bytes(arm, {item.digest: item.size for item in opened.frozen.objects}),
        cold_ms=None,
        warm_ms=None,
        chunks=rankers.chunks(arm),
    )
    if (frozen := rankers.seconds_at_freezing(arm, opened.questions)) is None:
        return cost
    seconds = {
        "cold_ms": clock.first_question[arm.name] + frozen[0],
        "frozen_ms": fmean(frozen),
        **({"warm_ms": (clock.later_questions[arm.name] + sum(frozen[1:])) / later} if later else {}),
    }
    return cost.model_copy(update={name: round(1000 * value, 3) for name, value in seconds.items()})
