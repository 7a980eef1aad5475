"""The ladder of arms on the real collections, through `freeze` and `run`: `python benchmarks/ladder.py [PROTOCOL ...]`.

It prints the tables of docs/results.md. `--study DIR` keeps the sealed runs, and the vectors for the next time.
"""

import argparse
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import tomlkit
from corpora import DATA

import workbench
from workbench.ranking.kinds.cards import CardsSettings
from workbench.ranking.kinds.length_aware import LengthAwareSettings
from workbench.store.analysis import Difference, Tally
from workbench.store.runs import RunFiles
from workbench.study.examples import LABELLED

Settings = dict[str, Any]
DWP = DATA / "dwp"

STEMMED = {"name": "stemmed", "kind": "length-aware", "analyzer": "english"}
CARDS = {"name": "cards", "kind": "cards", "builds_on": "stemmed"}
CONTROLS = [
    {"name": "headings", "kind": "length-aware", "builds_on": "stemmed", "context": ["title", "scope", "headings"]},
    {"name": "windows", "kind": "length-aware", "builds_on": "stemmed", "cut": "window", "context": ["title"]},
]
WITHOUT_MODEL = [
    {"name": "baseline", "kind": "baseline"},
    {"name": "aliases", "kind": "aliases", "builds_on": "baseline"},
    {"name": "length-aware", "kind": "length-aware", "builds_on": "baseline"},
    STEMMED | {"builds_on": "length-aware"},
    *CONTROLS,
    CARDS | {"builds_on": "headings"},
]
LADDER = [
    *WITHOUT_MODEL,
    {"name": "semantic-cards", "kind": "semantic-cards", "builds_on": "cards"},
    {"name": "embedding", "kind": "embedding", "builds_on": "semantic-cards"},
    {"name": "fusion", "kind": "fusion", "builds_on": "semantic-cards", "of": ["semantic-cards", "embedding"]},
]
#: The best arm without a model against version 1 of the cards, and its fusion against itself.
SENTENCES = [
    STEMMED,
    *CONTROLS,
    CARDS | {"name": "cards-1", "version": 1, "builds_on": "headings"},
    CARDS | {"name": "sentences", "version": 2, "builds_on": "cards-1", "cut": "sentences", "title_weight": 1},
    {"name": "embedding", "kind": "embedding", "builds_on": "sentences"},
    {"name": "fusion", "kind": "fusion", "builds_on": "sentences", "of": ["sentences", "embedding"]},
]
#: `cards` with each of its settings switched off in turn.
ABLATIONS = [
    {"name": "cards", "kind": "cards", "cut": "sentences"},
    *(
        {"name": f"no-{key}", "kind": "cards", "builds_on": "cards", key: 0}
        for key in CardsSettings.model_fields
        if key not in LengthAwareSettings.model_fields
    ),
]


def dwp(arms: list[Settings], prefix: str = "", *, cards: bool = True) -> Settings:
    corpus = {"sources": [DWP / "sources"], "catalogue": DWP / "documents.csv"}
    written = {"path": DWP / "cards.csv", "written_by": "model", "prompt": DWP / "cards-prompt.md"}
    return {
        "measures": ["nDCG@10", "R@16"],
        "corpus": corpus | {"vocabulary": DWP / "vocabulary.csv"},
        "questions": {"path": DWP / f"{prefix}questions.csv"} | ({"leads": DWP / "staff-leads.csv"} if prefix else {}),
        "judgments": {"path": DWP / f"{prefix}judgments.csv", "labelled_by": "model"},
        **({"cards": written} if cards else {}),
        "arms": arms,
    }


def beir(name: str, split: str, labelled_by: str, arms: list[Settings]) -> Settings:
    return {
        "measures": ["nDCG@10", "R@10", "AP@10"],
        "corpus": {"sources": [DATA / name / "corpus.jsonl"]},
        "questions": {"path": DATA / name / "queries.jsonl", "cohort": f"{name}-questions"},
        "judgments": {"path": DATA / name / f"qrels/{split}.tsv", "labelled_by": labelled_by, "cohort": name},
        "arms": arms,
    }


def people(name: str, arms: list[Settings]) -> Settings:
    folder = DATA / "people" / name
    judgments = {"path": folder / "judgments.csv", "labelled_by": "people", "cohort": name}
    tables = {"questions": {"path": folder / "questions.csv", "cohort": f"{name}-questions"}, "arms": arms}
    if name not in LABELLED:
        return tables | {"corpus": {"sources": [folder / "corpus.jsonl"]}, "judgments": judgments}
    return tables | {
        "measures": ["SpanR@4096", "nDCG@10"],
        "corpus": {"sources": [folder / "sources"], "catalogue": folder / "documents.csv"},
        "judgments": judgments | {"extent": "span"},
        "decision": {"measure": "SpanR@4096"},
    }


PROTOCOLS = {
    "dwp": dwp(LADDER),
    "staff": dwp(LADDER, "staff-"),
    "scifact": beir("scifact", "test", "people", [STEMMED | {"name": "anserini", "k1": 0.9, "b": 0.4}, STEMMED, CARDS]),
    "dwp-sentences": dwp(SENTENCES, cards=False),
    "orsharc": people("orsharc", SENTENCES),
    "emanual": people("emanual", SENTENCES),
    "obliqa": beir("obliqa", "dev", "model", SENTENCES),
    **{f"{name}-ablations": people(name, ABLATIONS) for name in (*LABELLED, "emanual")},
    "dwp-ablations": dwp(ABLATIONS, cards=False),
    "staff-ablations": dwp(ABLATIONS, "staff-", cards=False),
}


def freeze_and_run(study: Path, name: str) -> RunFiles:
    path = study / "protocols" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    stated = {"name": name, "hypothesis": "Each arm is ahead of its parent.", **PROTOCOLS[name]}
    path.write_text(tomlkit.dumps(json.loads(json.dumps(stated, default=str))), encoding="utf-8")
    workbench.freeze(path, reason="The benchmark was run again.", refresh=True)
    return workbench.run(path, notebook=False)


def steps(run: RunFiles) -> Iterator[Settings]:
    analysis = run.record.analysis
    for arm in analysis.arms:
        comparison = analysis.comparison(arm.name)
        change = comparison.differences[0] if comparison else None
        yield {
            "Arm": arm.name,
            **{measure: f"{arm.means[measure]:.3f}" for measure in analysis.measures},
            "Judged@10": f"{arm.means['Judged@10']:.2f}",
            "Against": arm.builds_on or "",
            f"Gain in {analysis.measures[0]} (95%)": _interval(change) if change else "",
            "p": f"{change.p_corrected:.2g}" if change else "",
        }


def deliveries(run: RunFiles) -> Iterator[Settings]:
    for arm in run.record.analysis.arms:
        tallies = {
            name: arm.tallies[name]
            for name in ("answer_delivered", "qualifications_retained", "lead_overlap")
            if name in arm.tallies
        }
        yield {"Arm": arm.name} | {name: _share(tally) for name, tally in (tallies | arm.controls).items()}


def costs(run: RunFiles) -> Iterator[Settings]:
    for arm in run.record.analysis.arms:
        cost = run.record.costs[arm.name]
        yield {
            "Arm": arm.name,
            **{f"Median {name}": f"{size:,.0f}" for name, size in arm.median_bytes.items()},
            "Stored for cards and vectors": f"{cost.card_index_bytes:,}",
            "First question, s": f"{cost.cold_ms / 1000:.2f}",
            "Each later one, s": f"{(cost.warm_ms or 0) / 1000:.4f}",
        }


def print_table(title: str, rows: Iterable[Settings]) -> None:
    if rows := list(rows):
        lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
        print(f"### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def _interval(change: Difference) -> str:
    return f"{change.difference:+.3f} ({change.low:+.3f} to {change.high:+.3f})"


def _share(tally: Tally) -> str:
    return f"{tally.count}/{tally.of}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocols", nargs="*", metavar="PROTOCOL", help=f"By default all: {', '.join(PROTOCOLS)}.")
    parser.add_argument("--study", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.protocols) - set(PROTOCOLS):
        parser.error(f"unknown protocol: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.protocols or PROTOCOLS:
            run = freeze_and_run(arguments.study or Path(scratch), name)
            counts = run.record.analysis.arms[0].counts
            print_table(f"{name}: {counts.asked:,} questions, {counts.scored:,} scored", steps(run))
            if name in ("dwp", "staff"):
                print_table(f"{name}: packages and controls", deliveries(run))
                print_table(f"{name}: cost in bytes and seconds", costs(run))


if __name__ == "__main__":
    main()
