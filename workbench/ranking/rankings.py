"""Turns an arm's hits into the ranking that a run stores, with unit ids in place of positions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.pipeline.hits import Ranked
from workbench.ranking.collection import Collection
from workbench.ranking.kind import Arm
from workbench.store.arms import Ranking
from workbench.store.cuts import Cut
from workbench.store.questions import Question

#: How many times more hits are asked for, where those that came did not reach far enough.
_DEEPER = 4


class Reach(NamedTuple):
    """How deep a ranking goes: it stops once it holds at least `units` units and `bytes` bytes."""

    units: int
    bytes: int = 0
    #: BEIR's rule: a unit with the question's own id is the question itself, and no hit.
    ignore_identical_ids: bool = False


def rankings_of(arm: Arm[Any], questions: Sequence[Question], reach: Reach) -> list[Ranking]:
    searched = arm.searched_cut()
    are_units = searched is None or searched.is_units
    depth = reach.units * (1 if are_units else _DEEPER) + reach.bytes // 100 + reach.ignore_identical_ids
    done: dict[int, Ranking] = {}
    while waiting := [index for index in range(len(questions)) if index not in done]:
        hits = arm.rank([questions[index] for index in waiting], depth)
        for index, ranked in zip(waiting, hits, strict=True):
            take = _of_units if hits.cut.is_units else _of_chunks
            question_id, is_all = questions[index].question_id, len(ranked.chunks) < depth
            if reach.ignore_identical_ids:
                own = arm.collection.snapshot.positions.get(question_id)
                others = np.array([own not in hits.cut.units[chunk] for chunk in ranked.chunks.tolist()], bool)
                ranked = Ranked(ranked.chunks[others], ranked.scores[others])
            found, is_enough = take(arm.collection, hits.cut, ranked, reach)
            if is_enough or is_all:
                done[index] = Ranking(arm.frozen.name, question_id, *found)
        depth *= _DEEPER
    return [done[index] for index in range(len(questions))]


def _of_units(collection: Collection, cut: Cut, ranked: Ranked, reach: Reach) -> tuple[tuple[Any, ...], bool]:
    count = reach.units
    if reach.bytes:
        count = max(count, int(cut.sizes[ranked.chunks].cumsum().searchsorted(reach.bytes)) + 1)
    positions, scores = ranked.top(count)
    unit_ids = collection.snapshot.unit_ids
    return ([unit_ids[position] for position in positions.tolist()], scores.tolist()), len(positions) == count


def _of_chunks(collection: Collection, cut: Cut, ranked: Ranked, reach: Reach) -> tuple[tuple[Any, ...], bool]:
    """Each unit stands at the first hit that overlaps it. A signpost is left out, unless a hit is exactly that unit."""
    snapshot, scores, spans, size = collection.snapshot, dict[str, float](), [], 0
    for chunk, score in zip(ranked.chunks.tolist(), ranked.scores.tolist(), strict=True):
        if len(scores) >= reach.units and size >= reach.bytes:
            break
        spans.append(cut.places(chunk))
        size += int(cut.sizes[chunk])
        units = cut.units[chunk]
        is_whole = len(units) == 1 and cut.sizes[chunk] == snapshot.unit_sizes[units[0]]
        for unit in units:
            if is_whole or collection.is_passage[unit]:
                scores.setdefault(snapshot.unit_ids[unit], score)
        if not cut.is_placed(chunk):
            scores[f"(not placed {len(spans)})"] = score
    return (list(scores), list(scores.values()), spans), len(scores) >= reach.units and size >= reach.bytes
