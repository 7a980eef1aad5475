"""How long the explorer takes over a typed question on obliqa: `python benchmarks/explorer.py`.

The time runs from the text box's change until every pane holds its HTML. It leaves out the browser.
"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import tomlkit
from corpora import OBLIQA, read_lines
from ipywidgets.embed import dependency_state
from orjson import dumps

import workbench
from workbench.widgets import explorer

QUESTIONS = 100
PROTOCOL = {
    "name": "explored",
    "corpus": {"sources": [str(OBLIQA / "corpus.jsonl")]},
    "questions": {"path": str(OBLIQA / "queries.jsonl")},
    "arms": [{"name": "stemmed", "kind": "length-aware", "analyzer": "english"}, {"name": "cards", "kind": "cards"}],
}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (protocol := Path(scratch, "protocols/explored.toml")).parent.mkdir()
        protocol.write_text(tomlkit.dumps(PROTOCOL), "utf-8")
        workbench.freeze(protocol)
        workbench.run(protocol, notebook=False)
        started = time.perf_counter()
        widget = explorer(workbench.explore(study=scratch))
        opening = time.perf_counter() - started
        times, sizes = [], []
        for question in random.Random(0).sample(read_lines(OBLIQA / "queries.jsonl"), QUESTIONS):
            started = time.perf_counter()
            # A frozen question's own wording would be read from the run, and not ranked.
            widget.typed.value = f"Please explain: {question['text']}"
            times.append(1000 * (time.perf_counter() - started))
            if widget.message.value or widget.answer.question.question_id:
                raise RuntimeError(f"The question was not answered: {widget.message.value}")
            sizes.append(len(dumps(dependency_state(widget.box))))
    print("| Explorer on obliqa, two arms | Measured | Target |\n|---|---|---|")
    print(f"| A typed question, median of {QUESTIONS} | {median(times):.0f} ms | under 200 ms |")
    print(f"| 95th percentile | {quantiles(times, n=20)[-1]:.0f} ms | under 200 ms |")
    print(f"| The first | {times[0]:.0f} ms | under 200 ms |")
    print(f"| Opening, with its indexes | {opening:.1f} s | |")
    print(f"| Largest saved state | {max(sizes) / 1000:.0f} kB | under 1,000 kB |")


if __name__ == "__main__":
    main()
