"""Embedding many texts, each only once: the cache is keyed by the model's digests and the text."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.cluster import MapFunction
from workbench.errors import WorkbenchError
from workbench.progress import track
from workbench.ranking.encoder import MAX_TOKENS, SCALE, VECTOR, Encoder
from workbench.store.digests import digest_value, hex_of

#: A few seconds of work: the most that an interruption loses, and one task for a cluster.
BATCH_TEXTS = 64


def embed(encoder: Encoder, texts: Sequence[str], cache: Path, map_function: MapFunction = map) -> NDArray[np.int16]:
    """A row for each of at least one text. `map_function(encoder, batches)` must give its results in order."""
    model = digest_value({**encoder.digests, "pooling": encoder.pooling, "scale": SCALE, "tokens": MAX_TOKENS})
    path = cache / "vectors" / f"{hex_of(model)}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            query = "SELECT vector FROM vectors WHERE text = ?"
            known = {text: row[0] for text, key in keys.items() if (row := database.execute(query, [key]).fetchone())}
            missing = [text for text in keys if text not in known]
            batches = [missing[start : start + BATCH_TEXTS] for start in range(0, len(missing), BATCH_TEXTS)]
            done = track(map_function(encoder, batches), f"Embedding batches of {BATCH_TEXTS} texts", len(batches))
            for batch, vectors in zip(batches, done, strict=True):
                known.update(zip(batch, (vector.tobytes() for vector in vectors), strict=True))
                with database:
                    rows = [(keys[text], known[text]) for text in batch]
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
    except sqlite3.Error as error:
        raise WorkbenchError(f"The cache {path} cannot be used ({error}). It may be deleted at any time.") from error
    return np.frombuffer(b"".join([known[text] for text in texts]), VECTOR).reshape(len(texts), -1)
