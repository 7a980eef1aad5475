"""The seal of a run or a trial: one digest over its files and all that it bound."""

import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import AwareDatetime, StringConstraints

from workbench.store.digests import Digest, hex_of
from workbench.store.records import Model, Record
from workbench.store.store import Bound, object_file, record_file

#: The seal's copy in the bag, a tag file beside `data/`.
SEAL_FILE = "seal.json"
#: No part begins with a dot, so that a seal from a stranger cannot lead outside its folder.
RelativePath = Annotated[str, StringConstraints(pattern=r"^[\w-][\w.-]*(/[\w-][\w.-]*)*$")]


class SealedInput(Model):
    #: Within `store/`.
    path: RelativePath
    digest: Digest
    name: str
    holds_source_text: bool


class Seal(Record):
    """Its digest is the seal."""

    folder = "seals"

    #: `run`, `analysis`, `audit`, `sweep` or `trial`.
    kind: str
    #: The protocol's.
    name: str
    started_at: AwareDatetime
    #: Each payload file by its path in the bag.
    files: dict[RelativePath, Digest]
    inputs: list[SealedInput]


def object_input(bound: Bound) -> SealedInput:
    path = object_file(bound.digest)
    return SealedInput(path=path, digest=bound.digest, name=bound.name, holds_source_text=bound.holds_source_text)


def record_input(kind: type[Record], digest: str, name: str) -> SealedInput:
    return SealedInput(path=record_file(kind, digest), digest=digest, name=name, holds_source_text=False)


def is_sealed_or_stored(path: Path) -> bool:
    """Whether the path lies in a sealed folder or in a study's store."""
    return any(
        (folder / SEAL_FILE).is_file() or (folder.name == "store" and (folder / "records").is_dir())
        for folder in path.resolve().parents
    )


def stamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y%m%dT%H%M%SZ}"


def sealed_id(digest: str, seal: Seal) -> str:
    """The name of the sealed folder: `20261225T101500Z-3fa9c1d2`."""
    return f"{stamp(seal.started_at)}-{hex_of(digest)[:8]}"


def uuid_of(digest: str) -> str:
    """The stable UUID of whatever has this digest: the same in every clone."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, digest))
