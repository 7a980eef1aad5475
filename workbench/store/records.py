"""The base of every stored schema."""

from datetime import UTC, datetime
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, ValidationError, model_serializer

from workbench.errors import CheckError
from workbench.store.digests import canonical

#: The newest format that this code reads, and the one that it writes.
FORMAT = 1


class Model(BaseModel):
    """An immutable value. An unknown key is an error; validators are built on first use, for a quick start."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @classmethod
    def from_stored(cls, value: object, name: str) -> Self:
        """Raises `CheckError`, with `name`, if the value is damaged or from a later release."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise _unreadable(name, error) from error


class Extended(Model):
    """A schema that has gained keys since its release. At their defaults they are not written, so old bytes stay."""

    added: ClassVar[tuple[str, ...]]

    @model_serializer(mode="wrap")
    def _without_unused(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unused = [name for name in self.added if getattr(self, name) == type(self).model_fields[name].default]
        return {name: value for name, value in dump(self).items() if name not in unused}


class Stored(Model):
    """A value that is a file of its own, and so states its format."""

    format: int = Field(default=FORMAT, ge=1, le=FORMAT, strict=True)

    def to_bytes(self) -> bytes:
        return canonical(self.model_dump(mode="json"))

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        """Raises `CheckError`, naming the file, if it is damaged or from a later release."""
        try:
            return cls.model_validate_json(data)
        except ValidationError as error:
            raise _unreadable(name, error) from error


class Record(Stored):
    """Something that happened in a study: one file under `store/records/<folder>/`, named by its digest.

    A record is never changed or removed. One that follows others names their digests, and state is derived.
    Its digest is that of its file: keep the one that the store gives, as a later schema may write other bytes.
    """

    folder: ClassVar[str]


def now() -> datetime:
    return datetime.now(UTC)


def _unreadable(name: str, error: ValidationError) -> CheckError:
    upgrade = "Upgrade Evidence Workbench to read it."
    for fault in error.errors():
        if fault["loc"] == ("format",) and fault["type"] == "less_than_equal":
            return CheckError(f"{name} has format {fault['input']}, and this release reads up to {FORMAT}. {upgrade}")
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    # Within a format, a later release may add keys and choices.
    if first["type"] in ("extra_forbidden", "literal_error"):
        return CheckError(f'{name} has a "{key}" that this release does not know. {upgrade}')
    return CheckError(f"{name} is damaged: {key or 'the whole'}: {first['msg']}.")
