"""The references between records: finding a record that is damaged, or that names a file which the store lacks.

A manifest's version is named by the digest of what it says and not of its file, so `lineage` follows those.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from workbench.store.bundles import INDEX_FILE
from workbench.store.digests import digest_bytes, hex_of, short
from workbench.store.store import Store

#: By folder of `store/records/`, the keys whose digests name a file of the store. `a.b` is the key `b` nested in `a`.
REFERENCES: Mapping[str, Sequence[str]] = {
    "protocols": ("parents", "objects.digest"),
    "manifests": ("manifest.entries", "manifest.changes"),
    "seals": ("inputs.digest",),
    "reviews": ("run",),
    "sightings": ("questions",),
    "pools": ("request.run", "protocol", "snapshot"),
    "audits": ("pool", "enlarges"),
    "labels": ("pool", "replaces", "settles"),
    "undos": ("label",),
    "batches": ("pool", "labels", "parents"),
    "carries": ("protocol", "labels"),
    "boundary-reviews": ("replaces",),
    "card-reviews": ("replaces",),
    "calls": (),
    "trials": ("parents", "stated.run", "packages.digest"),
    "claim-grades": ("trial", "replaces"),
    "proposals": (),
    "comments": ("host", "reply_to"),
    "comment-labels": ("comment", "parents"),
    "debates": ("comment", "host"),
    "turns": ("comment", "parents", "model_call", "facts.analysis", "facts.reviews", "correction.reanalysis"),
    "emitter-passes": ("emitted",),
}
#: The records from which judgments are made, and those of discussion.
JUDGING = ("pools", "audits", "labels", "undos", "batches")
DISCUSSION = ("proposals", "comments", "comment-labels", "debates", "turns")
#: A bundle leaves out earlier protocols, and perhaps the source text. `verify` checks what it must hold.
_PARTIAL_IN_BUNDLES = ("protocols", "seals", "trials")


def store_faults(store: Store, folders: Iterable[str] = REFERENCES) -> list[str]:
    """A sentence for each record in these folders that is damaged, and for each missing file that they name."""
    unpacked_bundle = (store.root.parent / INDEX_FILE).is_file()
    faults, named = [], dict[str, str]()
    for folder in folders:
        keys = () if unpacked_bundle and folder in _PARTIAL_IN_BUNDLES else REFERENCES[folder]
        for path in sorted(store.root.glob(f"records/{folder}/{'[0-9a-f]' * 64}.json")):
            file, data = f"store/records/{folder}/{path.name}", path.read_bytes()
            if hex_of(digest_bytes(data)) != path.stem:
                faults.append(f"{file} (a record) has been changed. Restore it from a copy.")
                continue
            record = orjson.loads(data)
            for key in keys:
                for digest in _values(record, key.split(".")):
                    named.setdefault(digest, f'"{key}" in {file}')
    # List the files last. Writers store an object before the record that names it, so none looks missing.
    present = set(store.digests())
    return faults + [
        f"The store lacks {short(digest)}…, which is named under {place}. Restore it from a copy, or from git."
        for digest, place in named.items()
        if digest not in present
    ]


def _values(value: Any, keys: Sequence[str]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _values(item, keys)
    elif keys and isinstance(value, dict):
        yield from _values(value.get(keys[0]), keys[1:])
    elif not keys and isinstance(value, str):
        yield value
