"""What packages deliver: `python benchmarks/packages.py`."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

from corpora import DATA

from workbench.evidence.settings import EvidenceSettings
from workbench.protocol.freeze import freeze
from workbench.protocol.lookup import find_frozen
from workbench.protocol.opened import OpenProtocol

DWP = DATA / "dwp"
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
        records = retriever.records(arm, opened.questions, rankings)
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


def main() -> None:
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


if __name__ == "__main__":
    main()
