"""Changing a protocol file key by key. Its comments and layout stay, and nothing is written until `save`."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Literal, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from workbench.errors import InputError, at
from workbench.protocol import datasets
from workbench.protocol.draft import Draft
from workbench.protocol.schema import folder_name
from workbench.protocol.toml_file import parse_toml, read_toml
from workbench.store.files import expanded, write_atomically
from workbench.store.study import Study
from workbench.study.form_settings import arm_settings, inline, stated_at
from workbench.study.scaffold import SAMPLE

_OPENING = """\
# A protocol says what will be compared, and how it will be judged, before any result is seen.
# Paths are relative to this file. `workbench freeze` writes out every default.

"""
#: The keys by which an arm names other arms.
_NAMING_ARMS = ("builds_on", "of")


class Line(NamedTuple):
    change: Literal["", "+", "−"]
    #: In the edited text, so `None` for a line that has gone.
    number: int | None
    text: str


class ProtocolEdit:
    """A file that is not there starts as the sample's arms, without files."""

    def __init__(self, study: Study, path: Path) -> None:
        self.study, self.path = study, path
        self._edits: list[Callable[[], None]] = []
        self.reload()

    def on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def reload(self) -> None:
        """Reads the file again, and lays the unsaved edits over it. One for an arm that has gone is dropped."""
        #: The file as it was read.
        self.read = self.on_disk()
        self._before = "" if self.read is None else read_toml(self.path).text
        self._document = tomlkit.parse(
            starting_text(self.path.stem, {"questions": {}}) if self.read is None else self._before
        )
        edits, self._edits = self._edits, []
        for edit in edits:
            with suppress(InputError):
                self._apply(edit)

    def discard(self) -> None:
        self._edits = []
        self.reload()

    @property
    def text(self) -> str:
        return self._document.as_string()

    @property
    def changed(self) -> bool:
        return self.read is None or self.has_edits

    @property
    def has_edits(self) -> bool:
        return bool(self._edits) and self.text != self._before

    @property
    def values(self) -> dict[str, Any]:
        return self._document.unwrap()

    @property
    def arms(self) -> dict[str, dict[str, Any]]:
        arms = self.values.get("arms")
        return {str(arm.get("name")): arm for arm in arms if isinstance(arm, dict)} if isinstance(arms, list) else {}

    def lines(self) -> list[Line]:
        """The whole text, with what saving would add and take away."""
        old, new = (self._before or self.text).splitlines(), self.text.splitlines()
        lines = []
        for kind, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            lines += [] if kind == "equal" else [Line("−", None, text) for text in old[start:stop]]
            lines += [Line("" if kind == "equal" else "+", row + 1, new[row]) for row in range(first, last)]
        return lines

    def draft(self) -> Draft:
        """The edited text as a protocol. Raises `InputError` with the row of its first mistake."""
        return Draft(parse_toml(self.path, self.text))

    def set(self, key: Sequence[str], value: Any, arm: str | None = None) -> None:
        """`None` takes a key out, and with it a table that is then empty, or judgments that then name nothing."""
        if (
            tuple(key) == ("judgments", "path")
            and value is None
            and not stated_at(self.values, ("judgments", "version"))
        ):
            key = key[:1]
        self._apply(lambda: _set(self._document if arm is None else self._arm(arm), key, value, within=bool(arm)))

    def set_kind(self, name: str, key: tuple[str, ...], kind: str | None) -> None:
        """The kind of an arm, or of its cut. The settings that the new kind lacks go."""

        def edit() -> None:
            before = arm_settings(self.arms.get(name, {}))
            _set(self._arm(name), key if kind else key[:1], kind, within=True)
            kept = {setting.key for setting in arm_settings(self.arms[name])}
            lost = [each.key for each in before if each.key not in kept] + [("version",)] * (key == ("kind",))
            for each in lost:
                if stated_at(self.arms[name], each) is not None:
                    _set(self._arm(name), each, None, within=True)

        self._apply(edit)

    def add_arm(self, parent: str | None) -> str:
        """An arm of its parent's kind, which so starts with its parent's settings. Returns its name."""
        name = next(name for number in range(1, len(self.arms) + 2) if (name := f"arm-{number}") not in self.arms)
        kind = self.arms[parent].get("kind") if parent else None
        stated = {"name": name, "kind": kind or "length-aware"} | ({"builds_on": parent} if parent else {})

        def edit() -> None:
            arms, table = self._document.setdefault("arms", tomlkit.aot()), tomlkit.table()
            table.update(stated)
            arms.append(table.add(tomlkit.nl()) if isinstance(arms, tomlkit.items.AoT) else inline(stated))

        self._apply(edit)
        return name

    def rename_arm(self, old: str, new: str) -> None:
        if not new or new.casefold() in (name.casefold() for name in self.arms if name != old):
            raise InputError(f'An arm needs a name of its own, so "{old}" keeps its name.')

        def edit() -> None:
            self._arm(old)["name"] = new
            for table, key in self._naming(old):
                named = table[key]
                table[key] = new if isinstance(named, str) else [new if each == old else each for each in named]

        self._apply(edit)

    def remove_arm(self, name: str) -> None:
        """The arms that built on it then build on its parent."""

        def edit() -> None:
            parent = self._arm(name).get("builds_on")
            for table, key in self._naming(name):
                if key == "builds_on":
                    _set(table, [key], parent and str(parent), within=True)
            arms: Any = self._document["arms"]
            del arms[[str(arm.get("name")) for arm in arms].index(name)]

        self._apply(edit)

    def save(self) -> None:
        """Refuses a protocol that could not be frozen, and a file that has changed since it was read."""
        self.draft().try_out()
        with self.study.store.lock():
            if self.on_disk() != self.read:
                raise InputError(f"{at(self.path)} has changed since it was read, so nothing was saved.")
            if self.changed:
                line_end = "\r\n" if b"\r\n" in (self.read or b"") else "\n"
                write_atomically(self.path, self.text.replace("\n", line_end).encode())
        self.discard()

    def _apply(self, edit: Callable[[], None]) -> None:
        text = self.text
        try:
            edit()
            self._document = tomlkit.parse(self.text)
        except (TOMLKitError, TypeError, AttributeError):
            self._document = tomlkit.parse(text)
            raise InputError(
                f"{at(self.path)}: the form cannot change this part as it is written. Edit the file."
            ) from None
        self._edits.append(edit)

    def _arm(self, name: str) -> Any:
        for arm in self._document.get("arms", ()):
            if str(arm.get("name")) == name:
                return arm
        raise InputError(f'{at(self.path)} has no arm "{name}".')

    def _naming(self, name: str) -> list[tuple[Any, str]]:
        places = [(arm, key) for arm in self._document.get("arms", ()) for key in _NAMING_ARMS]
        places.append((self._document.get("sweep", {}), "arm"))
        return [
            (table, key)
            for table, key in places
            if (named := table.get(key)) == name or (isinstance(named, list) and name in named)
        ]


def _set(table: Any, key: Sequence[str], value: Any, *, within: bool) -> None:
    """Sets a nested key. With `within`, as inside an arm, any new table is written as an inline table."""
    name, *rest = key
    if rest:
        if isinstance(table.get(name), str):
            table[name] = inline({"kind": str(table[name])})
        if name not in table and value is not None:
            table[name] = tomlkit.inline_table() if within else tomlkit.table()
        if name in table:
            keys = set(table[name])
            _set(table[name], rest, value, within=True)
            if not table[name]:
                del table[name]
            elif isinstance(table[name], tomlkit.items.InlineTable) and set(table[name]) != keys:
                # tomlkit would leave the spaces uneven.
                table[name] = inline(table[name].unwrap())
    elif value is not None:
        table[name] = inline(value)
    elif name in table:
        del table[name]


def starting_text(name: str, stated: Mapping[str, Any]) -> str:
    """A protocol with the sample's budget, arms and decision."""
    own = {"name": name, "hypothesis": "", "measures": ["nDCG@10", "R@16"], "corpus": {"sources": []}, **stated}
    _, budget, rest = (SAMPLE / "sample.toml").read_text("utf-8").partition("\n[budget]")
    return _OPENING + tomlkit.dumps(own) + budget + rest


def protocol_path(study: Study, protocol: Path | str) -> Path:
    """Where a protocol of that name belongs."""
    try:
        return study.protocols / f"{folder_name(Path(protocol).name.removesuffix('.toml'))}.toml"
    except ValueError as error:
        raise InputError(f'"{protocol}" cannot be the name of a protocol: {error}.') from None


def as_stated(study: Study, folder: Path, typed: str) -> str:
    """A path from the study's folder as a protocol in `folder` states it: relative, so that the study can move."""
    path = Path(os.path.normpath(study.root / expanded(typed)))
    # A data set's name is no path, and a path may be copied from the protocol itself.
    if typed.startswith(datasets.PREFIX) or (not path.exists() and (folder / typed).exists()):
        return typed
    return Path(os.path.relpath(path, folder) if path.is_relative_to(study.root) else path).as_posix()


def as_typed(study: Study, folder: Path, stated: str) -> str:
    path = Path(os.path.normpath(folder / expanded(stated)))
    inside = path.is_relative_to(study.root) and not stated.startswith(datasets.PREFIX)
    return path.relative_to(study.root).as_posix() if inside else stated
