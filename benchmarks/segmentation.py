"""Reading and cutting the ten dwp documents, and 10 and 50 times that text: `python benchmarks/segmentation.py`."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from corpora import DATA
from processes import measure

from workbench.corpus.build import build_snapshot, source_files
from workbench.store.store import PendingStore

SOURCES = DATA / "dwp/sources"
REPEATS = 5


def build(folder: Path) -> float:
    """Seconds from files to a snapshot, without the interpreter's start."""
    start = time.perf_counter()
    build_snapshot(PendingStore(), source_files([folder]))
    return time.perf_counter() - start


def write_copies(folder: Path, copies: int, *, joined: bool) -> None:
    """Each document many times over: as documents of their own, or as further pages of one."""
    for path in SOURCES.iterdir():
        texts = [page["text"] for page in json.loads(path.read_bytes())["pages"]]
        for copy in range(1 if joined else copies):
            pages = [{"page": page, "text": text} for page, text in enumerate(texts * (copies if joined else 1), 1)]
            (folder / f"{path.stem}-{copy}.json").write_text(json.dumps({"pages": pages}), encoding="utf-8")


def main() -> None:
    once = statistics.median(build(SOURCES) for _ in range(REPEATS))
    print("| Text | Seconds | Seconds a copy | Peak MB | Target |\n|---|---|---|---|---|")
    print(f"| The ten dwp documents | {once:.2f} | {once:.2f} | | under 1 s |")
    for copies, joined in ((10, False), (50, False), (50, True)):
        with tempfile.TemporaryDirectory() as folder:
            write_copies(Path(folder), copies, joined=joined)
            seconds, peak = measure([sys.executable, __file__, folder])
        name = f"{copies} times, in {10 if joined else 10 * copies} documents (whole process)"
        print(f"| {name} | {seconds:.1f} | {seconds / copies:.2f} | {peak:.0f} | linear, within 1 GB |")


if __name__ == "__main__":
    if sys.argv[1:]:
        build(Path(sys.argv[1]))
    else:
        main()
