"""A TOML file that a person wrote: reading it, and saying in which row a mistake stands."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from workbench.errors import InputError, at, did_you_mean

M = TypeVar("M", bound=BaseModel)
#: Table names, indices into arrays of tables, and at last a key.
Key = Sequence[str | int]

#: A protocol is a page or two; this only stops a corpus that was named by mistake.
MAX_BYTES = 1_000_000

_HEADER = re.compile(r"\s*(\[\[?)\s*([\w.-]+)\s*\]")
_ASSIGNMENT = re.compile(r"""\s*["']?([^\s="'#]+)["']?\s*=""")


@dataclass(frozen=True)
class TomlFile:
    path: Path
    text: str
    values: dict[str, Any]

    def at(self, key: Key = ()) -> str:
        """The opening of a message about `key`: the file, and the row of the key or of its nearest table."""
        rows = _rows(self.text)
        nearest = (rows[tuple(key[:end])] for end in range(len(key), 0, -1) if tuple(key[:end]) in rows)
        return at(self.path, next(nearest, None))

    def parse(self, model: type[M]) -> M:
        """Raises `InputError` for the first mistake. An unknown key comes first: it often explains a missing one."""
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
            key = first["loc"]
            name = ".".join(part for part in key if isinstance(part, str))
            if first["type"] == "extra_forbidden":
                known = _known_keys(model, key[:-1])
                advice = did_you_mean(str(key[-1]), known) or f" Known here: {', '.join(known)}."
                cause = f'unknown key "{name}".{advice}'
            elif first["type"] == "missing":
                cause = f'"{name}" is missing.'
            elif first["type"] in ("too_short", "string_too_short"):
                cause = f'"{name}" is empty.'
            else:
                cause = f'"{name}": {first["msg"].removeprefix("Value error, ")}.'
            raise InputError(f"{self.at(key)}: {cause}") from None


def read_toml(path: Path) -> TomlFile:
    if not path.is_file():
        beside = (other.name for other in path.parent.glob("*.toml"))
        raise InputError(f'There is no file "{path}".{did_you_mean(path.name, beside)}')
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{at(path)}: it is larger than the {MAX_BYTES:,} bytes that a protocol may have.")
    try:
        return parse_toml(path, path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{at(path)}: it is not UTF-8 text. Save it as UTF-8.") from None


def parse_toml(path: Path, text: str) -> TomlFile:
    """The text as if it were that file's."""
    try:
        return TomlFile(path.resolve(), text, tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{at(path)}: it is not valid TOML: {error}. Text stands in straight quotes, and paths use /."
        ) from None


def _rows(text: str) -> dict[tuple[str | int, ...], int]:
    """The row of each table and key. tomllib keeps no positions."""
    rows: dict[tuple[str | int, ...], int] = {}
    table: tuple[str | int, ...] = ()
    for row, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            table = tuple(header[2].split("."))
            if header[1] == "[[":
                rows.setdefault(table, row)
                table += (sum(key[:-1] == table for key in rows),)
            rows.setdefault(table, row)
        elif assignment := _ASSIGNMENT.match(line):
            rows.setdefault((*table, *assignment[1].split(".")), row)
    return rows


def _known_keys(model: type[BaseModel], table: Key) -> list[str]:
    for name in table:
        if field := model.model_fields.get(str(name)):
            options = (field.annotation, *get_args(field.annotation))
            model = next((kind for kind in options if isinstance(kind, type) and issubclass(kind, BaseModel)), model)
    return list(model.model_fields)
