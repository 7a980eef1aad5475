"""From a protocol's `[[arms]]` tables to frozen arms."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from workbench.errors import CheckError
from workbench.ranking.collection import Collection
from workbench.ranking.kind import Freezing
from workbench.ranking.rankers import Rankers
from workbench.ranking.registry import kind_of
from workbench.ranking.stated import Stated, Where, in_order_of_use, resolve_tables
from workbench.store.arms import FrozenArm
from workbench.store.store import Store


class Differences(NamedTuple):
    #: The parent's value and the arm's, by setting. `None` where a kind has no such setting.
    settings: dict[str, tuple[JsonValue, JsonValue]]
    #: The arm changes both its ranking settings and its cards, so that a gain cannot be credited to the cards.
    confounded: bool


def resolve_arms(stated: Sequence[Stated], where: Where) -> list[FrozenArm]:
    """The arms in their stated order, with every inherited and default setting written out. Reads no file."""
    return [table.arm for table in resolve_tables(stated, where).values()]


def arm_inputs(stated: Sequence[Stated], base: Path, where: Where = str) -> dict[str, dict[str, list[Path]]]:
    """By arm and then by key, the files that are read at freezing."""
    return {name: table.input_files(base) for name, table in resolve_tables(stated, where).items()}


def needs_semantic_cards(arms: Sequence[FrozenArm]) -> bool:
    return any("semantic" in kind_of(arm).cards for arm in arms)


def freeze_arms(stated: Sequence[Stated], base: Path, collection: Collection, freezing: Freezing) -> list[FrozenArm]:
    """Puts what the arms derive into the collection's store. Each is derived after the arms that it reads."""
    tables = resolve_tables(stated, str)
    rankers = Rankers(collection, [table.arm for table in tables.values()], periods=freezing.periods)
    frozen = {
        name: rankers.derive(name, replace(freezing, files=tables[name].input_files(base)))
        for name in in_order_of_use(tables)
    }
    return [frozen[name] for name in tables]


def describe_arm(arm: FrozenArm) -> str:
    """One line that says what the arm is, with any number that is not its default."""
    try:
        kind = kind_of(arm)
        settings = kind.settings_type.from_stored(arm.settings, f'The frozen arm "{arm.name}"')
    except CheckError:
        return f'An arm of the kind "{arm.kind}", from a later release'
    numbers = [
        f"{key} = {value:g}"
        for key, value in settings
        if type(value) in (int, float) and kind.settings_type.model_fields[key].default not in (value, None)
    ]
    line = ", ".join(kind.describe(settings)) + (f" ({', '.join(numbers)})" if numbers else "")
    return line[0].upper() + line[1:]


def arm_notices(store: Store, arms: Sequence[FrozenArm]) -> list[str]:
    """Whole sentences on what freezing left out of an arm, and on what an arm adds to its parent beside cards."""
    by_name = {arm.name: arm for arm in arms}
    notices = [notice for arm in arms for notice in kind_of(arm).notices(arm, store)]
    for arm in arms:
        if arm.builds_on and (added := _added_refinements(arm, by_name[arm.builds_on])):
            off = " and ".join(f"{key} = 0" for key in added)
            plain = (arm.kind, arm.settings | dict.fromkeys(added, 0))
            control = next((other.name for other in arms if (other.kind, other.settings) == plain), None)
            alone = f'The arm "{control}"' if control else f"An arm with {off}"
            notices.append(
                f'The arm "{arm.name}" adds more than cards to "{arm.builds_on}", so part of its gain may come from '
                f"{' and '.join(added)}. {alone} measures the cards alone."
            )
    return notices


def differences(arm: FrozenArm, parent: FrozenArm) -> Differences:
    kind, parent_kind = kind_of(arm), kind_of(parent)
    before, after = _settings_beside(parent, arm), _settings_beside(arm, parent)
    changed = {key: (before.get(key), after.get(key)) for key in after | before if before.get(key) != after.get(key)}
    card_settings = kind.card_settings | parent_kind.card_settings
    cards_changed = kind.cards != parent_kind.cards or any(
        key in before and key in after for key in card_settings & changed.keys()
    )
    with_the_kind = {"kind", *set(kind.refinements) ^ set(parent_kind.refinements)}
    ranking_changed = bool(changed.keys() - card_settings - with_the_kind)
    # An arm that reads no cards itself, such as a fusion, has no gain to credit to them.
    return Differences(changed, bool(kind.cards) and cards_changed and ranking_changed)


def _settings_beside(arm: FrozenArm, other: FrozenArm) -> dict[str, Any]:
    """The arm's settings, for comparing with `other`. One that only `other` has frozen gets its default."""
    fields = kind_of(arm).settings_type.model_fields
    unused = [key for key in other.settings if key in fields and key not in arm.settings]
    return {"kind": arm.kind, **arm.settings, **{key: to_jsonable_python(fields[key].default) for key in unused}}


def _added_refinements(arm: FrozenArm, parent: FrozenArm) -> list[str]:
    return [key for key in kind_of(arm).refinements if arm.settings[key] and key not in parent.settings]
