"""Tokenise, index and search, against bm25s and tantivy: `python benchmarks/search.py [PASSAGES ...]`.

Each engine is a whole process. It reads the texts, indexes them with English stop words and stemming, and finds the top
100 for obliqa's 2,788 questions. The peers read a plain file of lines and the workbench a stored snapshot, whose
digests it checks. Each may use two cores.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import orjson
from corpora import read_lines, write_recombined
from processes import interleaved, measure

DEPTH = 100
#: The most that the workbench may take of each peer's time.
TARGETS = {"bm25s": 0.5, "tantivy": 0.8}


def prepare(folder: Path) -> None:
    from workbench.cards.structural import write_structural_cards
    from workbench.cards.vocabulary import write_vocabulary
    from workbench.corpus.build import build_snapshot
    from workbench.corpus.catalogue import read_catalogue
    from workbench.store.store import Store

    store = Store(folder / "store")
    snapshot = build_snapshot(store, [folder / "corpus.jsonl"])
    structural = write_structural_cards(store, snapshot, read_catalogue(None))
    digests = [snapshot.digest, structural, write_vocabulary(store, None, snapshot)]
    (folder / "digests.json").write_bytes(orjson.dumps(digests))
    with (folder / "texts.txt").open("wb") as file:
        file.writelines(b" ".join(text.splitlines()) + b"\n" for text in snapshot.search_texts())


def with_workbench(folder: Path) -> None:
    from workbench.cards.structural import StructuralCards
    from workbench.cards.vocabulary import Vocabulary
    from workbench.ranking.arms import resolve_arms
    from workbench.ranking.collection import Collection
    from workbench.ranking.rankers import Rankers
    from workbench.ranking.stopwords import read_stopwords
    from workbench.store.questions import Question
    from workbench.store.snapshot import Snapshot
    from workbench.store.store import Store

    store = Store(folder / "store")
    digest, structural, vocabulary = orjson.loads((folder / "digests.json").read_bytes())
    snapshot = Snapshot(store, digest)
    cards = StructuralCards(store, structural, snapshot)
    collection = Collection(store, snapshot, cards, None, Vocabulary(store, vocabulary), read_stopwords(None))
    arms = resolve_arms([{"name": "bm25", "kind": "length-aware", "analyzer": "english"}], str)
    Rankers(collection, arms).rank("bm25", [Question("", text) for text in _questions(folder)], DEPTH)


def with_bm25s(folder: Path) -> None:
    import bm25s
    import Stemmer

    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25(k1=1.2, b=0.75, backend="numpy")
    with (folder / "texts.txt").open(encoding="utf-8") as texts:
        index.index(bm25s.tokenize(list(texts), **options), show_progress=False)
    index.retrieve(bm25s.tokenize(_questions(folder), **options), k=DEPTH, n_threads=2, show_progress=False)


def with_tantivy(folder: Path) -> None:
    from concurrent.futures import ThreadPoolExecutor

    import tantivy

    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="english", index_option="freq").build()
    index = tantivy.Index(schema)
    analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (tantivy.Filter.lowercase(), tantivy.Filter.stopword("english"), tantivy.Filter.stemmer("english")):
        analyzer = analyzer.filter(step)
    index.register_tokenizer("english", analyzer.build())
    writer = index.writer(heap_size=512_000_000, num_threads=2)
    with (folder / "texts.txt").open(encoding="utf-8") as texts:
        for text in texts:
            writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    queries = [index.parse_query(" ".join(re.findall(r"\w+", text.lower())), ["text"]) for text in _questions(folder)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda query: searcher.search(query, DEPTH, count=False).hits, queries))


def _questions(folder: Path) -> list[str]:
    return [question["text"] for question in read_lines(folder / "queries.jsonl")]


STEPS = {"prepare": prepare, "workbench": with_workbench, "bm25s": with_bm25s, "tantivy": with_tantivy}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", nargs="*", type=int, default=[137_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        STEPS[arguments.step[0]](Path(arguments.step[1]))
        return
    print("| Passages | Engine | Seconds | Peak MB | The workbench's share of that time | Target |")
    print("|--:|---|--:|--:|--:|---|")
    for count in arguments.passages:
        with tempfile.TemporaryDirectory() as scratch:
            folder = write_recombined(Path(scratch), count)
            commands = {name: [sys.executable, __file__, "--step", name, folder] for name in STEPS}
            # In a process of its own, or the engines would start from this one's peak memory.
            measure(commands.pop("prepare"))
            costs = interleaved(commands, arguments.repeats)
        for name, (seconds, peak) in costs.items():
            share = costs["workbench"].seconds / seconds
            verdict = (
                f"At most {TARGETS[name]}: {'met' if share <= TARGETS[name] else 'missed'}" if name in TARGETS else ""
            )
            print(f"| {count:,} | {name} | {seconds:.1f} | {peak:,.0f} | {share:.2f} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
