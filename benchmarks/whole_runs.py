"""Commands as whole processes, against their targets: `python benchmarks/whole_runs.py [ROW ...]`.

Each repeat freezes into an empty store. Times are medians, and memory is the peak of the largest process.
"""

import argparse
import compileall
import csv
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from corpora import DATA, OBLIQA, write_recombined
from processes import Cost, interleaved, measure

import workbench

WORKBENCH = Path(sys.executable).with_name("workbench")
PEER = Path(__file__).with_name("peer_script.py")
DWP = DATA / "dwp"
QUESTIONS = 40
#: The same work as the peer script's.
TWO_ARMS = """
name = "two-arms"
measures = ["nDCG@10", "R@16", "AP@10"]
corpus.sources = [{corpus}]
questions.path = {queries}
judgments = {{ path = {qrels}, labelled_by = "model" }}
arms = [
    {{ name = "lucene", kind = "length-aware", analyzer = "english", k1 = 1.2, b = 0.75 }},
    {{ name = "anserini", kind = "length-aware", builds_on = "lucene", k1 = 0.9, b = 0.4 }},
]
"""


class Row(NamedTuple):
    work: str
    cost: Cost
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        verdict = self.target and f"{self.target}: {'met' if self.met else 'missed'}"
        return f"| {self.work} | {self.cost.seconds:.2f} | {self.cost.peak_mb:,.0f} | {verdict} |"


def against_peer(scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    protocol = _two_arms(scratch, OBLIQA)
    turns = [(measure([sys.executable, PEER, OBLIQA]), _freeze_and_run(protocol)) for _ in range(options.repeats)]
    peer, ours = map(_typical, zip(*turns, strict=True))
    share = ours.seconds / peer.seconds
    yield Row("obliqa: the script on bm25s, pytrec_eval and scipy", peer)
    yield Row(f"obliqa: `freeze` and `run`, {share:.2f} of the script's time", ours, "At most 0.5", share <= 0.5)


def at_scale(scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    counts = options.passages // 10, options.passages
    protocols = [_two_arms(scratch / str(n), write_recombined(scratch / str(n) / "data", n)) for n in counts]
    turns = [[_freeze_and_run(protocol) for protocol in protocols] for _ in range(options.repeats)]
    small, large = map(_typical, zip(*turns, strict=True))
    growth = large.seconds / small.seconds
    yield Row(f"{counts[0]:,} passages: `freeze` and `run`", small)
    work = f"{counts[1]:,} passages: `freeze` and `run`, {growth:.1f} times as long"
    yield Row(work, large, "Within 4 GB and 12 times", large.peak_mb <= 4000 and growth <= 12)


def original_study(scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    """The example's lexical ladder, over as many copies of its documents as give the units that were asked for."""
    data = _example(scratch) / "data"
    once = _count_units(data / "sources")
    copies = range(1, -(-options.units // once))
    for source in list((data / "sources").iterdir()):
        document = json.loads(source.read_bytes())
        for copy in copies:
            name = f"{document['document_id']}-copy{copy}"
            source.with_stem(name).write_text(json.dumps(document | {"document_id": name}), encoding="utf-8")
    # A family for each copy, as for different manuals. Within one, the copies would be versions of each other.
    documents = _read_rows(data / "documents.csv")
    renamed = [
        row | {key: f"{row[key]}-copy{copy}" for key in ("document_id", "family")}
        for copy in copies
        for row in documents
    ]
    _write_rows(data / "documents.csv", documents + renamed)
    questions = _read_rows(data / "questions.csv")[:QUESTIONS]
    asked = {row["question_id"] for row in questions}
    _write_rows(data / "questions.csv", questions)
    _write_rows(data / "judgments.csv", [r for r in _read_rows(data / "judgments.csv") if r["question_id"] in asked])
    cost = _typical([_freeze_and_run(scratch / "protocols/dwp.toml") for _ in range(options.repeats)])
    work = f"{once * (len(copies) + 1):,} units from page text, {QUESTIONS} questions, every lexical arm"
    yield Row(f"{work}: `freeze` and `run`", cost, "Under 15 s", cost.seconds < 15)


def quick_commands(scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    measure([WORKBENCH, "init", scratch])
    _freeze_and_run(scratch / "protocols/sample.toml")
    commands = {"help": [WORKBENCH, "--help"], "verify": [WORKBENCH, "verify", _only_run(scratch)]}
    helped, verified = interleaved(commands, options.repeats).values()
    yield Row("`workbench --help`", helped, "Under 0.3 s", helped.seconds < 0.3)
    yield Row("`verify` of the sample run", verified, "Under 1 s", verified.seconds < 1)


def recomputed(scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Needs the `embedding` extra and its model, and some minutes to embed the units before anything is timed."""
    _freeze_and_run(_example(scratch) / "protocols/dwp-fusion.toml")
    cost = _typical([measure([WORKBENCH, "recompute", _only_run(scratch)]) for _ in range(options.repeats)])
    yield Row("`recompute` of the dwp ladder, up to fusion", cost, "Under 30 s", cost.seconds < 30)


def _freeze_and_run(protocol: Path) -> Cost:
    for written in ("store", "runs", "protocols/frozen"):
        shutil.rmtree(protocol.parent.parent / written, ignore_errors=True)
    frozen, ran = measure([WORKBENCH, "freeze", protocol]), measure([WORKBENCH, "run", protocol, "--no-notebook"])
    return Cost(frozen.seconds + ran.seconds, max(frozen.peak_mb, ran.peak_mb))


def _typical(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak_mb for cost in costs))


def _two_arms(study: Path, beir: Path) -> Path:
    files = {"corpus": "corpus.jsonl", "queries": "queries.jsonl", "qrels": "qrels/dev.tsv"}
    (study / "protocols").mkdir(parents=True)
    protocol = study / "protocols/two-arms.toml"
    protocol.write_text(TWO_ARMS.format_map({key: json.dumps(str(beir / name)) for key, name in files.items()}))
    return protocol


def _example(study: Path) -> Path:
    measure([WORKBENCH, "init", study, "--example", "dwp", "--from", DWP])
    return study


def _count_units(sources: Path) -> int:
    return len(json.loads(subprocess.check_output([WORKBENCH, "units", sources, "--json"])))


def _only_run(study: Path) -> Path:
    [run] = study.glob("runs/*/*")
    return run


def _read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _write_rows(path: Path, rows: Sequence[dict[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


ROWS = {
    "obliqa": against_peer,
    "scale": at_scale,
    "study": original_study,
    "commands": quick_commands,
    "recompute": recomputed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=f"Any of {', '.join(ROWS)}. Default: all.")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--passages", type=int, default=1_000_000, help="For scale, which also takes a tenth of it.")
    parser.add_argument("--units", type=int, default=50_000, help="For study.")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"There is no row {', '.join(sorted(unknown))}.")
    # As installing does, and has done for the peers.
    compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)
    print("| Work | Seconds | Peak MB | Target |\n|---|--:|--:|---|")
    for name in options.rows:
        with tempfile.TemporaryDirectory() as scratch:
            for row in ROWS[name](Path(scratch), options):
                print(row, flush=True)


if __name__ == "__main__":
    main()
