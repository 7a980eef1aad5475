"""From the way that a person names a protocol to its frozen version."""

import re
from pathlib import Path
from shlex import quote
from typing import TypeAlias

from workbench.errors import CheckError, InputError, at, did_you_mean
from workbench.protocol.draft import Draft
from workbench.protocol.drift import changes
from workbench.store.digests import digest_file, hex_of
from workbench.store.protocols import FrozenProtocol, describe, heads_of, versions_of
from workbench.store.study import Study, StudyLike, open_study, study_holding, study_of_protocol

#: A protocol file; a frozen protocol's copy, its digest, or 8 or more of its first digits; its name; or `None` for the
#: study's only protocol file.
ProtocolLike: TypeAlias = Path | str | None


def find_frozen(protocol: ProtocolLike, study: StudyLike = None) -> tuple[Study, str]:
    """The study and the digest. Refuses a file that is not frozen, or that has drifted, and names the change."""
    if protocol is not None and Path(protocol).suffix == ".json" and Path(protocol).is_file():
        protocol, study = Path(protocol).stem, study or study_holding(Path(protocol))
    if isinstance(protocol, str) and not _is_file(protocol):
        home = open_study(study)
        digest = _by_digest(home, protocol)
        if digest or not (home.protocols / f"{protocol}.toml").is_file():
            return home, digest or _by_name(home, protocol)
    home, draft = find_draft(protocol, study)
    versions = versions_of(home.store, draft.name)
    if not versions:
        named = quote(str(protocol) if isinstance(protocol, str | Path) else draft.file.path.stem)
        raise InputError(
            f"{at(draft.file.path)} is not frozen. Run `workbench freeze {named}` first, "
            "or explore it with `ask --draft`."
        )
    digest = only_head(versions)
    if drift := changes(draft, versions[digest]):
        raise InputError(
            f"{at(draft.file.path)} has drifted from {describe(digest, versions[digest])}:\n{listed(drift)}\n"
            f"Undo that, or freeze it with --reason, or run the frozen version by its digest."
        )
    copy = home.frozen_copy(draft.name, digest)
    if copy.is_file() and digest_file(copy) != digest:
        raise CheckError(f"{copy.relative_to(home.root).as_posix()} has been changed. Restore it, or delete it.")
    return home, digest


def find_draft(protocol: ProtocolLike, study: StudyLike = None) -> tuple[Study, Draft]:
    """The study and the file as it is now. A bare name, or a path that is not found here, is sought in the study."""
    if protocol is None:
        home = open_study(study)
        files = home.protocol_files()
        if len(files) != 1:
            raise InputError(f"Name a protocol: this study has {', '.join(file.name for file in files) or 'none'}.")
        return home, Draft(files[0])
    path = Path(protocol)
    if (path / "protocols").is_dir():
        return find_draft(None, path)
    if not path.is_file() and (study is not None or not _is_file(str(protocol))):
        home = open_study(study)
        places = (home.root / path, home.protocols / path, home.protocols / f"{path}.toml")
        path = next((place for place in places if place.is_file()), path)
    draft = Draft(path)
    return (study_of_protocol(path) if study is None else open_study(study)), draft


def only_head(versions: dict[str, FrozenProtocol]) -> str:
    heads = heads_of(versions)
    if len(heads) > 1:
        raise InputError(
            f"The protocol has forked: {' and '.join(describe(head, versions[head]) for head in heads)}. "
            "Edit its file to say what you want, and freeze that with --reason: the new version follows them all."
        )
    return heads[0]


def listed(lines: list[str]) -> str:
    return "\n".join(f"  {line}" for line in lines)


def _is_file(protocol: str) -> bool:
    return protocol.endswith(".toml") or "/" in protocol or Path(protocol).is_file()


def _by_digest(study: Study, text: str) -> str | None:
    if not re.fullmatch(r"[0-9a-f]{8,64}", hex_of(text)):
        return None
    found = [digest for digest in study.store.digests(FrozenProtocol) if hex_of(digest).startswith(hex_of(text))]
    if len(found) > 1:
        raise InputError(f'"{text}" begins the digests of {len(found)} protocols. Give more of it.')
    return found[0] if found else None


def _by_name(study: Study, name: str) -> str:
    versions = versions_of(study.store, name)
    if not versions:
        known = {frozen.name for frozen in study.store.records(FrozenProtocol).values()}
        raise InputError(
            f'"{name}" is no protocol file, and no frozen protocol of this study.{did_you_mean(name, known)}'
        )
    return only_head(versions)
