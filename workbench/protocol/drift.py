"""What differs between a protocol file and its frozen version. Comments and times do not count.

Nor do paths, but for the names of sources: a document's id comes from its name, and its reader from its suffix.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from unicodedata import normalize

import orjson
from pydantic import JsonValue

from workbench.corpus.source import id_from_name
from workbench.protocol.draft import SOURCES, Draft
from workbench.store.protocols import FrozenProtocol, InputFile
from workbench.tables.files import uncompressed

#: The file types that the first release read from a folder of sources.
_FIRST_SUFFIXES = frozenset(
    ".json .txt .text .md .markdown .html .htm .xhtml .docx .pdf .jsonl .ndjson .csv .tsv .xlsx .xlsm .xls .ods".split()  # noqa: SIM905
)


def changes(draft: Draft, frozen: FrozenProtocol, *, fetch: bool = False) -> list[str]:
    """One line for each change. Neither a default changed by an upgrade nor a default now written out counts.

    Only with `fetch` is the content of a data set read again.
    """
    restated = {key for key in {*draft.stated, *frozen.stated} if draft.stated.get(key) != frozen.stated.get(key)}
    now, then = (
        {key: value for key, value in side.items() if key in restated} for side in (draft.settings, frozen.settings)
    )
    inputs = draft.inputs if fetch else draft.inputs_at_hand(frozen.inputs)
    settings = list(setting_changes(then, now))
    unread = [*_newly_readable(draft, frozen, inputs), *_read_by_newer_arms(draft, frozen, inputs)]
    if not settings and not any(input_changes(frozen.inputs, [file for file in inputs if file not in unread])):
        return []
    return [*settings, *input_changes(frozen.inputs, inputs)]


def same_units(draft: Draft, frozen: FrozenProtocol) -> bool:
    """Whether the sources, and all that says how to divide them, are as they were frozen."""
    unread = _newly_readable(draft, frozen, draft.unit_inputs)
    then, now = (
        [file for file in side if file.key in (SOURCES, "corpus.words") and file not in unread]
        for side in (frozen.inputs, draft.unit_inputs)
    )
    numbering = [
        {key: value for key, value in side.items() if key.startswith("corpus.numbering")}
        for side in (frozen.settings, draft.settings)
    ]
    return numbering[0] == numbering[1] and not any(input_changes(then, now))


def unread_notices(draft: Draft, frozen: FrozenProtocol) -> Iterator[str]:
    """For a protocol that has not changed: the files beside its sources that an upgrade has made readable."""
    if unread := _newly_readable(draft, frozen, draft.inputs):
        more = f" and {len(unread) - 3:,} more" if len(unread) > 3 else ""
        yield (
            f"This version leaves out {', '.join(file.name for file in unread[:3])}{more}, of a form that could not be "
            "read when it was frozen. `freeze --refresh` makes a version with all that can be read now."
        )


def setting_changes(old: Mapping[str, JsonValue], new: Mapping[str, JsonValue]) -> Iterator[str]:
    for key in {**old, **new}:
        if old.get(key) != new.get(key):
            yield f"{key}: {_spelt(old.get(key))} -> {_spelt(new.get(key))}"


def input_changes(old: Sequence[InputFile], new: Sequence[InputFile]) -> Iterator[str]:
    yield from _source_changes(*([file for file in side if file.key == SOURCES] for side in (old, new)))
    gone, come = _lacking(old, new), _lacking(new, old)
    for key, group in groupby(sorted(gone + come, key=lambda file: file.key), lambda file: file.key):
        for name in dict.fromkeys(file.name for file in group):
            was, now = (any((file.key, file.name) == (key, name) for file in side) for side in (gone, come))
            yield f"{name} ({key}) {'has changed' if was and now else 'was removed' if was else 'was added'}"


def derived_changes(old: FrozenProtocol, new: FrozenProtocol) -> list[str]:
    """What freezing made differently, whether from other inputs or with other code."""
    made = [
        {name.replace("_", " "): digest for name, digest in frozen.corpus}
        | {f"arm {arm.name}": arm.derived for arm in frozen.arms}
        | {"questions' columns": frozen.questions.columns}
        for frozen in (old, new)
    ]
    differing = [name for name, was in made[0].items() if made[1].get(name, was) != was]
    return [*(f"the {name} came out differently" for name in differing), *version_changes(old, new)]


def version_changes(old: FrozenProtocol, new: FrozenProtocol) -> Iterator[str]:
    """The stages and arms that took a newer version than before, though the file did not ask for it."""
    for name, version in new.stages.items():
        if (was := old.stages.get(name, version)) != version and f"stages.{name}" not in new.stated:
            yield f"the stage {name}: version {was} -> {version} ({name} = {was} under [stages] keeps the old one)"
    before = {(arm.name, arm.kind): arm.version for arm in old.arms}
    for arm in new.arms:
        was = before.get((arm.name, arm.kind), arm.version)
        if was != arm.version and f"arms.{arm.name}.version" not in new.stated:
            yield f"the arm {arm.name}: version {was} -> {arm.version} (version = {was} in the arm keeps the old one)"


def _source_changes(old: Sequence[InputFile], new: Sequence[InputFile]) -> Iterator[str]:
    before, after = (Counter((normalize("NFC", file.name), file.digest) for file in side) for side in (old, new))
    if _by_first_release(old):
        # The first release stored file names without folders. A folder changes a document's id only if
        # another file of the same name has been added since.
        gained = Counter(_stem(file) for file in new) - Counter(_stem(file) for file in old)
        after = Counter((file.name if _stem(file) in gained else Path(file.name).name, file.digest) for file in new)
    gone, come = dict((before - after).keys()), dict((after - before).keys())
    edited = gone.keys() & come.keys()
    for name, digest in gone.items():
        if name in edited:
            yield f"{name} ({SOURCES}) has changed"
        elif renamed := next((other for other in come if come[other] == digest and other not in edited), None):
            del come[renamed]
            yield f"{name} ({SOURCES}) was renamed {renamed}"
        else:
            yield f"{name} ({SOURCES}) was removed"
    yield from (f"{name} ({SOURCES}) was added" for name in come if name not in edited)
    # Documents are sorted by their ids, and passages stay in the order of their files.
    tables = {file.digest for file in new if file.read_as == "passages"}
    was, now = ([file.digest for file in side if file.digest in tables] for side in (old, new))
    if before == after and was != now:
        yield f"the tables of passages ({SOURCES}) are in another order"


def _stem(file: InputFile) -> str:
    return id_from_name(uncompressed(Path(file.name)))


def _by_first_release(inputs: Sequence[InputFile]) -> bool:
    return not any(file.read_as for file in inputs)


def _newly_readable(draft: Draft, frozen: FrozenProtocol, inputs: Sequence[InputFile]) -> list[InputFile]:
    """Files in a folder of sources that the release which froze the protocol would have passed over."""
    if not _by_first_release(frozen.inputs):
        return []
    return [
        file
        for file in inputs
        if file.key == SOURCES
        and Path(file.name).suffix.lower() not in _FIRST_SUFFIXES
        and not draft.names_source(file.name)
    ]


def _read_by_newer_arms(draft: Draft, frozen: FrozenProtocol, inputs: Sequence[InputFile]) -> list[InputFile]:
    """Files, such as a model's configuration, that the frozen version of an arm's kind did not read."""
    versions, keys = {arm.name: arm.version for arm in frozen.arms}, {file.key for file in frozen.inputs}
    newer = tuple(f"arms.{arm.name}." for arm in draft.arms if arm.version > versions.get(arm.name, arm.version))
    return [file for file in inputs if file.key.startswith(newer) and file.key not in keys]


def _lacking(files: Sequence[InputFile], others: Sequence[InputFile]) -> list[InputFile]:
    have = {(file.key, file.digest) for file in others}
    return [file for file in files if file.key != SOURCES and (file.key, file.digest) not in have]


def _spelt(value: JsonValue) -> str:
    return "(not set)" if value is None else orjson.dumps(value).decode()
