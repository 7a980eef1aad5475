"""An analysis, or a report, as LaTeX tables. They need the packages booktabs and graphicx."""

import re
from collections.abc import Iterable, Sequence

from workbench.display import Table, cell_text, printable
from workbench.report import summary
from workbench.report.certainty import grouping_lines
from workbench.report.pages import figure_columns
from workbench.store.analysis import Analysis

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$", "–": r"\textendash{}"}
    # These would be set as curly quotes.
    | {'"': r'\texttt{"}', "`": r"\textasciigrave{}"}
    # Signs that name a setting, and that pdfLaTeX has only in maths.
    | {"α": r"$\alpha$", "β": r"$\beta$", "λ": r"$\lambda$", "μ": r"$\mu$", "≤": r"$\le$", "≥": r"$\ge$"}
    | {"▲": r"$\uparrow$", "▼": r"$\downarrow$", "†": r"$^\dagger$"}
    # After the `\\` that ends a row, these would be read as its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)
_ROWS_ON_A_PAGE = 40
_PACKAGES = r"\usepackage{booktabs,graphicx}"
_MARKS = {1: r"\rlap{$^\uparrow$}", -1: r"\rlap{$^\downarrow$}", 0: ""}


def escape(text: str) -> str:
    """Text that is set as it was written. Two hyphens would join to a dash."""
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_ESCAPES))


def latex_notices(latex: str) -> list[str]:
    """What it takes to compile these tables."""
    notices = [f"Load {_PACKAGES}."]
    if others := "".join(dict.fromkeys(character for character in latex if not character.isascii())):
        notices.append(
            f"The names hold {others}. pdfLaTeX sets Latin letters with \\usepackage[T1]{{fontenc}}; "
            "other scripts need XeLaTeX or LuaLaTeX, and a font that has them."
        )
    return notices


def latex_tables(analysis: Analysis, origin: str) -> str:
    """The means and the differences. `origin` says in a sentence which run or reanalysis they are from."""
    names = [*analysis.measures, *summary.judged_measures(analysis)]
    means = [
        [escape(arm.name)]
        + [
            escape(cell_text(arm.means[name])) + _MARKS[summary.significance(analysis, arm.name, name)]
            for name in names
        ]
        + [f"{arm.counts.scored:,}", f"{arm.counts.without_results:,}"]
        + [analysis.decision(arm.name).verdict]
        for arm in analysis.arms
    ]
    notes = [
        origin,
        summary.denominator_line(analysis),
        f"An arrow marks a difference from the parent arm with a corrected p below {analysis.alpha:g}.",
        *grouping_lines(analysis),
        *analysis.warnings,
        *summary.provisional_lines(analysis),
    ]
    header = ["arm", *names, "scored", "no results", "verdict"]
    parts = [
        f"% Needs {_PACKAGES}.\n",
        *(f"% {_one_line(summary.binding_line(binding))}\n" for binding in analysis.bindings),
        _table(" ".join(notes), "l" + "r" * (len(names) + 2) + "l", header, means),
    ]
    differences = summary.differences_table(analysis)
    if differences.rows:
        kind = "jackknife" if analysis.grouping else "bootstrap"
        caption = f"{differences.title}: {kind} intervals, and paired permutation tests with Holm's correction."
        caption += " Judged is the share of the arm's top units that have a judgment, and then of its parent's."
        cells = [[escape(cell_text(value)) for value in row.values()] for row in differences.rows]
        parts.append(_table(caption, "lllrrrrr", list(differences.rows[0]), cells))
    return "".join(parts)


def latex_of(tables: Sequence[Table], notes: Sequence[str]) -> str:
    """Any tables. The notes are in the first one's caption. A long table goes on in a further float."""
    parts = [f"% Needs {_PACKAGES}.\n"]
    for table in tables:
        header = list(table.rows[0])
        columns = "".join("r" if name in figure_columns(table) else "l" for name in header)
        cells = [[_marked(cell_text(value)) for value in row.values()] for row in table.rows]
        for start in range(0, len(cells), _ROWS_ON_A_PAGE):
            caption = [f"{table.title}{', continued' if start else ''}.", *(notes if len(parts) == 1 else ())]
            parts.append(_table(" ".join(caption), columns, header, cells[start : start + _ROWS_ON_A_PAGE]))
    return "".join(parts)


def _marked(cell: str) -> str:
    """A figure's mark of significance hangs outside its column, so that the digits line up."""
    if figure := re.fullmatch(r"([+−]?[\d.]+)([▲▼])", cell):
        return escape(figure[1]) + _MARKS[1 if figure[2] == "▲" else -1]
    return escape(cell)


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _table(caption: str, columns: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "    " + " & ".join(cells) + r" \\"

    lines = [
        r"\begin{table}",
        r"  \centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"  \caption{{{escape(caption)}}}\smallskip",
        # Long names or many measures shrink the table, which would otherwise run off the page.
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"  \begin{{tabular}}{{{columns}}}",
        r"    \toprule",
        line(map(escape, header)),
        r"    \midrule",
        *map(line, rows),
        r"    \bottomrule",
        r"  \end{tabular}}",
        r"\end{table}",
    ]
    return "\n" + "\n".join(lines) + "\n"
