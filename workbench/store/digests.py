"""Digests, and the two ways in which JSON is written so that it has one."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import orjson
import rfc8785
from pydantic import StringConstraints

Digest = Annotated[str, StringConstraints(pattern=r"^sha256:[0-9a-f]{64}$")]


def digest_bytes(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def canonical(value: Any) -> bytes:
    """The RFC 8785 form, for small records: it is too slow for bulk data."""
    return rfc8785.dumps(value)


def digest_value(value: Any) -> str:
    return digest_bytes(canonical(value))


def bulk_json(value: Any) -> bytes:
    """Compact UTF-8 JSON with sorted keys. Without floats, equal values give equal bytes anywhere."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def hex_of(digest: str) -> str:
    return digest.removeprefix("sha256:")


def short(digest: str) -> str:
    """Enough of a digest for a person to tell it from the others."""
    return hex_of(digest)[:12]
