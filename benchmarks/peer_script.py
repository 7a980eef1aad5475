"""The script that a run replaces: two BM25 settings on a BEIR folder, three measures, and permutation tests.

`python benchmarks/peer_script.py FOLDER`. It tokenises once for both settings, and ranks no deeper than it measures.
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path

import bm25s
import numpy as np
import pytrec_eval
import Stemmer
from scipy.stats import permutation_test

SETTINGS = {"lucene": {"k1": 1.2, "b": 0.75}, "anserini": {"k1": 0.9, "b": 0.4}}
#: By the workbench's name for each.
MEASURES = {"nDCG@10": "ndcg_cut_10", "R@16": "recall_16", "AP@10": "map_cut_10"}
DEPTH = 16
PERMUTATIONS = 9999


def read_texts(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8") as lines:
        return {row["_id"]: row["text"] for row in map(json.loads, lines)}


def main(folder: Path) -> None:
    corpus, queries = read_texts(folder / "corpus.jsonl"), read_texts(folder / "queries.jsonl")
    qrels: dict[str, dict[str, int]] = defaultdict(dict)
    with (folder / "qrels/dev.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            qrels[row["query-id"]][row["corpus-id"]] = int(row["score"])

    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    passages, asked = (bm25s.tokenize(list(texts.values()), **options) for texts in (corpus, queries))
    evaluator, ids, measured = pytrec_eval.RelevanceEvaluator(qrels, set(MEASURES.values())), list(corpus), []
    for settings in SETTINGS.values():
        index = bm25s.BM25(**settings)
        index.index(passages, show_progress=False)
        hits, scores = index.retrieve(asked, k=DEPTH, show_progress=False)
        run = {
            query: {ids[hit]: score for hit, score in zip(own_hits, own_scores, strict=True)}
            for query, own_hits, own_scores in zip(queries, hits.tolist(), scores.tolist(), strict=True)
        }
        measured.append(evaluator.evaluate(run))

    for name, measure in MEASURES.items():
        first, second = (np.array([values[query][measure] for query in qrels]) for values in measured)
        # One sample of differences has its signs flipped, which is the quickest form of scipy's paired test.
        test = permutation_test(
            (second - first,), np.mean, permutation_type="samples", n_resamples=PERMUTATIONS, batch=1000, rng=0
        )
        print(f"{name}: {first.mean():.4f} to {second.mean():.4f}, p = {test.pvalue:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
