"""Charts of an analysis as SVG. Position and shape carry the meaning, so they read without colour, in any theme."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from workbench.cards.bounds import clip
from workbench.display import Chart, plural, printable
from workbench.evaluation.statistics import SCALE, quantise
from workbench.report.pages import render
from workbench.report.pairs import EXPLORATORY, Contrast
from workbench.report.summary import signed, stated_contrasts
from workbench.store.analysis import Analysis, Comparison

#: More bars than this are thinner than a pixel, so evenly spaced questions then stand for the rest.
MAX_BARS = 200
_LABEL_LENGTH = 24
#: The lines of one chart of recall.
MAX_LINES = 12


def differences_chart(analysis: Analysis) -> Chart | None:
    """Each arm's difference from its parent in the deciding measure; `None` where there is no interval to draw."""
    measure = analysis.deciding_measure
    return contrasts_chart({f"{measure}, against the arm that each builds on": stated_contrasts(analysis, measure)})


def contrasts_chart(panels: Mapping[str, Sequence[Contrast]]) -> Chart | None:
    """Under each title, a mark and an interval for each pair that has one. All share one scale."""
    drawn = {
        title: [(one, one.low, one.high) for one in own if one.low is not None and one.high is not None]
        for title, own in panels.items()
    }
    found = [each for own in drawn.values() for each in own]
    if not found:
        return None
    lows, highs = [low for _, low, _ in found], [high for _, _, high in found]
    ticks = _ticks(min(lows), max(highs))

    def place(value: float) -> float:
        return (value - ticks[0]) / (ticks[-1] - ticks[0])

    def row(one: Contrast, low: float, high: float) -> dict[str, Any]:
        return {
            "arm": _label(one.arm),
            "against": _label(one.against) + EXPLORATORY * one.exploratory,
            "low": place(low),
            "point": place(one.difference),
            "high": place(high),
            "significant": one.significant,
            "loss": one.difference < 0,
            "figure": signed(one.difference),
            "interval": one.interval,
        }

    above, below = sum(low > 0 for low in lows), sum(high < 0 for high in highs)
    exploratory = any(one.exploratory for one, _, _ in found)
    description = (
        "Each difference with its 95% interval, the range in which the true difference probably lies. "
        f"Intervals above zero: {above}; below: {below}; touching or across it: {len(found) - above - below}. "
        "A filled mark is significant after correction, and a hollow one could be chance."
    ) + f" {EXPLORATORY} marks an exploratory pair." * exploratory
    svg = render(
        "differences.svg",
        panels=[(_label(title, 90), [row(*each) for each in own]) for title, own in drawn.items() if own],
        axis=[(place(tick), f"{tick:+g}".replace("-", "−") if tick else "0") for tick in ticks],
        exploratory=exploratory,
        description=description,
    )
    return Chart(svg, description)


def question_changes(rows: Iterable[Mapping[str, Any]], comparison: Comparison, measure: str) -> dict[str, float]:
    """For each scored question among the rows of `measures.jsonl`, the arm's value less its parent's."""
    values: dict[str, dict[str, float]] = {comparison.arm: {}, comparison.parent: {}}
    for row in rows:
        if row["arm"] in values and row[measure] is not None:
            values[row["arm"]][row["question_id"]] = row[measure]
    own, parent = values[comparison.arm], values[comparison.parent]
    changes = quantise(list(own.values())) - quantise([parent[key] for key in own])
    return dict(zip(own, (changes / SCALE).tolist(), strict=True))


def questions_chart(changes: Mapping[str, float], comparison: Comparison, measure: str) -> Chart:
    """A bar for each of `question_changes`, from the greatest gain to the greatest loss."""
    ordered = sorted(changes.items(), key=lambda item: -item[1])
    shown = _evenly(ordered, MAX_BARS)
    # One scale for all measures that lie between 0 and 1, so that the charts of a brief can be compared.
    reach = math.ceil(max([1.0, *map(abs, changes.values())]))
    gains, losses = sum(change > 0 for change in changes.values()), sum(change < 0 for change in changes.values())
    description = (
        f"{comparison.arm} against {comparison.parent} on {measure}: better on {plural(gains, 'question')}, "
        f"the same on {len(changes) - gains - losses:,} and worse on {losses:,}."
    )
    if len(shown) < len(ordered):
        description += f" The chart draws {len(shown)} of them, evenly spaced."
    bars = [(clip(key, _LABEL_LENGTH), signed(change), change / reach) for key, change in shown]
    svg = render("questions.svg", bars=bars, reach=reach, gains=gains, losses=losses, description=description)
    return Chart(svg, description)


def recall_chart(curves: Mapping[str, Sequence[float]], budgets: Sequence[int]) -> Chart:
    """Each arm's mean `SpanR` at each of `budgets`, which rise evenly from 0. The key lists the best first."""
    ticks = _ticks(0, max(curve[-1] for curve in curves.values()) or 1)
    ranked = sorted(curves.items(), key=lambda item: -item[1][-1])
    lines = [
        {
            "arm": clip(arm, _LABEL_LENGTH),
            "style": list(curves).index(arm),
            "points": [(budget / budgets[-1], value / ticks[-1]) for budget, value in zip(budgets, curve, strict=True)],
            "figure": f"{curve[-1]:.3f}",
        }
        for arm, curve in ranked
    ]
    quarter = len(budgets) // 4
    figures = "; ".join(f"{clip(arm, _LABEL_LENGTH)} {line[quarter]:.3f} and {line[-1]:.3f}" for arm, line in ranked)
    description = (
        "The mean share of a question's labelled text that has been read, against the bytes read. "
        f"After {budgets[quarter]:,} and {budgets[-1]:,} bytes: {figures}."
    )
    across = [(budget / budgets[-1], f"{budget:,}") for budget in budgets[::quarter]]
    up = [(tick / ticks[-1], f"{tick:g}") for tick in ticks]
    return Chart(render("recall.svg", lines=lines, across=across, up=up, description=description), description)


def _label(text: str, length: int = _LABEL_LENGTH) -> str:
    return clip(printable(text), length)


def _ticks(low: float, high: float) -> list[float]:
    """A few round values that span both ends and zero."""
    low, high = min(low, 0), max(high, 0)
    if low == high:
        return [-0.1, 0, 0.1]
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if 6 * power * factor >= high - low or factor == 10)
    return [count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _evenly(items: Sequence[tuple[str, float]], most: int) -> Sequence[tuple[str, float]]:
    """At most so many, with both ends."""
    return items if len(items) <= most else [items[at * (len(items) - 1) // (most - 1)] for at in range(most)]
