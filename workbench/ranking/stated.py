"""Reading a protocol's `[[arms]]` tables: kinds and versions, inheritance, and messages that point at rows."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from workbench.errors import InputError, did_you_mean
from workbench.plugins import plugin
from workbench.ranking.kind import Arm
from workbench.ranking.kinds.python import Python
from workbench.ranking.registry import KINDS
from workbench.store.arms import FrozenArm

#: One `[[arms]]` table.
Stated = Mapping[str, Any]
#: Opens a message about a key such as `("arms", 2, "kind")`, with its file and row.
Where = Callable[[Sequence[str | int]], str]

_OWN_KEYS = ("name", "kind", "builds_on", "version")


class ArmTable:
    """One stated arm. `resolve` gives it its `kind` and its `arm`."""

    kind: type[Arm[Any]]
    arm: FrozenArm

    def __init__(self, values: Stated, index: int, where: Where) -> None:
        self.values, self.index, self._where = _without_plugin(values), index, where
        kind_name = self._text("kind") if "kind" in values else None
        if kind_name is not None and kind_name not in KINDS:
            advice = did_you_mean(kind_name, KINDS) or f" The kinds are: {', '.join(KINDS)}."
            raise self.error("kind", f'unknown arm kind "{kind_name}".{advice}')
        self._versions = [
            KINDS.get(name, v) for name in ([kind_name] if kind_name else KINDS) for v in KINDS.versions(name)
        ]
        self._check_keys(self._versions)
        self.name, _ = self._text("name"), self._text("kind")
        self.parents = [self._text("builds_on")] if "builds_on" in values else []
        for key in self._versions[-1].path_keys:
            self._text(key)

    def error(self, key: str, cause: str) -> InputError:
        return InputError(f"{self._where(('arms', self.index, key))}: {cause}")

    def resolve(self, parent: "ArmTable | None", earlier: Sequence[str]) -> None:
        self.kind = self._version(parent)
        schema, inherited = self.kind.settings_type, {}
        if parent:
            # What the parent states keeps its paths, which a frozen setting has lost.
            stated = {key: value for key, value in parent.values.items() if self._inherits(parent, key)}
            inherited = {key: value for key, value in parent.arm.settings.items() if self._inherits(parent, key)}
            self.values = {**stated, **self.values}
        offered = {**self.kind.defaults(earlier), **inherited, **self.values}
        try:
            settings = schema.model_validate(
                {k: v for k, v in offered.items() if k in schema.model_fields}, strict=True
            )
        except ValidationError as error:
            first = error.errors()[0]
            key = str(first["loc"][0]) if first["loc"] else "kind"
            subject = f'"{key}" of the arm' if first["loc"] else "the arm"
            raise self.error(key, f'{subject} "{self.name}": {_cause(first)}.') from None
        self.arm = FrozenArm(
            name=self.name,
            kind=self.kind.kind,
            version=self.kind.version,
            builds_on=parent.name if parent else None,
            settings=settings.model_dump(mode="json"),
            derived={},
        )

    def input_files(self, base: Path) -> dict[str, list[Path]]:
        try:
            return self.kind.input_files(self.values, base)
        except InputError as error:
            raise self.error("name", str(error)) from None

    def _inherits(self, parent: "ArmTable", key: str) -> bool:
        return key in self.kind.settings_type.model_fields and self.kind.inherits(parent.kind, key, self.values)

    def _version(self, parent: "ArmTable | None") -> type[Arm[Any]]:
        """The stated one; else that of a parent of its kind; else the newest. It must have every stated setting."""
        versions = {kind.version: kind for kind in self._versions}
        if "version" in self.values:
            if type(stated := self.values["version"]) is not int or stated not in versions:
                known = " and ".join(map(str, versions))
                raise self.error("version", f"this release has no version {stated!r} of the kind. It has {known}.")
            versions = {stated: versions[stated]}
        fitting = [kind for kind in versions.values() if self.values.keys() <= set(_keys(kind))]
        if not fitting:
            self._check_keys([versions[max(versions)]])
        as_parent = [kind for kind in fitting if parent and issubclass(kind, parent.kind)]
        return as_parent[0] if as_parent else fitting[-1]

    def _check_keys(self, kinds: Sequence[type[Arm[Any]]]) -> None:
        known = list(dict.fromkeys(key for kind in reversed(kinds) for key in _keys(kind)))
        for key in self.values:
            if key not in known:
                advice = did_you_mean(key, known) or f" Known for this kind: {', '.join(known)}."
                raise self.error(key, f'unknown key "{key}" in an arm.{advice}')

    def _text(self, key: str) -> str:
        value = self.values.get(key)
        if not isinstance(value, str) or not value.strip():
            raise self.error(key, f'arm {self.index + 1} needs "{key}" as text. Write {key} = "…".')
        return value


def resolve_tables(stated: Sequence[Stated], where: Where) -> dict[str, ArmTable]:
    """By name, in their stated order."""
    if not stated:
        raise InputError(f"{where(('arms',))}: there are no arms. Add an [[arms]] table with a name and a kind.")
    tables = [ArmTable(values, index, where) for index, values in enumerate(stated)]
    # An arm's name becomes a file's in an export, and many file systems ignore case.
    folded: dict[str, ArmTable] = {}
    for table in tables:
        if (first := folded.setdefault(table.name.casefold(), table)) is not table:
            raise table.error(
                "name", f'two arms are named "{first.name}". Give each a name of its own, beyond its case.'
            )
    named = {table.name: table for table in tables}
    for name in _in_order({name: table.parents for name, table in named.items()}, named, "builds_on"):
        table = named[name]
        table.resolve(named[table.parents[0]] if table.parents else None, list(named)[: table.index])
    in_order_of_use(named)
    return named


def in_order_of_use(tables: Mapping[str, ArmTable]) -> list[str]:
    """The names, each after the arms whose hits it reads."""
    return _in_order({name: table.kind.members(table.arm.settings) for name, table in tables.items()}, tables, "of")


def _in_order(needs: Mapping[str, Sequence[str]], tables: Mapping[str, ArmTable], key: str) -> list[str]:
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


def _keys(kind: type[Arm[Any]]) -> list[str]:
    return [*_OWN_KEYS, *kind.settings_type.model_fields, *kind.path_keys]


def _without_plugin(values: Stated) -> Stated:
    """An installed package's kind is frozen as a call of its function, so that a run never needs the package."""
    if (call := plugin("kinds", values.get("kind"), list(KINDS))) is None:
        return values
    own = {key: value for key, value in values.items() if key in ("name", "builds_on", "rewrite")}
    options = {key: value for key, value in values.items() if key not in (*own, "kind")}
    return own | {"kind": Python.kind, "call": call, "plugin": values["kind"], "options": options}


def _cause(fault: ErrorDetails) -> str:
    inner = next((part for part in reversed(fault["loc"][1:]) if isinstance(part, str)), None)
    if fault["type"] == "missing":
        return "it must be stated" if inner is None else f'it needs "{inner}"'
    if fault["type"] == "extra_forbidden":
        return f'it has no key "{inner}"'
    if fault["type"].startswith("union_tag"):
        return f'its "kind" must be one of {fault["ctx"].get("expected_tags", "those in the docs")}'
    cause = fault["msg"].removeprefix("Value error, ")
    return cause if inner is None or fault["type"] == "value_error" else f'"{inner}": {cause}'
