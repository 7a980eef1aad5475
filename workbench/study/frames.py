"""To and from PyTerrier's frames, and any Python function as an arm."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from workbench.dataframe import TextFrame
from workbench.errors import InputError
from workbench.evaluation.judgments import questions_of
from workbench.progress import track
from workbench.protocol.draft import Draft
from workbench.protocol.lookup import ProtocolLike, find_draft
from workbench.protocol.unit_changes import draft_snapshot
from workbench.ranking.arms import arm_inputs
from workbench.ranking.kinds.external import External
from workbench.ranking.registry import kind_of
from workbench.report.trec import run_text
from workbench.store.arms import Ranking
from workbench.store.files import write_atomically
from workbench.store.runs import RunLike, find_run
from workbench.store.store import PendingStore
from workbench.store.study import StudyLike

#: From a question's text to unit ids, best first; or to their scores, as a mapping, pairs, a series or a frame.
RankingFunction = Callable[[str], Iterable[Any]]


class Frames(NamedTuple):
    #: `docno`, `text`: the units, to index.
    corpus: pd.DataFrame
    #: `qid`, `query`, and the other columns of the questions' file.
    topics: pd.DataFrame


def input_frames(protocol: ProtocolLike = None, *, study: StudyLike = None) -> Frames:
    """The units and questions of a protocol file, frozen or not, as two data frames for another system to rank.

    Args:
        protocol: The protocol's file or name. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> corpus, topics = workbench.input_frames("protocols/sample.toml")
    >>> list(corpus.columns), list(topics.columns)
    (['docno', 'text'], ['qid', 'query'])
    """
    home, draft = find_draft(protocol, study)
    snapshot = draft_snapshot(PendingStore(home.store), draft)
    corpus = {"docno": snapshot.unit_ids, "text": [text.decode() for text in snapshot.search_texts()]}
    return Frames(TextFrame(corpus), _topics(draft))


def ranking_frame(run: RunLike | None, arm: str, *, study: StudyLike = None) -> pd.DataFrame:
    """One arm's rankings as `qid`, `query`, `docno`, `score` and `rank`, which counts from 0.

    Scores follow from ranks, so that an evaluator which sorts by score keeps the delivered order.

    Args:
        run: A run, its folder or its id, or `None` for the study's newest.
        arm: The arm's name.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.ranking_frame(None, "cards")[["qid", "rank"]].head(2).values.tolist()
    [['q01', 0], ['q01', 1]]
    """
    files = find_run(run, study)
    frozen = files.record.protocol
    name = frozen.arm(arm).name
    texts = {question.question_id: question.text for question in questions_of(files.store, frozen.questions.binding)}
    rows = [
        (ranking.question_id, texts[ranking.question_id], unit_id, float(len(ranking.unit_ids) - rank), rank)
        for ranking in files.rankings
        if ranking.arm == name
        for rank, unit_id in enumerate(ranking.unit_ids)
    ]
    return TextFrame(rows, columns=["qid", "query", "docno", "score", "rank"])


def write_external_run(
    protocol: ProtocolLike, arm: str, ranker: pd.DataFrame | RankingFunction, *, study: StudyLike = None
) -> Path:
    r"""Writes the TREC run at the `path` of an `external` arm, for `freeze` to take in.

    If it raises `InputError`, the file is as it was.

    Args:
        protocol: The protocol file, or `None` for the study's only one.
        arm: The name of the external arm.
        ranker: A frame with `qid`, `docno` and `score`, a PyTerrier transformer, or a function from a question's text
            to unit ids, best first.
        study: The study's folder. By default the one that holds the current folder.

    >>> with open("protocols/sample.toml", "a") as file:
    ...     print("[[arms]]", 'name = "mine"', 'kind = "external"', 'path = "../data/mine.run"', sep="\n", file=file)
    >>> path = workbench.write_external_run("protocols/sample.toml", "mine", lambda text: ["ism-chapter-12:12002"])
    >>> path.read_text().split()[:4]
    ['q01', 'Q0', 'ism-chapter-12:12002', '1']
    """
    home, draft = find_draft(protocol, study)
    if not any(each.name == arm and issubclass(kind_of(each), External) for each in draft.arms):
        raise InputError(f'{draft.file.at(["arms"])}: add an arm with name = "{arm}", kind = "external" and a path.')
    topics = _topics(draft)
    if isinstance(ranker, pd.DataFrame):
        hits = _hits_of_frame(ranker)
    elif hasattr(ranker, "transform"):
        hits = _hits_of_frame(ranker.transform(topics))
    else:
        asked = track(zip(topics["qid"], topics["query"], strict=True), f"Ranking with {arm}", len(topics))
        hits = {question_id: ranker(text) for question_id, text in asked}
    [path] = arm_inputs(draft.spec.arms, draft.base)[arm]["path"]
    rankings = [Ranking(arm, key, _in_order(key, found), ()) for key, found in hits.items()]
    # Freezing would refuse such a run, but only after it had replaced a good one.
    units, questions = draft_snapshot(PendingStore(home.store), draft).positions, set(topics["qid"])
    found = (unit for ranking in rankings if ranking.question_id in questions for unit in ranking.unit_ids)
    if not any(unit in units for unit in found):
        raise InputError(
            f'The ranker found no unit of the corpus for any question, so the run of "{arm}" was not written. '
            "`input_frames` gives the ids of both."
        )
    write_atomically(path, run_text(rankings).encode())
    return path


def _topics(draft: Draft) -> pd.DataFrame:
    cells = draft.question_columns
    others = list(dict.fromkeys(name for own in cells.values() for name in own if name not in ("qid", "query")))
    rows = [[key, text, *(cells.get(key, {}).get(name, "") for name in others)] for key, text, _ in draft.questions]
    return TextFrame(rows, columns=["qid", "query", *others])


def _hits_of_frame(frame: pd.DataFrame) -> dict[str, Iterable[Any]]:
    if missing := [name for name in ("qid", "docno", "score") if name not in frame]:
        raise InputError(f"A frame of rankings needs qid, docno and score, and this one lacks {', '.join(missing)}.")
    ordered = _by_rank(frame)
    hits: dict[str, Any] = {}
    for question_id, unit_id, score in zip(ordered["qid"], ordered["docno"], ordered["score"], strict=True):
        hits.setdefault(_text(question_id), []).append((unit_id, score))
    return hits


def _by_rank(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.sort_values("rank", kind="stable") if "rank" in frame else frame


def _hits(question_id: str, found: Iterable[Any]) -> Iterable[Any]:
    """Ids, or pairs of an id and a score, from whatever a ranking function may return."""
    if isinstance(found, pd.DataFrame):
        if found.empty:
            return []
        if "docno" not in found or "score" not in found:
            raise InputError(f'For question "{question_id}" the ranker gave a frame. It needs docno and score.')
        return _by_rank(found)[["docno", "score"]].itertuples(index=False)
    if isinstance(found, pd.Series):
        return found if all(isinstance(value, str) for value in found) else found.items()
    if isinstance(found, str | set | frozenset) or not isinstance(found, Iterable):
        raise InputError(f'For question "{question_id}" the ranker gave {found!r:.40}. Return a list of unit ids.')
    return found.items() if isinstance(found, Mapping) else found


def _in_order(question_id: str, found: Iterable[Any]) -> list[str]:
    """By score, descending. Ties, and ids without scores, keep the order in which they came."""
    pairs = [hit if isinstance(hit, tuple | list) else (hit, 0) for hit in _hits(question_id, found)]
    for pair in pairs:
        if len(pair) != 2 or not isinstance(pair[1], Real) or math.isnan(pair[1]):
            raise InputError(f'For question "{question_id}" the ranker gave {pair!r:.60}, not a unit id and a score.')
    unit_ids = [_text(unit_id) for unit_id, _ in sorted(pairs, key=lambda pair: -pair[1])]
    if len(set(unit_ids)) < len(unit_ids):
        raise InputError(f'For question "{question_id}" the ranker gave a unit twice.')
    return unit_ids


def _text(key: object) -> str:
    if not isinstance(key, str):
        raise InputError(f"The id {key!r} is not text. As a number, 007 would be 7: read ids with dtype=str.")
    if not key:
        raise InputError("The ranker gave an empty id.")
    return key
