"""Embedding many texts, each only once."""

import hashlib
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workbench.cluster import MapFunction
from workbench.errors import WorkbenchError
from workbench.progress import track
from workbench.ranking.neural.model import SCALE, VECTOR, Encoder, Role
from workbench.store.digests import digest_value, hex_of

#: A few seconds of work: the most that an interruption loses, and one task for a cluster.
BATCH_TEXTS = 64


def embed(
    encoder: Encoder,
    role: Role,
    texts: Sequence[str],
    cache: Path,
    map_function: MapFunction = map,
    at_hand: Mapping[str, NDArray[np.int16]] | None = None,
) -> list[bytes]:
    """The bytes of each text's vector: from the cache, or else from `at_hand`, or else from the model."""
    path = cache / "vectors" / f"{hex_of(digest_value([encoder.identity, *role, SCALE]))}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = {text: hashlib.sha256(text.encode()).digest() for text in texts}
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB NOT NULL)")
            query = "SELECT vector FROM vectors WHERE text = ?"
            known = {text: row[0] for text, key in keys.items() if (row := database.execute(query, [key]).fetchone())}

            def keep(vectors: Mapping[str, NDArray[np.int16]]) -> None:
                new = {text: vector.astype(VECTOR).tobytes() for text, vector in vectors.items() if text not in known}
                known.update(new)
                with database:
                    rows = [(keys[text], vector) for text, vector in new.items()]
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

            keep(at_hand or {})
            # Texts of like length need little padding.
            missing = sorted((text for text in keys if text not in known), key=len)
            batches = [missing[start : start + BATCH_TEXTS] for start in range(0, len(missing), BATCH_TEXTS)]
            done = map_function(partial(encoder.vectors, role), batches) if batches else ()
            doing = f"Embedding batches of {BATCH_TEXTS} texts"
            for batch, vectors in zip(batches, track(done, doing, len(batches)), strict=True):
                keep(dict(zip(batch, vectors, strict=True)))
    except sqlite3.Error as error:
        raise WorkbenchError(f"The cache {path} cannot be used ({error}). It may be deleted at any time.") from error
    return [known[text] for text in texts]
