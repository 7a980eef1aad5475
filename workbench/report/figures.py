"""The figures that one run brings to a report: over all its questions, and by the values of one of their columns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from workbench.errors import InputError
from workbench.protocol.groups import cells_of, question_groups
from workbench.report.findings import Findings
from workbench.report.pairs import Contrast, as_one_family, explore_pairs, measured_on, stored_values
from workbench.report.summary import stated_contrasts
from workbench.tables.columns import fold

#: A column with more values than this is an id or a text, and no breakdown.
MAX_VALUES = 200
BLANK = "(blank)"


class Figures(NamedTuple):
    """One measure, on some of one run's questions."""

    collection: str
    measure: str
    #: The value that those questions share in the breakdown's column; `None` for all questions.
    value: str | None
    questions: int
    means: Mapping[str, float | None]
    contrasts: Sequence[Contrast]


def overall(name: str, findings: Findings, measure: str, *, pairs: bool) -> Figures:
    """The comparisons that the protocol stated, as they were sealed, and with `pairs` every other one after them."""
    measured = measured_on(findings, measure, stored_values(findings, measure), findings.texts)
    contrasts = stated_contrasts(findings.analysis, measure)
    if pairs:
        stated = {(one.arm, one.against) for one in contrasts}
        every = explore_pairs(measure, measured, _pairs(findings, every=True), findings.opened.rule)
        contrasts += [one for one in every if (one.arm, one.against) not in stated]
    means = {arm.name: arm.means[measure] for arm in findings.analysis.arms}
    return Figures(name, measure, None, len(measured.question_ids), means, contrasts)


def breakdown(name: str, findings: Findings, measure: str, column: str, *, pairs: bool) -> list[Figures]:
    """For each value of the column. All the tests are corrected as one family."""
    values, rule = stored_values(findings, measure), findings.opened.rule
    parts = {value: measured_on(findings, measure, values, keys) for value, keys in _by_value(findings, column).items()}
    tested = {value: explore_pairs(measure, part, _pairs(findings, pairs), rule) for value, part in parts.items()}
    corrected = iter(as_one_family([one for own in tested.values() for one in own], rule.alpha))
    return [
        Figures(
            collection=name,
            measure=measure,
            value=value,
            questions=len(part.question_ids),
            means={arm: part.mean(arm) for arm in values},
            contrasts=[next(corrected) for _ in tested[value]],
        )
        for value, part in parts.items()
    ]


def filled_columns(findings: Findings) -> set[str]:
    opened = findings.opened
    return {name for one in opened.questions for name, cell in cells_of(one, opened.question_columns).items() if cell}


def _pairs(findings: Findings, every: bool) -> list[tuple[str, str]]:
    """Each arm and its parent; with `every`, then each other arm that the protocol states before it."""
    stated = [(comparison.arm, comparison.parent) for comparison in findings.analysis.comparisons]
    names = [arm.name for arm in findings.analysis.arms] if every else []
    others = [(late, early) for early, late in combinations(names, 2) if (early, late) not in stated]
    return list(dict.fromkeys([*stated, *others]))


def _by_value(findings: Findings, column: str) -> dict[str, set[str]]:
    """Question ids under the first spelling of each value, in the file's order."""
    opened = findings.opened
    groups = question_groups(column, opened.questions, opened.question_columns)
    spellings: dict[str, str] = {"": BLANK}
    found: defaultdict[str, set[str]] = defaultdict(set)
    for question in opened.questions:
        cells = {fold(name): cell for name, cell in cells_of(question, opened.question_columns).items() if cell}
        value = spellings.setdefault(groups.get(question.question_id, ""), cells.get(fold(column), ""))
        found[value].add(question.question_id)
    if len(found) > MAX_VALUES:
        raise InputError(
            f'The column "{column}" has {len(found):,} values in {findings.origin}, and a breakdown takes at most '
            f"{MAX_VALUES}. `export --format xlsx` gives the measures of each question."
        )
    return found
