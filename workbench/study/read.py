"""One exact part of a unit that is too large for a package."""

from workbench.evidence.reads import BoundedRead, read_part
from workbench.protocol.lookup import ProtocolLike, find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.store.study import StudyLike


def read(protocol: ProtocolLike, unit_id: str, *, part: int = 1, study: StudyLike = None) -> BoundedRead:
    """A part of a verified unit, within the frozen budget. The parts, in order, are its whole text."""
    home, digest = find_frozen(protocol, study)
    opened = OpenProtocol(home.store, digest)
    return read_part(opened.snapshot, unit_id, part, opened.frozen.package_bytes)
