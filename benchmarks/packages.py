"""What packages deliver on dwp: `python benchmarks/packages.py`. It needs the `embedding` extra."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from corpora import DATA

import workbench
from workbench.evidence.stages import STAGES
from workbench.protocol.lookup import find_frozen
from workbench.protocol.opened import OpenProtocol

PROTOCOL = Path(workbench.__file__).parent / "examples/dwp/protocols/dwp-fusion.toml"
FIRST = dict.fromkeys(STAGES, 1)
#: The versions of the stages, and the candidates. More candidates are the simple way to fill a package.
WAYS = {"Version 1": (FIRST, 16), "Version 1, 24 candidates": (FIRST, 24), "Version 2": (STAGES, 16)}


def rows(opened: OpenProtocol, arm: str) -> Iterator[str]:
    judged = defaultdict(set)
    for judgment in opened.judgments:
        judged[judgment.question_id, judgment.role].add(judgment.unit_id)
    rankings = opened.retriever.rankers.rank(arm, opened.questions, opened.frozen.depth)
    for way, (stages, candidates) in WAYS.items():
        retriever = replace(opened.retriever, stages=stages, candidates=candidates)
        records = retriever.records(arm, opened.questions, rankings)
        cells = [arm, way]
        for role in ("answers", "requires", "helps", "trap"):
            found = [len(judged[record.question_id, role].intersection(record.unit_ids)) for record in records]
            cells.append(str(sum(map(bool, found) if role == "answers" else found)))
        cells.append(f"{median(record.bytes for record in records):,.0f}")
        cells.append(f"{median(record.source_bytes / record.bytes for record in records):.0%}")
        yield f"| {' | '.join(cells)} |"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        protocol = Path(scratch, "protocols", PROTOCOL.name)
        protocol.parent.mkdir()
        protocol.write_text(PROTOCOL.read_text().replace("../data/", f"{(DATA / 'dwp').resolve().as_posix()}/"))
        workbench.freeze(protocol)
        home, digest = find_frozen(protocol, None)
        opened = OpenProtocol(home.store, digest)
        print("| Arm | Packing | Answers | Qualifications | Helpful units | Traps | Median bytes | Source text |")
        print("|---|---|--:|--:|--:|--:|--:|--:|")
        for arm in ("stemmed", "cards", "fusion"):
            print(*rows(opened, arm), sep="\n")


if __name__ == "__main__":
    main()
