"""Whether a snapshot's units are what they claim: each byte in exactly one, and each with its digest."""

import hashlib

from workbench.store.reviews import FirstDifference
from workbench.store.snapshot import Snapshot


def check_units(snapshot: Snapshot) -> FirstDifference | None:
    text, pages, ids = snapshot.text_bytes, snapshot.pages.tolist(), snapshot.unit_ids
    if len(set(ids)) != len(snapshot):
        return FirstDifference(explanation="Two units have one id.")
    spans = snapshot.span_table.tolist()
    reached = [0] * len(pages)
    for unit, page, start, end in sorted(spans, key=lambda span: span[1:]):
        if start != reached[page] or end < start:
            said = f"It starts at byte {start} of page {pages[page][1]}, where the unit before ends at {reached[page]}."
            return FirstDifference(unit_id=ids[unit], explanation=said)
        reached[page] = end
    for (document, number, first, last), covered in zip(pages, reached, strict=True):
        if covered != last - first:
            name = snapshot.documents[document].document_id
            return FirstDifference(
                explanation=f"Page {number} of {name} has {last - first} bytes, and its units {covered}."
            )
    digests = [hashlib.sha256() for _ in ids]
    for unit, page, start, end in spans:
        digests[unit].update(text[pages[page][2] + start : pages[page][2] + end])
    for unit, digest in enumerate(digests):
        if snapshot.unit_digest(unit) != f"sha256:{digest.hexdigest()}":
            return FirstDifference(unit_id=ids[unit], explanation="Its text does not have its digest.")
    return None
