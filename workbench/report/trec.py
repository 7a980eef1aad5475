"""TREC runs and qrels that trec_eval scores as the workbench does."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from workbench.store.arms import Ranking
from workbench.store.questions import Judgment

_UNSAFE = re.compile(r"[\s%\x00-\x1f]|^#")


def trec_id(text: str) -> str:
    """An id without white space: `Part 6` is `Part%206`. `urllib.parse.unquote` gives it back.

    A leading `#` is spelt out too, since trec_eval takes such a line for a comment.
    """
    return _UNSAFE.sub(lambda found: quote(found[0]), text)


def run_text(rankings: Iterable[Ranking]) -> str:
    """Scores fall with the rank, since trec_eval sorts by score and breaks ties its own way."""
    return "".join(
        f"{trec_id(ranking.question_id)} Q0 {trec_id(unit_id)} {rank} {len(ranking.unit_ids) + 1 - rank} "
        f"{trec_id(ranking.arm)}\n"
        for ranking in rankings
        for rank, unit_id in enumerate(ranking.unit_ids, 1)
    )


def qrels_text(judgments: Sequence[Judgment]) -> str:
    """Of the scored questions only: trec_eval would count one whose grades are all 0 in its denominator."""
    scored = {judgment.question_id for judgment in judgments if judgment.grade > 0}
    return "".join(
        f"{trec_id(judgment.question_id)} 0 {trec_id(judgment.unit_id)} {judgment.grade}\n"
        for judgment in judgments
        if judgment.question_id in scored
    )
