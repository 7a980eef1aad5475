"""Measures, tests and the brief of an obliqa run, in one process: `python benchmarks/analysis.py`."""

import statistics
import tempfile
import time
from pathlib import Path

from corpora import OBLIQA

import workbench
from workbench.protocol.opened import OpenProtocol
from workbench.report.brief import render_brief
from workbench.report.findings import Findings
from workbench.report.privacy import MAX_BRIEF_BYTES

REPEATS = 5
PROTOCOL = f"""
name = "obliqa"
hypothesis = "Stemming finds more."
measures = ["nDCG@10", "R@10", "AP@10"]
corpus.sources = ['{OBLIQA / "corpus.jsonl"}']
questions.path = '{OBLIQA / "queries.jsonl"}'
judgments = {{ path = '{OBLIQA / "qrels/dev.tsv"}', labelled_by = "model" }}
arms = [
  {{ name = "plain", kind = "length-aware" }},
  {{ name = "stemmed", kind = "length-aware", builds_on = "plain", analyzer = "english" }},
]
"""


def processor_seconds(work) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "protocols", "obliqa.toml")
        path.parent.mkdir()
        path.write_text(PROTOCOL, encoding="utf-8")
        workbench.freeze(path)
        run = workbench.run(path, notebook=False)
        opened = OpenProtocol(run.store, run.record.protocol_digest)
        analysing = processor_seconds(lambda: opened.analyse(run.rankings, run.packages, held_out=False))
        writing = processor_seconds(lambda: render_brief(Findings(run, opened, run.record.analysis, run.measures)))
        size = len(run.read("brief.html"))
    print("| obliqa, two arms | Measured | Target |\n|---|---|---|")
    print(f"| Three measures with tests and intervals, processor time | {analysing:.2f} s | |")
    print(f"| Writing the brief, processor time | {writing:.2f} s | |")
    print(f"| The brief | {size:,} bytes | Under {MAX_BRIEF_BYTES:,} |")


if __name__ == "__main__":
    main()
