"""Where an object's bytes lie in a store's folder: in a file of their own, or in a delta from another object."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from workbench.errors import CheckError
from workbench.store import deltas
from workbench.store.digests import digest_bytes, hex_of, short


def object_file(digest: str) -> str:
    """Where an object lies within `store/`."""
    return f"objects/{hex_of(digest)[:2]}/{hex_of(digest)}"


def deltas_of(root: Path, file: str) -> list[Path]:
    """Two clones may have made different deltas of one object, and a merge keeps both."""
    path = root / file
    return sorted(path.parent.glob(f"{path.name}.*.delta"))


def read_checked(root: Path, file: str, digest: str, name: str, waiting: Sequence[str] = ()) -> tuple[bytes, list[str]]:
    """An object's verified bytes, and the digests along its chain of deltas, from its own to a whole file's.

    `waiting` lists the objects that are being rebuilt from this one, so that a cycle of deltas ends.
    Raises `CheckError`, with `name` and the file that is at fault.
    """
    try:
        # pathlib and a buffer would triple the time that ten thousand small records take.
        with open(f"{root}/{file}", "rb", buffering=0) as stream:  # noqa: PTH123
            data = stream.readall()
    except FileNotFoundError:
        pass
    else:
        if digest_bytes(data) != digest:
            raise _fault(file, name, "has been changed")
        return data, [digest]
    fault, base_name = _fault(file, name, "is missing"), name if waiting else f"an earlier form of {name}"
    for path in deltas_of(root, file) if digest not in waiting else ():
        delta, own = path.read_bytes(), path.relative_to(root).as_posix()
        fault = _fault(own, name, "has been changed")
        if own != _delta_file(digest, delta) or not (base := deltas.base_of(delta)):
            continue
        try:
            earlier, chain = read_checked(root, object_file(base), base, base_name, [*waiting, digest])
        except CheckError as error:
            fault = error
            continue
        if digest_bytes(data := deltas.applied(delta, earlier)) == digest:
            return data, [digest, *chain]
    raise fault


def file_after(root: Path, digest: str, data: bytes, earlier: str) -> tuple[str, bytes] | None:
    """The file to write for an object that follows an earlier one. `None` where a sound delta already gives it."""

    def read(wanted: str) -> tuple[bytes, list[str]]:
        return read_checked(root, object_file(wanted), wanted, "an object")

    if not (root / object_file(digest)).exists():
        with suppress(CheckError):
            read(digest)
            return None
        with suppress(CheckError):
            base, chain = read(earlier)
            if len(chain) > deltas.LONGEST_CHAIN:
                base, chain = read(chain[-1])
            if delta := deltas.delta_of(data, base, chain[0]):
                return _delta_file(digest, delta), delta
    return object_file(digest), data


def _delta_file(digest: str, delta: bytes) -> str:
    return f"{object_file(digest)}.{short(digest_bytes(delta))}.delta"


def _fault(file: str, name: str, state: str) -> CheckError:
    return CheckError(f"store/{file} ({name}) {state}. Restore it from a copy.")
