"""The base of every stored schema."""

from datetime import UTC, datetime
from typing import ClassVar, Self

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from workbench.errors import CheckError
from workbench.store.digests import canonical

#: The newest format that this code reads, and the one that it writes.
FORMAT = 1


class Model(BaseModel):
    """An immutable value. An unknown key is an error; validators are built on first use, for a quick start."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


class Stored(Model):
    """A value that is a file of its own, and so states its format."""

    format: int = FORMAT

    def to_bytes(self) -> bytes:
        return canonical(self.model_dump(mode="json"))

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        """Raises `CheckError`, naming the file, if it is damaged or from a later release."""
        try:
            value = orjson.loads(data)
            stated = value.get("format") if isinstance(value, dict) else None
            if isinstance(stated, int) and stated > FORMAT:
                raise CheckError(f"{name} has format {stated}, and this release reads up to {FORMAT}. Upgrade.")
            return cls.model_validate(value)
        except orjson.JSONDecodeError as error:
            raise CheckError(f"{name} is damaged: {error}.") from error
        except ValidationError as error:
            first = error.errors()[0]
            raise CheckError(f"{name} is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error


class Record(Stored):
    """Something that happened in a study: one file under `store/records/<folder>/`, named by its digest.

    A record is never changed or removed. One that follows others names their digests, and state is derived.
    Its digest is that of its file: keep the one that the store gives, as a later schema may write other bytes.
    """

    folder: ClassVar[str]


def now() -> datetime:
    return datetime.now(UTC)
