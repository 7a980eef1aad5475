"""The templates of the brief and its charts. Whatever they are given is escaped."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from workbench.display import Table, cell_text, plural

_FIGURE = re.compile(r"[+−]?\d[\d.,%+−]*(?: (?:to|of) \S+|(?: [\d,%]+)*)[▲▼]?|–|unknown|not measured")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def figure_columns(table: Table) -> list[str]:
    """The columns that hold only figures, to be right-aligned. Never the first, which labels the row."""
    names = list(table.rows[0])[1:]
    return [name for name in names if all(_FIGURE.fullmatch(cell_text(row[name])) for row in table.rows)]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("workbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell_text, "plural": plural, "figure_columns": figure_columns}
    return environment
