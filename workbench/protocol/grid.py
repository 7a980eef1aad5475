"""The points of a protocol's `[sweep]`."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

from pydantic import JsonValue

from workbench.errors import InputError, did_you_mean
from workbench.protocol.toml_file import TomlFile
from workbench.ranking.arms import resolve_arms
from workbench.ranking.registry import kind_of
from workbench.store.protocols import SweepPlan

#: With more, the best point owes more to luck than a few hundred questions can rule out.
MAX_POINTS = 1000


def grid_points(plan: SweepPlan) -> list[dict[str, JsonValue]]:
    """Every combination, with the settings in the order of their names and the last one changing fastest."""
    names = sorted(plan.grid)
    return [dict(zip(names, values, strict=True)) for values in product(*(plan.grid[name] for name in names))]


def check_grid(plan: SweepPlan, arms: Sequence[dict[str, Any]], file: TomlFile) -> None:
    """Refuses a grid with a point that is repeated, or that would not be a valid arm."""
    kinds = {arm.name: kind_of(arm) for arm in resolve_arms(arms, file.at)}
    if plan.arm not in kinds:
        raise InputError(f'{file.at(["sweep", "arm"])}: there is no arm "{plan.arm}".{did_you_mean(plan.arm, kinds)}')
    where = file.at(["sweep", "grid"])
    if not kinds[plan.arm].can_sweep or not plan.grid.keys().isdisjoint(("name", "kind", "builds_on")):
        raise InputError(f"{where}: a sweep varies settings, and none of an embedding or external arm. Use more arms.")
    if (count := math.prod(map(len, plan.grid.values()))) > MAX_POINTS:
        raise InputError(f"{where}: the grid has {count:,} points, and may have {MAX_POINTS:,}.")
    for name, values in plan.grid.items():
        if repeated := [value for index, value in enumerate(values) if value in values[:index]]:
            raise InputError(f'{where}: "{name}" has the value {repeated[0]} twice. Keep one.')
    for point in grid_points(plan):
        resolve_arms([arm | point if arm["name"] == plan.arm else arm for arm in arms], lambda _: where)
