from datetime import UTC, datetime
from itertools import accumulate

import pytest

from workbench.store.snapshot import Document, write_snapshot
from workbench.store.views import Binding

DIGEST = "sha256:" + "0" * 64


@pytest.fixture
def snapshot_of():
    """Makes a snapshot with a page for each of some units, given as id to text."""

    def make(store, units):
        texts = [text.encode() for text in units.values()]
        ends = list(accumulate(map(len, texts)))
        same = {"label": "", "role": "rule", "heading": "Savings", "detected_heading": "Savings", "flags": []}
        same |= {"heading_status": "detected", "section_path": ["Capital", "Savings"]}
        return write_snapshot(
            store,
            documents=[Document("manual", "manual.txt", DIGEST, "The manual")],
            text=b"".join(texts),
            pages=[(0, row + 1, ends[row] - len(text), ends[row]) for row, text in enumerate(texts)],
            spans=[(row, row, 0, len(text)) for row, text in enumerate(texts)],
            columns={"unit_id": list(units)} | {name: [value] * len(units) for name, value in same.items()},
        )

    return make


@pytest.fixture
def a_binding():
    return Binding(
        lineage_id="lineage",
        cohort="questions",
        regime="first",
        version=1,
        digest=DIGEST,
        view="as-recorded",
        cutoff=datetime(2026, 1, 1, tzinfo=UTC),
        entry_count=1,
        entries=DIGEST,
    )
