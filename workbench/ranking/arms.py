"""From a protocol's `[[arms]]` tables to frozen arms."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue, ValidationError

from workbench.cluster import MapFunction
from workbench.errors import InputError, did_you_mean
from workbench.ranking.collection import Collection
from workbench.ranking.kind import Arm, Freezing
from workbench.ranking.registry import KINDS, kind_of
from workbench.store.arms import FrozenArm
from workbench.store.questions import Question
from workbench.store.store import Store

#: One `[[arms]]` table.
Stated = Mapping[str, Any]
#: Opens a message about a key such as `("arms", 2, "kind")`, with its file and row.
Where = Callable[[Sequence[str | int]], str]

_OWN_KEYS = ("name", "kind", "builds_on")


class Differences(NamedTuple):
    #: The parent's value and the arm's, by setting. `None` where a kind has no such setting.
    settings: dict[str, tuple[JsonValue, JsonValue]]
    #: The arm changes both its ranking settings and its cards, so that a gain cannot be credited to the cards.
    confounded: bool


def resolve_arms(stated: Sequence[Stated], where: Where) -> list[FrozenArm]:
    """The arms in their stated order, with every inherited and default setting written out. Reads no file."""
    if not stated:
        raise InputError(f"{where(('arms',))}: there are no arms. Add an [[arms]] table with a name and a kind.")
    tables = [_Table(values, index, where) for index, values in enumerate(stated)]
    # An arm's name becomes a file's in an export, and many file systems ignore case.
    folded: dict[str, _Table] = {}
    for table in tables:
        if (first := folded.setdefault(table.name.casefold(), table)) is not table:
            raise table.error(
                "name", f'two arms are named "{first.name}". Give each a name of its own, beyond its case.'
            )
    named = {table.name: table for table in tables}
    arms: dict[str, FrozenArm] = {}
    for name in _in_order({name: table.parents for name, table in named.items()}, named, "builds_on"):
        table = named[name]
        inherited = arms[table.parents[0]].settings if table.parents else {}
        arms[name] = table.resolve(inherited, list(named)[: table.index])
    _in_order({name: kind_of(arm).members(arm.settings) for name, arm in arms.items()}, named, "of")
    return [arms[name] for name in named]


def arm_inputs(stated: Sequence[Stated], base: Path) -> dict[str, list[Path]]:
    """The files that each arm reads at freezing. `stated` has passed `resolve_arms`."""
    by_name = {table["name"]: table for table in stated}

    def with_inherited(table: Stated) -> Stated:
        parent = by_name.get(table.get("builds_on"))
        return {**with_inherited(parent), **table} if parent and parent["kind"] == table["kind"] else table

    return {name: _newest(table["kind"]).input_files(with_inherited(table), base) for name, table in by_name.items()}


def needs_semantic_cards(arms: Sequence[FrozenArm]) -> bool:
    return any("semantic" in kind_of(arm).cards for arm in arms)


def freeze_arms(
    arms: Sequence[FrozenArm],
    stated: Sequence[Stated],
    base: Path,
    collection: Collection,
    questions: Sequence[Question],
    map_function: MapFunction = map,
) -> list[FrozenArm]:
    """Puts what the arms derive, such as vectors, into the collection's store. `map_function` does the embedding."""
    paths = arm_inputs(stated, base)
    return [
        kind_of(arm).derive(arm, Freezing(collection, questions, paths.get(arm.name, []), map_function)) for arm in arms
    ]


def arm_notices(store: Store, arms: Sequence[FrozenArm]) -> list[str]:
    """Whole sentences on what freezing left out of an arm, and on what an arm adds to its parent beside cards."""
    by_name = {arm.name: arm for arm in arms}
    notices = [notice for arm in arms for notice in kind_of(arm).notices(arm, store)]
    for arm in arms:
        if arm.builds_on and (added := _added_refinements(arm, by_name[arm.builds_on])):
            off = " and ".join(f"{key} = 0" for key in added)
            notices.append(
                f'The arm "{arm.name}" adds more than cards to "{arm.builds_on}", so part of its gain may come from '
                f"{' and '.join(added)}. An arm with {off} measures the cards alone."
            )
    return notices


def differences(arm: FrozenArm, parent: FrozenArm) -> Differences:
    kind, parent_kind = kind_of(arm), kind_of(parent)
    before, after = ({"kind": each.kind, **each.settings} for each in (parent, arm))
    changed = {key: (before.get(key), after.get(key)) for key in after | before if before.get(key) != after.get(key)}
    card_settings = kind.card_settings | parent_kind.card_settings
    cards_changed = kind.cards != parent_kind.cards or any(
        key in before and key in after for key in card_settings & changed.keys()
    )
    with_the_kind = {"kind", *set(kind.refinements) ^ set(parent_kind.refinements)}
    ranking_changed = bool(changed.keys() - card_settings - with_the_kind)
    # An arm that reads no cards itself, such as a fusion, has no gain to credit to them.
    return Differences(changed, bool(kind.cards) and cards_changed and ranking_changed)


def _newest(kind: str) -> type[Arm[Any]]:
    return KINDS.get(kind, KINDS.newest()[kind])


def _added_refinements(arm: FrozenArm, parent: FrozenArm) -> list[str]:
    return [key for key in kind_of(arm).refinements if arm.settings[key] and key not in parent.settings]


class _Table:
    """One stated arm, and the means to point at its rows."""

    def __init__(self, values: Stated, index: int, where: Where) -> None:
        self.values, self.index, self._where = values, index, where
        kind_name = self._text("kind") if "kind" in values else None
        if kind_name is not None and kind_name not in KINDS:
            advice = did_you_mean(kind_name, KINDS) or f" The kinds are: {', '.join(KINDS)}."
            raise self.error("kind", f'unknown arm kind "{kind_name}".{advice}')
        kinds = map(_newest, KINDS if kind_name is None else [kind_name])
        self._check_keys([key for kind in kinds for key in (*kind.settings_type.model_fields, *kind.path_keys)])
        self.name, self.kind = self._text("name"), _newest(self._text("kind"))
        self.parents = [self._text("builds_on")] if "builds_on" in values else []
        for key in self.kind.path_keys:
            self._text(key)

    def error(self, key: str, cause: str) -> InputError:
        return InputError(f"{self._where(('arms', self.index, key))}: {cause}")

    def resolve(self, inherited: Mapping[str, JsonValue], earlier: Sequence[str]) -> FrozenArm:
        schema = self.kind.settings_type
        offered = {**self.kind.defaults(earlier), **inherited, **self.values}
        try:
            settings = schema.model_validate(
                {k: v for k, v in offered.items() if k in schema.model_fields}, strict=True
            )
        except ValidationError as error:
            first = error.errors()[0]
            key, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            raise self.error(key, f'"{key}" of the arm "{self.name}": {cause}.') from None
        return FrozenArm(
            name=self.name,
            kind=self.kind.kind,
            version=self.kind.version,
            builds_on=self.values.get("builds_on"),
            settings=settings.model_dump(mode="json"),
            derived={},
        )

    def _check_keys(self, settings: Sequence[str]) -> None:
        known = list(dict.fromkeys([*_OWN_KEYS, *settings]))
        for key in self.values:
            if key not in known:
                advice = did_you_mean(key, known) or f" Known for this kind: {', '.join(known)}."
                raise self.error(key, f'unknown key "{key}" in an arm.{advice}')

    def _text(self, key: str) -> str:
        value = self.values.get(key)
        if not isinstance(value, str) or not value.strip():
            raise self.error(key, f'arm {self.index + 1} needs "{key}" as text. Write {key} = "…".')
        return value


def _in_order(needs: Mapping[str, Sequence[str]], tables: Mapping[str, _Table], key: str) -> list[str]:
    """The names, each after those that it needs. Refuses an unknown name and a loop."""
    for name, needed in needs.items():
        for other in needed:
            if other not in needs:
                advice = did_you_mean(other, needs) or f" The arms are: {', '.join(needs)}."
                raise tables[name].error(key, f'"{key}" of the arm "{name}" names "{other}", which is no arm.{advice}')
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        loop = error.args[1][::-1]
        raise tables[loop[0]].error(key, f'"{key}" makes a loop: {" → ".join(loop)}. Take one link out.') from None
