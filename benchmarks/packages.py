"""What packages deliver and cost, and supersession at scale: `python benchmarks/packages.py`."""

import gc
import json
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

from corpora import DATA, OBLIQA

from workbench.evidence.external_hits import supersede
from workbench.evidence.settings import EvidenceSettings
from workbench.protocol.freeze import freeze
from workbench.protocol.lookup import find_frozen
from workbench.protocol.opened import OpenProtocol

DWP = DATA / "dwp"
REPEATS = 3
HITS = 100_000
ARMS = """
[[arms]]
name = "stemmed"
kind = "length-aware"
analyzer = "english"
[[arms]]
name = "cards"
kind = "cards"
builds_on = "stemmed"
"""


def frozen(study: Path, tables: dict[str, dict[str, object]]) -> OpenProtocol:
    lines = ['name = "packages"']
    for table, values in tables.items():
        lines += [f"[{table}]", *(f"{key} = {json.dumps(str(value))}" for key, value in values.items())]
    (study / "protocols").mkdir(parents=True)
    (protocol := study / "protocols/packages.toml").write_text("\n".join(lines) + ARMS)
    freeze(protocol)
    home, digest = find_frozen(protocol, None)
    return OpenProtocol(home.store, digest)


def delivery(opened: OpenProtocol) -> Iterator[str]:
    judged = defaultdict(set)
    for judgment in opened.judgments:
        judged[judgment.question_id, judgment.role].add(judgment.unit_id)
    for arm, depth in (("stemmed", 2), ("cards", 0), ("cards", 2)):
        retriever = replace(opened.retriever, evidence=EvidenceSettings(closure_depth=depth))
        rankings = retriever.rankers.rank(arm, opened.questions, retriever.candidates)
        records = retriever.packer.records(retriever.rankers, arm, opened.questions, rankings)
        answers, needs = (
            [(judged[record.question_id, role], record.unit_ids) for record in records]
            for role in ("answers", "requires")
        )
        answered = mean(not units.isdisjoint(delivered) for units, delivered in answers if units)
        retained = sum(len(units.intersection(delivered)) for units, delivered in needs)
        share = median(record.source_bytes / record.bytes for record in records)
        yield (
            f"| {arm}{'' if depth else ', without closure'} | {max(record.bytes for record in records):,} | "
            f"{share:.1%} | {answered:.1%} | {retained} of {sum(len(units) for units, _ in needs)} |"
        )


def milliseconds_a_package(opened: OpenProtocol) -> tuple[float, float]:
    """Over both arms with a new packer, as in a run; and again, when every unit and question is known to it."""
    retriever, questions, times = opened.retriever, opened.questions, []
    rankings = {arm.name: retriever.rankers.rank(arm, questions, retriever.candidates) for arm in retriever.arms}
    for _ in range(REPEATS):
        packer = replace(retriever).packer
        for _ in ("cold", "warm"):
            start = time.process_time()
            for arm, ranked in rankings.items():
                packer.records(retriever.rankers, arm, questions, ranked)
            times.append(1000 * (time.process_time() - start) / len(rankings) / len(questions))
    return median(times[::2]), median(times[1::2])


def seconds_to_supersede() -> float:
    seeded, candidates = random.Random(0), [f"c{number}" for number in range(HITS // 10)]
    fields = {
        "candidate_id": candidates,
        "doc_type": ["RCA", "ECA", "CR", "OE", "LER", "SOP"],
        "finding_status": ["formal_conclusion", "preliminary_assessment", "fleet_experience"],
        "support_role": ["supporting", "contextual"],
        "event_date": [f"{year}-0{month}-15" for year in range(2000, 2025) for month in range(1, 10)],
    }
    hits = [
        {
            "snippet_id": f"s{number}",
            "support_score": seeded.random(),
            "metadata": {name: seeded.choice(values) for name, values in fields.items()},
        }
        for number in range(HITS)
    ]
    bundle = {"results": hits, "candidate_evidence_summary": [{"candidate_id": name} for name in candidates]}
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        supersede(bundle)
        times.append(time.process_time() - start)
    return median(times)


def main() -> None:
    # As the command line sets it.
    gc.set_threshold(1_000_000)
    companions = {"catalogue": "documents.csv", "vocabulary": "vocabulary.csv", "stopwords": "stopwords.txt"}
    companions |= {"sources": "sources", "profiles": "profiles.json"}
    with tempfile.TemporaryDirectory() as scratch:
        dwp = frozen(
            Path(scratch, "dwp"),
            {
                "corpus": {key: DWP / name for key, name in companions.items()},
                "questions": {"path": DWP / "questions.csv"},
                "judgments": {"path": DWP / "judgments.csv", "labelled_by": "model"},
            },
        )
        print("| Arm on dwp | Largest package | Median source text | Answer delivered | Qualifications retained |")
        print("|---|---|---|---|---|", *delivery(dwp), sep="\n")
        print("| Target for cards | 32,768 | 70% | 72% | more than without closure |\n")
        tables = {"corpus": {"sources": OBLIQA / "corpus.jsonl"}, "questions": {"path": OBLIQA / "queries.jsonl"}}
        cold, warm = milliseconds_a_package(frozen(Path(scratch, "obliqa"), dict(tables)))
    print("| Processor time | Median | Target |\n|---|---|---|")
    print(f"| A package in a run of two arms on obliqa | {cold:.2f} ms | under 0.3 ms |")
    print(f"| The same in a further arm | {warm:.2f} ms | under 0.3 ms |")
    print(f"| Superseding {HITS:,} hits | {seconds_to_supersede():.2f} s | under 1 s |")


if __name__ == "__main__":
    main()
