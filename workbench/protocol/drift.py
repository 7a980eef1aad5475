"""What differs between a protocol file and its frozen version. Comments, paths and times do not count."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import orjson
from pydantic import JsonValue

from workbench.protocol.draft import Draft
from workbench.store.protocols import FrozenProtocol, InputFile


def changes(draft: Draft, frozen: FrozenProtocol, *, fetch: bool = False) -> list[str]:
    """One line for each change. A default that an upgrade moved is none, nor is writing out a default.

    Only with `fetch` is the content of a data set read again.
    """
    restated = {key for key in {*draft.stated, *frozen.stated} if draft.stated.get(key) != frozen.stated.get(key)}
    now, then = (
        {key: value for key, value in side.items() if key in restated} for side in (draft.settings, frozen.settings)
    )
    inputs = draft.inputs if fetch else draft.inputs_at_hand(frozen.inputs)
    return [*setting_changes(then, now), *input_changes(frozen.inputs, inputs)]


def setting_changes(old: Mapping[str, JsonValue], new: Mapping[str, JsonValue]) -> Iterator[str]:
    for key in {**old, **new}:
        if old.get(key) != new.get(key):
            yield f"{key}: {_spelt(old.get(key))} -> {_spelt(new.get(key))}"


def input_changes(old: Sequence[InputFile], new: Sequence[InputFile]) -> Iterator[str]:
    gone, come = _lacking(old, new), _lacking(new, old)
    for key, group in groupby(sorted(gone + come, key=lambda file: file.key), lambda file: file.key):
        for name in dict.fromkeys(file.name for file in group):
            was, now = (any((file.key, file.name) == (key, name) for file in side) for side in (gone, come))
            yield f"{name} ({key}) {'has changed' if was and now else 'was removed' if was else 'was added'}"


def derived_changes(old: FrozenProtocol, new: FrozenProtocol) -> list[str]:
    """What freezing made differently, whether from other inputs or with other code."""
    made = [
        {name.replace("_", " "): digest for name, digest in frozen.corpus}
        | {f"arm {arm.name}": (arm.version, arm.derived) for arm in frozen.arms}
        | {f"stage {name}": version for name, version in frozen.stages.items()}
        for frozen in (old, new)
    ]
    return [f"the {name} came out differently" for name, was in made[0].items() if made[1].get(name, was) != was]


def _lacking(files: Sequence[InputFile], others: Sequence[InputFile]) -> list[InputFile]:
    have = {(file.key, file.digest) for file in others}
    return [file for file in files if (file.key, file.digest) not in have]


def _spelt(value: JsonValue) -> str:
    return "(not set)" if value is None else orjson.dumps(value).decode()
