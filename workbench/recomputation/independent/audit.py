"""An audit's sample, corrected differences and verdicts, worked out again from its labels and the run's rankings."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import covariance, variance
from typing import Any

from workbench.recomputation.independent.analysis import AnalysisCheck, differs
from workbench.recomputation.independent.judgments import Denominator, Label
from workbench.recomputation.independent.significance import holm, jackknife_error, t_quantile
from workbench.store.arms import Place
from workbench.store.audits import Audit, AuditFigures
from workbench.store.pools import Pool
from workbench.store.questions import Question
from workbench.store.reviews import FirstDifference


@dataclass(frozen=True)
class AuditCheck:
    """`run` is the check of the run's own analysis, and `lines` are those of `labels.jsonl`."""

    run: AnalysisCheck
    pool: Pool
    audit: Audit
    lines: Sequence[dict[str, Any]]
    recorded: AuditFigures
    held_out: bool

    def in_measures(self) -> Iterator[FirstDifference]:
        audited, figures = self.audit.question_ids, self.recorded
        yield from differs("the sample", audited, self._sample(len(audited)))
        yield from differs("the counts", [figures.questions, figures.audited], [len(self._asked), len(audited)])
        due = {(one.question_id, unit) for one in self.pool.questions for unit in one.unit_ids}
        due |= {(one.question_id, one.unit_id) for one in self.audit.earlier}
        listed = {(line["question_id"], line["unit_id"]) for line in self.lines if line["source"] != "added"}
        yield from differs("the pairs that are missing or not the pool's", sorted(listed ^ due)[:3], [])
        stray = [line for line in self.lines if (line["people"] is None) == (line["question_id"] in audited)]
        yield from differs("the pairs that people graded outside the audit, or left within it", len(stray), 0)
        yield from _all_differ("agreement", figures.agreement.model_dump(), self._agreement())

    def in_tests(self) -> Iterator[FirstDifference]:
        recorded = {(each.arm, each.measure): each.model_dump() for each in self.recorded.comparisons}
        yield from differs("the comparisons", sorted(recorded), sorted(self._tests))
        for (arm, name), figures in self._tests.items():
            yield from _all_differ(name, recorded.get((arm, name), {}), figures, arm)

    def in_decision(self) -> Iterator[FirstDifference]:
        tests = {
            arm: {"p": test["p"], "difference": test["corrected"]["difference"]}
            for (arm, name), test in self._tests.items()
            if name == self.run.deciding
        }
        recorded = {decision.arm: (decision.verdict, decision.provisional) for decision in self.recorded.decisions}
        for arm, verdict in self._sides["people"].verdicts(tests).items():
            due = verdict, not self.held_out and arm in self.run.parents
            yield from differs("the verdict, and whether it is provisional,", recorded.get(arm), due, arm)

    @cached_property
    def _asked(self) -> list[Question]:
        only = self.pool.request.only
        return [question for question in self.run.denominator.questions if not only or question.question_id in only]

    def _group(self, key: str) -> tuple[str, str]:
        groups = self.run.groups or {}
        return ("group", groups[key]) if key in groups else ("question", key)

    def _sample(self, size: int) -> list[str]:
        def lot(key: str) -> bytes:
            text = json.dumps([self.audit.seed, *self._group(key)], separators=(",", ":"), ensure_ascii=False)
            return hashlib.sha256(text.encode()).digest()

        order = sorted((question.question_id for question in self._asked), key=lot)
        drawn = set(map(self._group, order[:size]))
        return [key for key in order if self._group(key) in drawn]

    @cached_property
    def _sides(self) -> dict[str, AnalysisCheck]:
        sides = {}
        for side in ("model", "people"):
            labels: dict[str, dict[str, Label]] = defaultdict(dict)
            marked: dict[str, list[str | Place]] = defaultdict(list)
            for line in self.lines:
                if line[side] is not None or (side == "model" and line["source"] != "added"):
                    labels[line["question_id"]][line["unit_id"]] = Label(line[side] or 0, line[f"{side}_role"])
                    marked[line["question_id"]] += [line["unit_id"]] if line[side] else []
            sides[side] = replace(self.run, denominator=Denominator(self._asked, labels, set(), marked))
        return sides

    @cached_property
    def _tests(self) -> dict[tuple[str, str], dict[str, Any]]:
        """By arm and measure."""
        tests = {}
        for name in self.run.recorded.measures:
            values = {side: check.measure(name) for side, check in self._sides.items()}
            whole = {side: {key: round(value * 1e9) for key, value in own.items()} for side, own in values.items()}
            found = {arm: self._test(whole, arm, parent) for arm, parent in self.run.parents.items()}
            for arm, corrected in holm({arm: test["p"] for arm, test in found.items()}).items():
                tests[arm, name] = found[arm] | {"p_corrected": corrected}
        return tests

    def _test(self, whole: dict[str, dict[tuple[str, str], int]], arm: str, parent: str) -> dict[str, Any]:
        everything, audited = [question.question_id for question in self._asked], self.audit.question_ids
        rest = sorted(set(everything) - set(audited))
        people, model = (
            {key: (whole[side].get((arm, key), 0) - whole[side].get((parent, key), 0)) / 1e9 for key in everything}
            for side in ("people", "model")
        )
        values = [value for side in whole.values() for (own, _), value in side.items() if own in (arm, parent)]
        greatest, n, weight = max([0, *values]) / 1e9 or 1.0, len(audited), 0.0
        if len(set(map(self._group, rest))) > 1 and (spread := variance(model.values())):
            together = covariance([people[key] for key in audited], [model[key] for key in audited]) * (n - 1) / n
            weight = sorted([0.0, together / spread * len(rest) / len(everything), 1.0])[1]
        errors = {key: people[key] - weight * model[key] for key in audited}
        predicted = [{key: weight * model[key] for key in rest}] if weight else []
        corrected, p = self._sum_of_means([errors, *predicted], greatest)
        return {
            "against": parent,
            "weight": weight,
            "p": p,
            "corrected": corrected,
            "people_only": self._sum_of_means([{key: people[key] for key in audited}], greatest)[0],
            "model_only": self._sum_of_means([model], greatest)[0],
        }

    def _sum_of_means(self, parts: Sequence[dict[str, Any]], greatest: float) -> tuple[dict[str, float], float]:
        """With its interval, and its p-value."""
        from scipy.stats import t

        groups: list[list[Hashable]] = [list(map(self._group, part)) for part in parts]
        total = round(math.fsum(math.fsum(part.values()) / len(part) for part in parts), 12)
        squares = [jackknife_error(list(part.values()), own) ** 2 for part, own in zip(parts, groups, strict=True)]
        error, count = math.sqrt(math.fsum(squares) + (greatest / len(parts[0])) ** 2), len(set(groups[0]))
        reach = t_quantile(0.975, count) * error
        p = max(2 * float(t.sf(abs(total) / error, count - 1)), 1e-6)
        return {"difference": total, "low": total - reach, "high": total + reach}, p

    def _agreement(self) -> dict[str, Any]:
        grades = [(line["model"], line["people"]) for line in self.lines if line["source"] == "pool"]
        both = [pair for pair in grades if None not in pair]
        same, models, peoples = sum(a == b for a, b in both), [a for a, _ in both], [b for _, b in both]
        by_chance = sum(models.count(grade) * peoples.count(grade) for grade in set(models))
        room = len(both) ** 2 - by_chance
        return {
            "pairs": len(both),
            "same_grade": same,
            "kappa": (same * len(both) - by_chance) / room if room else None,
            "relevant_to_both": sum(a > 0 and b > 0 for a, b in both),
            "relevant_to_model_only": sum(a > 0 and b == 0 for a, b in both),
            "relevant_to_people_only": sum(a == 0 and b > 0 for a, b in both),
        }


def _all_differ(what: str, recorded: Any, due: dict[str, Any], arm: str | None = None) -> Iterator[FirstDifference]:
    for key, value in due.items():
        if isinstance(value, dict):
            yield from _all_differ(f"{what}, {key}", recorded.get(key, {}), value, arm)
        else:
            yield from differs(f"{what}, {key},", recorded.get(key), value, arm)
