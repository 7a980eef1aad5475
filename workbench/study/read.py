"""One exact part of a unit that is too large for a package."""

from workbench.evidence.reads import BoundedRead, read_part
from workbench.protocol.lookup import ProtocolLike, find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.store.study import StudyLike


def read(protocol: ProtocolLike, unit_id: str, *, part: int = 1, study: StudyLike = None) -> BoundedRead:
    """A unit's verified text. A unit that exceeds the protocol's package budget comes in several parts.

    Args:
        protocol: A frozen protocol's file, name or digest. `None` is the study's only one.
        unit_id: The unit, as a package or `units` names it.
        part: Which part to read, from 1. The parts, in order, are the whole text.
        study: The study's folder. By default the one that holds the current folder.

    >>> found = workbench.read("sample", "ism-chapter-12:12002")
    >>> found.parts, "first Monday in October" in found.text
    (1, True)
    """
    home, digest = find_frozen(protocol, study)
    opened = OpenProtocol(home.store, digest)
    return read_part(opened.snapshot, unit_id, part, opened.frozen.package_bytes)
