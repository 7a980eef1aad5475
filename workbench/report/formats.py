"""A report as a file."""

import csv
from collections.abc import Callable, Mapping
from io import StringIO
from typing import NamedTuple

from workbench.display import printable
from workbench.errors import InputError
from workbench.report.across import Report
from workbench.report.latex import latex_of
from workbench.report.pages import render
from workbench.report.pairs import Contrast

#: A spreadsheet takes a cell that opens with one of these for a formula.
_FORMULA = ("=", "+", "-", "@")


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    write: Callable[[Report], str]


def _html(report: Report) -> str:
    return render("report.html", report=report, text=lambda words, *_: printable(str(words)))


def _latex(report: Report) -> str:
    return latex_of(report.tables(), report.notes())


def _csv(report: Report) -> str:
    """A row for each mean and then for each difference, unrounded. The mark at the start tells Excel it is UTF-8."""
    file = StringIO()
    columns = ["figure", "collection", "by", "value", *Contrast._fields[:4], "mean", *Contrast._fields[4:]]
    writer = csv.DictWriter(file, [*columns, "model_written"], lineterminator="\n")
    marks = {run["collection"]: run["model_written"] for run in report.runs}
    writer.writeheader()
    for figure, rows in {"mean": report.means, "difference": report.comparisons}.items():
        for row in rows:
            cells = {name: _as_text(cell) for name, cell in row.items()}
            writer.writerow({"figure": figure, **cells, "model_written": marks.get(row["collection"])})
    return "\ufeff" + file.getvalue()


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return "'" * printable(cell).lstrip().startswith(_FORMULA) + printable(cell)


def _svg(report: Report) -> str:
    if (chart := report.chart()) is None:
        raise InputError("There is no difference to draw: that takes a pair of arms and two scored questions.")
    return chart.svg.replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ', 1) + "\n"


FORMATS: Mapping[str, Format] = {
    "html": Format((".html", ".htm"), _html),
    "latex": Format((".tex",), _latex),
    "csv": Format((".csv",), _csv),
    "svg": Format((".svg",), _svg),
}
