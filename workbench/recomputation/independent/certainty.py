"""What an analysis says of how sure each verdict is, worked out again."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from workbench.recomputation.independent.analysis import AnalysisCheck, Key, differs
from workbench.recomputation.independent.judgments import Label
from workbench.recomputation.independent.measures import library_measure, measure_parameters, own_measure, whole_units
from workbench.recomputation.independent.significance import jackknife_error, t_quantile
from workbench.recomputation.independent.spans import SPAN_MEASURE, unit_spans
from workbench.store.arms import Place, Ranking
from workbench.store.reviews import FirstDifference

_ROLES = {"answer_delivered": "answers", "qualifications_retained": "requires"}


def in_certainty(check: AnalysisCheck) -> Iterator[FirstDifference]:
    """An older analysis says nothing of it, and so cannot differ."""
    recorded = {each.arm: each.certainty for each in check.recorded.comparisons if each.certainty}
    if not recorded:
        return
    yield from differs("the arms with a certainty", sorted(recorded), sorted(check.deciding_tests))
    name = check.deciding
    condensed = replace(check, rankings={key: _judged_hits(check, one) for key, one in check.rankings.items()})
    on_judged = condensed.test(name, condensed.measure(name), check.parents)
    for arm, certainty in recorded.items():
        parent, tests, unjudged = check.parents[arm], {"judged_only": on_judged}, 0
        for case, sides in (("favouring_arm", (arm, parent)), ("favouring_parent", (parent, arm))):
            pairs = list(_favouring(check, *sides))
            supposed, unjudged = _supposing(check, pairs, sides), unjudged + len(pairs)
            tests[case] = check.deciding_tests | supposed.test(name, supposed.measure(name), {arm: parent})
        yield from differs("the unjudged pairs", certainty.unjudged, unjudged, arm)
        for case, found in tests.items():
            outcome = getattr(certainty, case)
            yield from differs(f"the difference of {case}", outcome.difference, found[arm]["difference"], arm)
            yield from differs(f"the verdict of {case}", outcome.verdict, check.verdicts(found)[arm], arm)
        detectable, more = _power(check, arm)
        yield from differs("the detectable gain", certainty.detectable_gain, detectable, arm)
        yield from differs("the further questions", certainty.more_questions, more, arm)


def _power(check: AnalysisCheck, arm: str) -> tuple[float | None, int | None]:
    rule: Any = check.frozen.decision
    still_open = [one for one, test in check.deciding_tests.items() if test["p_corrected"] >= rule["alpha"]]
    [row], groups, scale = check.differences(check.deciding, check.measure(check.deciding), {arm: check.parents[arm]})
    count, undecided = len(set(groups)), check.verdicts(check.deciding_tests)[arm] == "undecided"
    if arm not in still_open or not undecided or count == 1 or not any(row):
        return None, None
    alpha, gain = rule["alpha"] / len(still_open), check.deciding_tests[arm]["difference"]
    spread = jackknife_error(row, groups) * math.sqrt(count) * scale / 1e9

    def detectable(size: int, least: float) -> float:
        if 2 * 0.5**size >= alpha:
            return math.inf
        error = spread / math.sqrt(size)
        return max(t_quantile(1 - alpha / 2, size) * error, least) + t_quantile(0.8, size) * error

    too_few, enough = count, 10**7
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        shown = detectable(middle, rule["min_gain"] if gain > 0 else 0) < abs(gain)
        too_few, enough = (too_few, middle) if shown else (middle, enough)
    now = detectable(count, rule["min_gain"])
    return now if now < math.inf else None, math.ceil((enough - count) * len(row) / count) if enough < 10**7 else None


def _judged_hits(check: AnalysisCheck, ranking: Ranking) -> Ranking:
    judged = check.denominator.labels[ranking.question_id]
    text = [span for unit in judged for span in unit_spans(unit, check.snapshot)]
    spans = None if ranking.spans is None else [hit for hit in ranking.spans if _meet(hit, text)]
    return ranking._replace(unit_ids=[unit for unit in ranking.unit_ids if unit in judged], spans=spans)


def _favouring(check: AnalysisCheck, favoured: str, other: str) -> Iterator[Key]:
    """The unjudged (question, unit) pairs that, if relevant, would help `favoured` more than `other`."""
    ordered = False
    if check.deciding not in _ROLES and not SPAN_MEASURE.fullmatch(check.deciding):
        measure = own_measure(check.deciding) or library_measure(check.deciding)
        grades = {"a": measure_parameters(check.deciding).get("rel", 1)}
        ordered = measure(["a", "x"], grades) != measure(["x", "a"], grades)
    for key in (question.question_id for question in check.denominator.questions):
        mine, theirs = _looked_at(check, (favoured, key)), _looked_at(check, (other, key))
        for rank, unit in enumerate(mine):
            behind = unit in (theirs[: rank + 1] if ordered else theirs)
            if not behind and unit in check.snapshot.positions and unit not in check.denominator.labels[key]:
                yield key, unit


def _looked_at(check: AnalysisCheck, key: Key) -> Sequence[str]:
    if key not in check.rankings:
        return []
    ranking, spelt = check.rankings[key], SPAN_MEASURE.fullmatch(check.deciding)
    if check.deciding in _ROLES:
        return whole_units(check.packages[key])
    if spelt is None:
        return ranking.unit_ids[: measure_parameters(check.deciding).get("cutoff")]
    spans = {unit: unit_spans(unit, check.snapshot) for unit in ranking.unit_ids}
    read, room = [], int(spelt[2])
    for document, page, start, end in chain.from_iterable(spans.values() if ranking.spans is None else ranking.spans):
        if room > 0:
            read.append((document, page, start, min(end, start + room)))
        room -= end - start
    return [unit for unit in ranking.unit_ids if _meet(spans[unit], read)]


def _supposing(check: AnalysisCheck, pairs: Sequence[Key], arms: Sequence[str]) -> AnalysisCheck:
    """The check of two arms, with these pairs judged relevant."""
    known = check.denominator
    top = max(label.grade for key in known.scored for label in known.labels[key].values()) if known.scored else 1
    labels = defaultdict(dict, {key: dict(own) for key, own in known.labels.items()})
    marked = defaultdict(list, {key: list(own) for key, own in known.marked.items()})
    for key, unit in pairs:
        labels[key][unit] = Label(top, _ROLES.get(check.deciding, "answers"))
        marked[key].append(unit)
    frozen = check.frozen.model_copy(update={"arms": list(map(check.frozen.arm, arms))})
    return replace(check, frozen=frozen, denominator=known._replace(labels=labels, marked=marked))


def _meet(some: Sequence[Place], others: Sequence[Place]) -> bool:
    return any(a[:2] == b[:2] and a[2] < b[3] and b[2] < a[3] for a in some for b in others)
