"""Which units are judged, and in what order."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable

from workbench.store.arms import Ranking
from workbench.store.digests import bulk_json
from workbench.store.pools import PooledQuestion
from workbench.store.questions import Question


def draw_pool(
    questions: Iterable[Question],
    rankings: Iterable[Ranking],
    *,
    depth: int,
    seed: int,
    judged: Collection[tuple[str, str]] = (),
) -> list[PooledQuestion]:
    """For each question, the top `depth` units of every arm less the `judged` pairs, each once.

    Their order depends on the seed and the ids alone, so it says nothing of arm, rank or score.
    """
    found: defaultdict[str, set[str]] = defaultdict(set)
    for ranking in rankings:
        found[ranking.question_id].update(ranking.unit_ids[:depth])
    pooled = []
    for question in questions:
        key = question.question_id
        lots = {hashlib.sha256(bulk_json([seed, key, unit])).digest(): unit for unit in found[key]}
        units = [unit for _, unit in sorted(lots.items()) if (key, unit) not in judged]
        if units:
            pooled.append(PooledQuestion(question_id=key, text=question.text, unit_ids=units))
    return pooled
