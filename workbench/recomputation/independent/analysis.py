"""An analysis worked out again from the recorded rankings and packages, and compared figure by figure."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from workbench.recomputation.independent.judgments import Denominator
from workbench.recomputation.independent.measures import (
    PackageLine,
    breaks_a_gate,
    delivery,
    is_gap_control,
    library_measure,
    own_measure,
    whole_units,
)
from workbench.recomputation.independent.significance import grouped_tests, holm, paired_tests
from workbench.recomputation.independent.spans import SPAN_MEASURE, span_value
from workbench.store.analysis import Analysis
from workbench.store.arms import Ranking
from workbench.store.protocols import FrozenProtocol
from workbench.store.reviews import FirstDifference
from workbench.store.snapshot import Snapshot

#: An arm and a question.
Key = tuple[str, str]
TOLERANCE = 1e-9
#: The versions of each stage that are written out here.
VERSIONS = {"measures": (1,), "statistics": (1,), "decision": (1, 2)}
_NO_PACKAGE: PackageLine = {"unit_ids": [], "gaps": [], "omissions": []}
#: The delivery measures that can be compared. A question's value is a count, and the mean a share of the total.
_COUNTED = ("answer_delivered", "qualifications_retained")


@dataclass(frozen=True)
class AnalysisCheck:
    """Each `in_…` method yields the differences of one stage."""

    frozen: FrozenProtocol
    recorded: Analysis
    rows: Mapping[Key, Mapping[str, Any]]
    denominator: Denominator
    snapshot: Snapshot
    rankings: Mapping[Key, Ranking]
    packages: Mapping[Key, PackageLine]
    #: By question, the units of each of its leads.
    leads: Mapping[str, Sequence[Sequence[str]]]
    provisional: bool
    #: By question, its group; `None` where the protocol has no `group_by`.
    groups: Mapping[str, str] | None = None

    @cached_property
    def names(self) -> list[str]:
        """The protocol's measures, and those that the analysis added to them."""
        return list(dict.fromkeys([*self.frozen.measures, *(name for arm in self.recorded.arms for name in arm.means)]))

    @property
    def borrowed(self) -> list[str]:
        """The measures that only ir-measures can give."""
        return [n for n in self.names if not (n in _COUNTED or SPAN_MEASURE.fullmatch(n) or own_measure(n))]

    def in_measures(self) -> Iterator[FirstDifference]:
        yield from differs("the arms", [arm.name for arm in self.recorded.arms], [arm.name for arm in self.frozen.arms])
        yield from differs("the number of rows", len(self.rows), len(self.frozen.arms) * len(self._asked))
        if self.recorded.unscored:
            yield from differs("the questions left out", self.recorded.unscored.model_dump(), self._unscored())
        for summary in self.recorded.arms:
            arm, scored = summary.name, len(self._scored)
            for key in self._asked:
                row = self.rows.get((arm, key), {})
                due = {name: self._values[name].get((arm, key)) for name in self.names}
                due |= {name: count if of else None for name, (count, of) in self._deliveries[arm, key].items()}
                for name, value in due.items():
                    yield from differs(name, row.get(name), value, arm, key)
            for name in self.names:
                weights = self._weights(name)
                total = math.fsum(self._values[name][arm, key] for key in weights)
                mean = total / sum(weights.values()) if weights else None
                yield from differs(f"the mean {name}", summary.means.get(name), mean, arm)
            empty = sum(not self._hits((arm, key)) for key in self._asked)
            counts = [len(self._asked), scored, empty, len(self._asked) - scored]
            yield from differs("the counts", list(summary.counts.model_dump().values()), counts, arm)
            tallies = {name: (tally.count, tally.of) for name, tally in summary.tallies.items()}
            yield from differs("the tallies", tallies, self._tallies(arm), arm)

    def in_tests(self) -> Iterator[FirstDifference]:
        recorded = {
            (each.arm, found.measure): found for each in self.recorded.comparisons for found in each.differences
        }
        yield from differs("the comparisons", sorted(recorded), sorted(self._tests))
        yield from differs("the parents", {each.arm: each.parent for each in self.recorded.comparisons}, self.parents)
        for (arm, name), figures in self._tests.items():
            for figure, value in figures.items():
                yield from differs(f"{figure} of {name}", getattr(recorded.get((arm, name)), figure, None), value, arm)

    def in_decision(self) -> Iterator[FirstDifference]:
        recorded = {decision.arm: decision for decision in self.recorded.decisions}
        for arm in self.frozen.arms:
            verdict = self.verdicts(self.deciding_tests)[arm.name]
            provisional = self.provisional and arm.builds_on is not None
            was = recorded.get(arm.name)
            yield from differs("the verdict", was and was.verdict, verdict, arm.name)
            yield from differs("whether it is provisional", was and was.provisional, provisional, arm.name)
        for each in self.recorded.comparisons:
            listed = each.qualifications_dropped
            if each.arm in self.parents and (listed is not None or self.frozen.stages["decision"] > 1):
                yield from differs("the qualifications dropped", listed, self._dropped(each.arm), each.arm)

    @cached_property
    def _asked(self) -> dict[str, str]:
        return {question.question_id: question.kind for question in self.denominator.questions}

    @cached_property
    def _scored(self) -> list[str]:
        return self.denominator.scored

    @cached_property
    def parents(self) -> dict[str, str]:
        return {arm.name: arm.builds_on for arm in self.frozen.arms if arm.builds_on is not None}

    @cached_property
    def deciding(self) -> str:
        """The rule's measure, under the spelling that the analysis compares."""
        stated = str(self.frozen.decision["measure"])
        same = (name for name in self.recorded.measures if self.measure(name) == self.measure(stated))
        return stated if stated in self.recorded.measures else next(same, stated)

    @cached_property
    def _values(self) -> dict[str, dict[Key, float]]:
        return {name: self.measure(name) for name in dict.fromkeys([*self.names, self.deciding])}

    def measure(self, name: str) -> dict[Key, float]:
        keys = list(product([arm.name for arm in self.frozen.arms], self._weights(name)))
        if name in _COUNTED:
            return {key: self._deliveries[key][name][0] for key in keys}
        if SPAN_MEASURE.fullmatch(name):
            marked = self.denominator.marked
            return {key: span_value(name, self.rankings.get(key), marked[key[1]], self.snapshot) for key in keys}
        measure, labels = own_measure(name) or library_measure(name), self.denominator.labels
        grades = {key: {unit: label.grade for unit, label in labels[key].items()} for key in self._scored}
        return {key: measure(self._hits(key), grades[key[1]]) for key in keys}

    def _weights(self, name: str) -> dict[str, int]:
        """The questions that a measure applies to, each with what it adds to the denominator of the mean."""
        if name not in _COUNTED:
            return dict.fromkeys(self._scored, 1)
        totals = {key: self._deliveries[self.frozen.arms[0].name, key][name][1] for key in self._asked}
        return {key: total for key, total in totals.items() if total}

    def _hits(self, key: Key) -> Sequence[str]:
        return self.rankings[key].unit_ids if key in self.rankings else ()

    def _candidates(self, key: Key) -> Sequence[str]:
        return self._hits(key)[: self.frozen.candidates]

    @cached_property
    def _deliveries(self) -> dict[Key, dict[str, tuple[int, int]]]:
        return {
            (arm.name, key): delivery(
                self.packages.get((arm.name, key), _NO_PACKAGE),
                kind,
                self.denominator.labels[key],
                self._candidates((arm.name, key)),
                self.leads.get(key, ()),
            )
            for arm in self.frozen.arms
            for key, kind in self._asked.items()
        }

    def _tallies(self, arm: str) -> dict[str, tuple[int, int]]:
        totals: dict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))
        for key in self._asked:
            for name, (count, of) in self._deliveries[arm, key].items():
                totals[name] = totals[name][0] + count, totals[name][1] + of
        return {name: total for name, total in totals.items() if total[1]}

    @cached_property
    def _tests(self) -> dict[tuple[str, str], dict[str, float]]:
        """By arm and measure."""
        tests = {}
        for name in dict.fromkeys([*self.frozen.measures, self.deciding]):
            found = self.test(name, self._values[name], self.parents) if self._weights(name) and self.parents else {}
            for arm, corrected in holm({arm: test["p"] for arm, test in found.items()}).items():
                tests[arm, name] = found[arm] | {"p_corrected": corrected}
        return tests

    def test(self, name: str, values: Mapping[Key, float], parents: Mapping[str, str]) -> dict[str, dict[str, float]]:
        """By arm, the figures of one measure but for the corrected p."""
        rule: Any = self.frozen.decision
        rows, groups, scale = self.differences(name, values, parents)
        draws = rule["permutations"], rule["seed"]
        if self.groups is None:
            tests = paired_tests(rows, *draws)
        else:
            greatest = [max(value for key, value in values.items() if key[0] in pair) for pair in parents.items()]
            tests = grouped_tests(rows, groups, [max(round(most * 1e9), 0) or 10**9 for most in greatest], *draws)
        return {
            arm: test | {key: test[key] * scale for key in ("difference", "low", "high") if test[key]}
            for arm, test in zip(parents, tests, strict=True)
        }

    def differences(
        self, name: str, values: Mapping[Key, float], parents: Mapping[str, str]
    ) -> tuple[list[list[int]], list[Hashable], float]:
        """A row of whole numbers for each arm, each question's group, and the factor that makes a mean a share."""
        weights, whole = self._weights(name), {key: round(value * 1e9) for key, value in values.items()}
        rows = [[whole[arm, key] - whole[parent, key] for key in weights] for arm, parent in parents.items()]
        groups: list[Hashable] = [(self.groups or {}).get(key, number) for number, key in enumerate(weights)]
        return rows, groups, len(weights) / sum(weights.values())

    def _unscored(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {"unanswered": [], "no_answer": [], "controls": []}
        scored = set(self._scored)
        for key, kind in self._asked.items():
            if key not in scored:
                recorded = "(no answer)" in self.denominator.labels[key]
                found["no_answer" if recorded else "controls" if is_gap_control(kind) else "unanswered"].append(key)
        return found

    def _dropped(self, arm: str) -> list[tuple[str, str]]:
        """The question and unit of each qualification that only the parent delivered."""

        def delivered(by: str, key: str) -> Sequence[str]:
            return whole_units(self.packages.get((by, key), _NO_PACKAGE))

        return [
            (key, unit)
            for key in self._asked
            for unit, label in sorted(self.denominator.labels[key].items())
            if label.role == "requires" and unit in delivered(self.parents[arm], key)
            if unit not in delivered(arm, key)
        ]

    @cached_property
    def deciding_tests(self) -> dict[str, dict[str, float]]:
        return {arm: test for (arm, name), test in self._tests.items() if name == self.deciding}

    def verdicts(self, tests: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
        """By arm, given each one's difference and uncorrected p in the deciding measure."""
        rule: Any = self.frozen.decision
        verdicts = {arm.name: "undecided" if arm.builds_on else "reference" for arm in self.frozen.arms}
        for arm, corrected in holm({arm: test["p"] for arm, test in tests.items()}).items():
            significant, difference = corrected < rule["alpha"], tests[arm]["difference"]
            if arm in self._breaking_a_gate or (significant and difference < 0):
                verdicts[arm] = "fails"
            elif significant and difference > rule["min_gain"]:
                verdicts[arm] = "advances"
        cards_advance = any(arm.kind == "cards" and verdicts[arm.name] == "advances" for arm in self.frozen.arms)
        if self.frozen.stages["decision"] == 1 and not cards_advance:
            verdicts |= {a.name: "undecided" for a in self.frozen.arms if a.builds_on and a.kind == "semantic-cards"}
        return verdicts

    @cached_property
    def _breaking_a_gate(self) -> set[str]:
        return set(filter(self._breaks_a_gate, self.parents))

    def _breaks_a_gate(self, arm: str) -> bool:
        rule: Any = self.frozen.decision
        retained = [self._tallies(each).get("qualifications_retained", (0, 0))[0] for each in (self.parents[arm], arm)]
        most_dropped = rule.get("max_qualifications_dropped")
        return (
            retained[0] - retained[1] > rule["max_qualifications_lost"]
            or (most_dropped is not None and len(self._dropped(arm)) > most_dropped)
            or any(
                breaks_a_gate(
                    self.packages.get(key, _NO_PACKAGE), self._candidates(key), self._deliveries[key]["ambiguity_kept"]
                )
                for key in product([arm], self._asked)
            )
        )


def differs(
    what: str, recorded: object, due: object, arm: str | None = None, question_id: str | None = None
) -> Iterator[FirstDifference]:
    if isinstance(recorded, int | float) and isinstance(due, int | float):
        same = abs(recorded - due) <= TOLERANCE
    else:
        same = recorded == due
    if not same:
        said = f"For {what} the run has {recorded}, and recomputing gives {due}."
        yield FirstDifference(arm=arm, question_id=question_id, explanation=said)
