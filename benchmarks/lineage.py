"""Views of a lineage with 100,000 entries and 100 versions: `python benchmarks/lineage.py`."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from workbench.lineage import appending
from workbench.lineage.entries import Entries
from workbench.lineage.ledger import Ledger
from workbench.lineage.reasons import Grounds
from workbench.lineage.views import view
from workbench.protocol.replacement import close
from workbench.store.study import Study

ENTRIES = 100_000
VERSIONS = 100
CHANGED_BY_EACH = 100
REPEATS = 5
TARGET_SECONDS = 1.0


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def append_versions(study: Study) -> datetime:
    """Returns when the middle one was recorded."""
    states = dict(view("stage", as_recorded="now", study=study).entries.states)
    ids, grounds, recorded = list(states), Grounds.from_code("correction", "benchmark", "", {}), []
    for number in range(VERSIONS - 1):
        states |= dict.fromkeys(ids[number * CHANGED_BY_EACH : (number + 1) * CHANGED_BY_EACH], ("advanced",))
        listing = appending.Listing("stage.csv", "cohort", Entries(("outcome",), states))
        ledger = Ledger(study.store)
        lineage = ledger.find("stage")
        recorded.append(appending.replace(ledger, lineage, listing, [lineage.head()], grounds).recorded_at)
    return recorded[len(recorded) // 2]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study, table = Study(Path(folder)), Path(folder) / "stage.csv"
        table.write_text("occurrence_id,outcome\n" + "".join(f"c{number:06},rejected\n" for number in range(ENTRIES)))
        closing = seconds(lambda: close(table, cohort="stage", regime="rules-1", study=study), repeats=1)
        middle = append_versions(study)
        last = view("stage", corrected_as_of="now", study=study).version.manifest
        assert (last.version, last.outcomes["advanced"]) == (VERSIONS, (VERSIONS - 1) * CHANGED_BY_EACH)
        command = [sys.executable, "-m", "workbench", "manifest", "view", "stage", "--corrected-as-of", "now", "--json"]
        views: dict[str, Callable[[], object]] = {
            "Corrected-as-of now, exported": lambda: view("stage", corrected_as_of="now", study=study).to_json(),
            "As-recorded half-way, exported": lambda: view("stage", as_recorded=middle, study=study).to_json(),
            "`manifest view --json`, the whole process": lambda: subprocess.run(
                command, cwd=folder, check=True, capture_output=True
            ),
        }
        print(f"| {ENTRIES:,} entries, {VERSIONS} versions | Seconds | Target |\n|---|---|---|")
        for name, work in views.items():
            print(f"| {name} | {seconds(work):.2f} | under {TARGET_SECONDS:g} |")
        print(f"| Closing version 1 from CSV | {closing:.2f} | |")


if __name__ == "__main__":
    main()
