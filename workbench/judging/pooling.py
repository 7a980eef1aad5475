"""Which units are judged, and in what order."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from workbench.evaluation.scoring import Output, Scorer
from workbench.evaluation.unjudged import Unjudged
from workbench.store.analysis import Analysis
from workbench.store.arms import Ranking
from workbench.store.digests import bulk_json
from workbench.store.pools import PooledQuestion
from workbench.store.questions import Question
from workbench.store.runs import RunFiles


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
        lots = {lot(seed, key, unit): unit for unit in found[key]}
        units = [unit for _, unit in sorted(lots.items()) if (key, unit) not in judged]
        if units:
            pooled.append(PooledQuestion(question_id=key, text=question.text, unit_ids=units))
    return pooled


def lot(seed: int, question_id: str, unit_id: str) -> bytes:
    """The sort key that shuffles a question's units: a hash of the seed and the two ids."""
    return hashlib.sha256(bulk_json([seed, question_id, unit_id])).digest()


def decisive_units(run: RunFiles, scorer: Scorer, analysis: Analysis) -> Iterator[Ranking]:
    """The unjudged units that favour an arm or its parent, in comparisons whose verdict such units could change.

    Each is given as a ranking of one unit. A comparison that has no figures yet always counts.
    """
    unjudged = Unjudged(scorer, analysis.deciding_measure)
    for each in analysis.comparisons:
        if each.certainty is None or each.certainty.could_change(analysis.decision(each.arm).verdict):
            arm, parent = (Output(name, run.rankings, run.packages) for name in (each.arm, each.parent))
            for question_id, unit_id in [*unjudged.favouring(arm, parent), *unjudged.favouring(parent, arm)]:
                yield Ranking(each.arm, question_id, [unit_id], ())
