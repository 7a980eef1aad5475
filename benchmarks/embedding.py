"""Embedding and reranking as whole jobs, beside sentence-transformers: `python benchmarks/embedding.py`.

It needs the `sentence-transformers` extra. Our job is `workbench freeze` in a new study, which also reads the corpus,
makes its cards, searches it for the reranker, and stores everything. The peer is handed the finished texts or pairs,
and gets them all in one call, so that it can sort them by length. Models are downloaded before anything is timed.
"""

import argparse
import resource
import statistics
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import orjson
import tomlkit
from corpora import OBLIQA, read_lines
from processes import measure

import workbench
from workbench.ranking.kinds.embedding import UNIT_WINDOW
from workbench.ranking.neural.files import find_model
from workbench.store.runs import find_run

BM25 = {"name": "bm25", "kind": "length-aware", "analyzer": "english"}
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
#: Our model and the peer's. Xenova's is the same weights as an ONNX graph.
EMBEDDERS = {
    "Xenova/all-MiniLM-L6-v2": "sentence-transformers/all-MiniLM-L6-v2",
    "intfloat/e5-small-v2": "intfloat/e5-small-v2",
}
TOP = 20
PEER = """
import json, sys, numpy, sentence_transformers as st
job, model, path = sys.argv[1:]
inputs = json.load(open(path, encoding="utf-8"))
result = st.CrossEncoder(model).predict(inputs) if job == "rerank" else st.SentenceTransformer(model).encode(inputs)
numpy.save(path + ".npy", result)
"""


def write_study(root: Path, arms: Sequence[dict[str, Any]], **tables: Iterable[dict[str, str]]) -> Path:
    (root / "protocols").mkdir(parents=True)
    for name, rows in tables.items():
        (root / f"{name}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    protocol = {"corpus": {"sources": ["../corpus.jsonl"]}, "questions": {"path": "../questions.jsonl"}, "arms": arms}
    (root / "protocols/job.toml").write_text(tomlkit.dumps({"name": "job", "depth": 100, **protocol}), "utf-8")
    return root / "protocols/job.toml"


def first_pairs(root: Path, corpus: list[dict[str, str]], questions: list[dict[str, str]]) -> list[list[str]]:
    """What the reranker will be given."""
    workbench.freeze(protocol := write_study(root, [BM25], corpus=corpus, questions=questions))
    rankings = find_run(workbench.run(protocol, notebook=False).folder, root).rankings
    texts, asked = ({row["_id"]: row["text"] for row in rows} for rows in (corpus, questions))
    return [[asked[each.question_id], texts[unit_id]] for each in rankings for unit_id in each.unit_ids[:TOP]]


def timed(command: Sequence[object]) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and peak megabytes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, peak = measure(command)
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, peak


def compare(job: str, peer: list[str], inputs: list[Any], repeats: int, arms: list[Any], **tables: Any) -> None:
    rounds = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "inputs.json")).write_bytes(orjson.dumps(inputs))
            ours = [sys.executable, "-m", "workbench", "freeze", write_study(Path(folder), arms, **tables)]
            rounds.append([*timed(ours), *timed([sys.executable, "-c", PEER, *peer, path])])
    clock, processor, peak, peer_clock, peer_processor, peer_peak = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"| {job} | {clock:.1f} | {peer_clock:.1f} | {clock / peer_clock:.2f} | {processor / peer_processor:.2f} "
        f"| {peak:,.0f} | {peer_peak:,.0f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=800)
    parser.add_argument("--questions", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    for name in {RERANKER, *EMBEDDERS, *EMBEDDERS.values()}:
        find_model(name, {})
    rows = [{"_id": row["_id"], "text": " ".join(row["text"].split())} for row in read_lines(OBLIQA / "corpus.jsonl")]
    questions = read_lines(OBLIQA / "queries.jsonl")[: options.questions]
    # Distinct, and no longer than a window, so that both sides embed the same texts.
    short = list({row["text"]: row for row in rows if 0 < len(row["text"]) <= UNIT_WINDOW}.values())[: options.passages]
    with tempfile.TemporaryDirectory() as folder:
        pairs = first_pairs(Path(folder), rows, questions)

    print("| Job | Ours, s | Peer, s | Ratio (target: at most 1) | Ratio of processor time | Ours, MB | Peer, MB |")
    print("|---" * 7 + "|")
    texts = [row["text"] for row in short + questions]
    for ours, theirs in EMBEDDERS.items():
        arms = [{"name": "near", "kind": "embedding", "model": ours}]
        job = f"Embed {len(texts):,} texts with {ours}"
        compare(job, ["embed", theirs], texts, options.repeats, arms, corpus=short, questions=questions)
    arms = [BM25, {"name": "reranked", "kind": "rerank", "model": RERANKER, "top": TOP}]
    job = f"Rerank {len(pairs):,} pairs with {RERANKER}"
    compare(job, ["rerank", RERANKER], pairs, options.repeats, arms, corpus=rows, questions=questions)


if __name__ == "__main__":
    main()
