"""Corpora of any size for benchmarks: seeded recombinations of obliqa, as BEIR folders."""

import os
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import orjson

#: The folder of third-party data, as for the tests.
DATA = (Path(__file__).parent.parent / os.environ.get("WORKBENCH_DATA", "../shared/data")).resolve()
OBLIQA = DATA / "obliqa"

_SENTENCE_END = re.compile(r"(?<=[.;:])\s+")


def read_lines(path: Path) -> list[dict[str, str]]:
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def recombined(count: int, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Ids and texts: obliqa's own passages, so that its judgments hold, and then new ones.

    A new passage has as many sentences as a real one, each drawn from the whole corpus. Lengths and word frequencies
    so stay as they were, and the vocabulary does not grow.
    """
    real = read_lines(OBLIQA / "corpus.jsonl")
    yield from ((passage["_id"], passage["text"]) for passage in real[:count])
    split = [_SENTENCE_END.split(passage["text"]) for passage in real]
    sentences = [sentence for passage in split for sentence in passage]
    seeded = random.Random(seed)
    for number in range(len(real), count):
        yield f"p{number}", " ".join(seeded.choices(sentences, k=len(seeded.choice(split))))


def write_recombined(folder: Path, count: int, seed: int = 0) -> Path:
    """Writes `corpus.jsonl`, and obliqa's `queries.jsonl` and `qrels/dev.tsv`. Returns the folder."""
    (folder / "qrels").mkdir(parents=True, exist_ok=True)
    with (folder / "corpus.jsonl").open("wb") as file:
        file.writelines(orjson.dumps({"_id": key, "text": text}) + b"\n" for key, text in recombined(count, seed))
    for name in ("queries.jsonl", "qrels/dev.tsv"):
        shutil.copyfile(OBLIQA / name, folder / name)
    return folder
