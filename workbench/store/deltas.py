"""An object kept as its difference from an earlier one, so that a small edit adds little to the store.

A delta is the digest of its base, a line feed, and a Zstandard frame that was compressed with the base as its prefix.
"""

import re

#: An object below one block of a disk gains nothing. Above the upper bound, the two would not fit Zstandard's window.
SMALLEST, LARGEST = 4096, 2**30 - 1
#: Reading an object applies every delta down to a whole one. After this many, the next starts from the whole one.
LONGEST_CHAIN = 8
_HEADER = re.compile(rb"(sha256:[0-9a-f]{64})\n")


def delta_of(data: bytes, base: bytes, base_digest: str) -> bytes | None:
    """The object as a delta against an earlier one, or `None` where that would not halve its size."""
    from pyzstd import CParameter, ZstdDict, compress

    if not all(SMALLEST <= len(each) <= LARGEST for each in (data, base)):
        return None
    reach: dict[int, int] = {
        CParameter.windowLog: (len(base) + len(data)).bit_length(),
        CParameter.enableLongDistanceMatching: 1,
    }
    delta = f"{base_digest}\n".encode() + compress(data, reach, ZstdDict(base, is_raw=True).as_prefix)
    return delta if 2 * len(delta) < len(data) else None


def base_of(delta: bytes) -> str | None:
    """The digest of the object that it is applied to; `None` if it is damaged."""
    header = _HEADER.match(delta)
    return header[1].decode() if header else None


def applied(delta: bytes, base: bytes) -> bytes:
    """The object. A damaged delta gives other bytes, which the caller's check of the digest finds."""
    from pyzstd import DParameter, ZstdDecompressor, ZstdDict, ZstdError

    try:
        decoder = ZstdDecompressor(ZstdDict(base, is_raw=True).as_prefix, {DParameter.windowLogMax: 31})
        return decoder.decompress(delta.partition(b"\n")[2], LARGEST)
    except (ZstdError, ValueError):
        return b""
