"""A pass of the emitter over 10,000 comments, as a whole process: `python benchmarks/debates.py`."""

import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from workbench.protocol.freeze import freeze
from workbench.runs.execute import run
from workbench.store.debates import LABELS, Comment
from workbench.store.records import now
from workbench.store.snapshot import Snapshot
from workbench.study.scaffold import init

COMMENTS = 10_000
REPEATS = 3
TARGET_SECONDS = 2.0
PROSE = "The ranking for this question puts a rule about another scheme above the paragraph that answers it. " * 3


def write_study(folder: Path, *, worst: bool) -> None:
    """Comments over four weeks, evenly labelled: half are replies, half cite. At worst, every one opens a debate."""
    protocol = init(folder).protocol
    freeze(protocol)
    sealed = run(protocol, notebook=False)
    unit_ids = Snapshot(sealed.store, sealed.record.protocol.corpus.snapshot).unit_ids
    seeded = random.Random(0)
    written: list[str] = []
    for number in range(COMMENTS):
        citation = seeded.choice([f"PMID:{number}", f"doi:10.1000/{number}", seeded.choice(unit_ids)])
        comment = Comment(
            host=sealed.seal_digest,
            host_type="analysis",
            author=f"Author {seeded.randrange(50)}",
            text=PROSE + (f"See {citation}." if worst or seeded.random() < 0.5 else ""),
            label="refutation" if worst else seeded.choice(LABELS),
            suggested_label=None,
            reply_to=seeded.choice(written) if written and not worst and seeded.random() < 0.5 else None,
            created_at=now() - timedelta(days=0 if worst else 28 * (1 - number / COMMENTS)),
        )
        written.append(sealed.store.append(comment))


def timed_pass(study: Path) -> tuple[float, int, int]:
    command = [sys.executable, "-m", "workbench", "debates", "emit", "--json", "--study", str(study)]
    start = time.perf_counter()
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    seconds, result = time.perf_counter() - start, json.loads(printed)
    return seconds, result["candidates"], result["emitted"]


def main() -> None:
    print("| Pass over 10,000 comments | Candidates | Emitted | Median seconds | Target |\n|---|---|---|---|---|")
    for worst, name in ((False, "Mixed discussion"), (True, "Every comment opens a debate")):
        with tempfile.TemporaryDirectory() as scratch:
            write_study(original := Path(scratch, "study"), worst=worst)
            copies = [shutil.copytree(original, Path(scratch, str(repeat))) for repeat in range(REPEATS)]
            for which in ("first", "next"):
                seconds, candidates, emitted = zip(*map(timed_pass, copies), strict=True)
                figures = f"{candidates[0]:,} | {emitted[0]:,} | {statistics.median(seconds):.2f}"
                print(f"| {name}, {which} pass | {figures} | under {TARGET_SECONDS:g} |")


if __name__ == "__main__":
    main()
