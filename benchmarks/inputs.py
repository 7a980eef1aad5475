"""Reading passages and finding their links, at two sizes, to show that both grow linearly.

Usage: python benchmarks/inputs.py [PASSAGES]
"""

import sys
import tempfile
import time
from pathlib import Path

import orjson
from corpora import DATA, OBLIQA, write_recombined

from workbench.corpus.build import build_snapshot, source_files
from workbench.corpus.links import write_links
from workbench.corpus.readers.registry import read_source
from workbench.store.catalogue import Catalogue
from workbench.store.links import Links
from workbench.store.store import PendingStore


def write_copies(path: Path, copies: int) -> Path:
    """obliqa so many times over, each copy as rulebooks of its own."""
    passages = [orjson.loads(line) for line in (OBLIQA / "corpus.jsonl").read_bytes().splitlines()]
    with path.open("wb") as file:
        for copy in range(copies):
            for passage in passages:
                metadata = passage["metadata"] | {"document_id": f"{copy}-{passage['metadata']['document_id']}"}
                file.write(orjson.dumps(passage | {"_id": f"{copy}-{passage['_id']}", "metadata": metadata}) + b"\n")
    return path


def row(name: str, source: Path) -> str:
    store, start = PendingStore(), time.perf_counter()
    snapshot = build_snapshot(store, source_files([source]))
    read = time.perf_counter()
    links = Links(store, write_links(store, snapshot, Catalogue()))
    return f"| {name} | {len(snapshot):,} | {read - start:.2f} | {time.perf_counter() - read:.2f} | {len(links):,} |"


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    print("| Corpus | Units | Snapshot, s | Links, s | Links |\n|---|--:|--:|--:|--:|")
    print(row("dwp", DATA / "dwp/sources"))
    print(row("obliqa", OBLIQA))
    with tempfile.TemporaryDirectory() as folder:
        print(row("obliqa, five times", write_copies(Path(folder) / "copies.jsonl", 5)))
        for size in (count // 10, count):
            print(row("Passages without numbers", write_recombined(Path(folder) / "beir", size)))
    print("\n| File | Pages | Reading, s |\n|---|--:|--:|")
    for path in sorted((DATA / "formats").iterdir()):
        start = time.perf_counter()
        print(f"| {path.name} | {len(read_source(path).pages)} | {time.perf_counter() - start:.2f} |")


if __name__ == "__main__":
    main()
