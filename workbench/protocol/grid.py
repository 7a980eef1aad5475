"""The points of a protocol's `[sweep]`."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, cast

from pydantic import JsonValue

from workbench.errors import InputError, did_you_mean
from workbench.protocol.toml_file import TomlFile
from workbench.ranking.arms import resolve_arms
from workbench.ranking.registry import KINDS, kind_of
from workbench.store.arms import FrozenArm
from workbench.store.protocols import SweepPlan

#: With more, the best point owes more to luck than a few hundred questions can rule out.
MAX_POINTS = 1000


def grid_points(plan: SweepPlan) -> list[dict[str, JsonValue]]:
    """Every combination, with the settings in the order of their names and the last one changing fastest."""
    names = sorted(plan.grid)
    return [dict(zip(names, values, strict=True)) for values in product(*(plan.grid[name] for name in names))]


def for_sweep(plan: SweepPlan | None, arms: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The stated arms. Where the grid varies a setting that only an older version has, the arm states that version."""
    tables = list(arms)
    for index, arm in enumerate(arms):
        if plan and arm["name"] == plan.arm and "version" not in arm:
            names, versions = {name.partition(".")[0] for name in plan.grid}, KINDS.versions(arm["kind"])
            fitting = [v for v in versions if names <= KINDS.get(arm["kind"], v).settings_type.model_fields.keys()]
            if fitting and fitting[-1] != versions[-1]:
                tables[index] = arm | {"version": fitting[-1]}
    return tables


def check_grid(plan: SweepPlan, arms: Sequence[dict[str, Any]], file: TomlFile) -> None:
    """Refuses a grid with a point that is repeated, or that would not be a valid arm."""
    frozen = {arm.name: arm for arm in resolve_arms(arms, file.at)}
    kinds = {name: kind_of(arm) for name, arm in frozen.items()}
    if plan.arm not in kinds:
        raise InputError(f'{file.at(["sweep", "arm"])}: there is no arm "{plan.arm}".{did_you_mean(plan.arm, kinds)}')
    where = file.at(["sweep", "grid"])
    for name in plan.grid:
        if {name, name.partition(".")[0]} & {"name", "kind", "builds_on", "version", *kinds[plan.arm].fixed_settings}:
            raise InputError(
                f'{where}: a sweep cannot vary "{name}" of this arm, since it is applied at freezing. '
                "Add an arm for each value instead."
            )
    if (count := math.prod(map(len, plan.grid.values()))) > MAX_POINTS:
        raise InputError(f"{where}: the grid has {count:,} points, and may have {MAX_POINTS:,}.")
    for name, values in plan.grid.items():
        if repeated := [value for index, value in enumerate(values) if value in values[:index]]:
            raise InputError(f'{where}: "{name}" has the value {repeated[0]} twice. Keep one.')
    for point in grid_points(plan):
        changed = changed_settings(frozen[plan.arm], point)
        varied = [arm | changed if arm["name"] == plan.arm else arm for arm in arms]
        tried = next(arm for arm in resolve_arms(varied, lambda _: where) if arm.name == plan.arm)
        if "cut" in changed and cast(Any, tried.settings.get("cut", {})).get("call"):
            raise InputError(
                f"{where}: a sweep runs none of your code, so it cannot try a python cut. "
                "Add an arm for each cut instead."
            )


def changed_settings(arm: FrozenArm, point: Mapping[str, JsonValue]) -> dict[str, Any]:
    """The settings that a point gives an arm. A dotted name, such as `cut.bytes`, changes one key of a table."""
    changed: dict[str, Any] = {}
    for name, value in point.items():
        outer, _, inner = name.partition(".")
        table = changed.get(outer, arm.settings.get(outer))
        changed[outer] = {**(table if isinstance(table, dict) else {}), inner: value} if inner else value
    return changed


def varied_arm(arm: FrozenArm, point: Mapping[str, JsonValue]) -> FrozenArm:
    """The arm at one point, without the frozen objects of the settings that it changes."""
    changed = changed_settings(arm, point)
    derived = {name: digest for name, digest in arm.derived.items() if name not in changed}
    return arm.model_copy(update={"settings": arm.settings | changed, "derived": derived})
