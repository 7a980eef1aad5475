"""What a protocol form can set, read from the schemas of the protocol, the kinds of arm and the cuts."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import tomlkit
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from workbench.protocol.draft import FILE_KEYS, SOURCES
from workbench.protocol.schema import ProtocolFile
from workbench.ranking.registry import KINDS

#: "toml" is typed as the file would have it, such as `{ scope = "PIP" }`.
Form = Literal["choice", "text", "texts", "path", "paths", "toml", "text or table"]
#: A comma within brackets belongs to a measure: `P(rel=2,judged_only=True)@5`.
_COMMA = re.compile(r",(?![^(]*\))")


@dataclass(frozen=True)
class Setting:
    #: From the top of the file, or from an arm's table.
    key: tuple[str, ...]
    form: Form
    choices: tuple[str, ...] = ()
    #: The schema's default. An arm may inherit a different value from its parent.
    default: Any = field(default=None, compare=False)

    def value_of(self, typed: str) -> Any:
        """`None` leaves the key out. What is no TOML value stays text, for the protocol's own check to refuse."""
        if self.form in ("texts", "paths"):
            parts = _COMMA.split(typed) if self.form == "texts" else typed.splitlines()
            return [part.strip() for part in parts if part.strip()] or None
        if self.form == "toml" or (self.form == "text or table" and typed.lstrip().startswith("{")):
            try:
                return tomllib.loads(f"value = {typed}")["value"]
            except tomllib.TOMLDecodeError:
                pass
        return typed.strip() or None

    def text_of(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        if self.form in ("texts", "paths") and isinstance(value, list):
            return (", " if self.form == "texts" else "\n").join(map(str, value))
        return str(inline(value).as_string())


def inline(value: Any) -> Any:
    """A TOML item that stands on one line."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: inline(each) for key, each in value.items() if each is not None})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(inline, value))
        return array
    return tomlkit.item(value)


def protocol_settings(table: str | None = None) -> list[Setting]:
    """Those of one table of the file, such as "decision", or of its top."""
    if table is None:
        return [_setting((name,), ProtocolFile.model_fields[name]) for name in ("hypothesis", "measures")]
    model = next(kind for kind in _options(ProtocolFile.model_fields[table].annotation) if _is_model(kind))
    return [_setting((table, name), info) for name, info in model.model_fields.items()]


def arm_settings(arm: Mapping[str, Any]) -> list[Setting]:
    """Those of an arm's kind. A setting that has kinds itself, such as the cut, is followed by those of its kind."""
    if not (versions := KINDS.versions(str(arm.get("kind")))):
        return []
    kind = KINDS.get(arm["kind"], arm["version"] if arm.get("version") in versions else versions[-1])
    found = [Setting((key,), "path") for key in kind.path_keys]
    for name, info in kind.settings_type.model_fields.items():
        models = [each for each in _options(info.annotation) if _is_model(each) and "kind" in each.model_fields]
        if not models:
            found += [] if name in kind.path_keys else [_setting((name,), info)]
            continue
        by_kind = {each.model_fields["kind"].default: each for each in models}
        found.append(Setting((name, "kind"), "choice", tuple(by_kind), getattr(info.default, "kind", None)))
        chosen = by_kind.get(str(stated_at(arm, (name, "kind"))))
        own = chosen.model_fields.items() if chosen else ()
        found += [_setting((name, key), inner) for key, inner in own if key != "kind"]
    return found


def stated_at(values: Any, key: tuple[str, ...]) -> Any:
    """`None` where it is not stated. A name alone stands for a table with that kind."""
    for name in key:
        if not isinstance(values, Mapping):
            return values if name == "kind" else None
        values = values.get(name)
    return values


def _setting(key: tuple[str, ...], info: FieldInfo) -> Setting:
    return replace(_of_type(key, info.annotation), default=None if info.is_required() else info.default)


def _of_type(key: tuple[str, ...], annotation: Any) -> Setting:
    if ".".join(key) in (SOURCES, *FILE_KEYS):
        return Setting(key, "paths" if ".".join(key) == SOURCES else "path")
    options = list(_options(annotation))
    if all(get_origin(each) is Literal for each in options):
        return Setting(key, "choice", tuple(choice for each in options for choice in get_args(each)))
    if options == [str]:
        return Setting(key, "text")
    items = [item for each in options if get_origin(each) is list for item in _options(get_args(each)[0])]
    if items and all(item is str or get_origin(item) is Literal for item in items):
        return Setting(key, "texts", tuple(choice for item in items for choice in get_args(item)))
    # A numbering such as 4.2 is text, and no number.
    return Setting(key, "toml") if str not in options or int in options else Setting(key, "text or table")


def _options(annotation: Any) -> Iterator[Any]:
    """The types of a union, without `None` and constraints."""
    if get_origin(annotation) is Annotated:
        yield from _options(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        yield from (option for each in get_args(annotation) for option in _options(each))
    elif annotation is not NoneType:
        yield annotation


def _is_model(kind: Any) -> bool:
    return isinstance(kind, type) and get_origin(kind) is None and issubclass(kind, BaseModel)
