"""A sweep's surface: the mean at each pair of settings."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from workbench.display import Chart, cell_text
from workbench.report.pages import render


def surface_chart(points: Sequence[Mapping[str, JsonValue]], means: Sequence[float], measure: str) -> Chart:
    """The two settings with the most values make the axes. A cell shows the best mean over any others."""
    values = {name: list(dict.fromkeys(_label(point[name]) for point in points)) for name in points[0]}
    across, down, *others = [*sorted(values, key=lambda name: -len(values[name])), ""]
    rows = values.get(down, [""])
    cells: dict[tuple[int, int], float] = {}
    for point, mean in zip(points, means, strict=True):
        place = values[across].index(_label(point[across])), rows.index(_label(point[down]) if down else "")
        cells[place] = max(mean, cells.get(place, mean))
    low, high = min(cells.values()), max(cells.values())
    hidden = f", at the best {' and '.join(others[:-1])}" if others[:-1] else ""
    description = (
        f"Mean {measure} by {across}{f' and {down}' if down else ''}{hidden}, from {low:.3f} to {high:.3f}. "
        "The best is framed."
    )
    shaded = [(*place, mean, (mean - low) / (high - low or 1), mean == high) for place, mean in cells.items()]
    svg = render(
        "surface.svg",
        across=across,
        down=down,
        columns=values[across],
        rows=rows,
        cells=shaded,
        description=description,
    )
    return Chart(svg, description)


def _label(value: JsonValue) -> str:
    return f"{value:g}" if isinstance(value, float) else cell_text(value)
