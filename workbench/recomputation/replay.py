"""Reading and segmenting, which have no second implementation, done again with the product's own code."""

import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.corpus.build import build_corpus
from workbench.errors import InputError
from workbench.protocol.draft import SOURCES
from workbench.protocol.opened import OpenProtocol
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore


def cuts_the_same(opened: OpenProtocol) -> bool:
    """Whether today's readers and segmenter make the frozen snapshot of the stored source files."""
    settings: dict[str, Any] = opened.frozen.settings
    prefix = "corpus.numbering"
    by_document = {
        key.removeprefix(f"{prefix}."): value for key, value in settings.items() if key.startswith(f"{prefix}.")
    }
    with TemporaryDirectory() as scratch:
        files = []
        seen: Counter[str] = Counter()
        for source in (file for file in opened.frozen.inputs if file.key == SOURCES):
            # A name's folders may be part of its document's id. A name from a bundle must not lead out of the scratch.
            parts = [part for part in re.split(r"[/\\]", source.name) if part not in ("", ".", "..")]
            files.append(Path(scratch, str(seen[source.name]), *parts))
            seen[source.name] += 1
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            files[-1].write_bytes(opened.store.get(source.digest, source.name))
        try:
            words = Snapshot(opened.store, opened.frozen.corpus.snapshot).words
            snapshot = build_corpus(PendingStore(), files, settings.get(prefix, by_document), words).snapshot
        except InputError:
            return False
    return snapshot.digest == opened.frozen.corpus.snapshot
