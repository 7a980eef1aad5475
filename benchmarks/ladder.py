"""The ladder of arms on the real collections, through `freeze` and `run`: `python benchmarks/ladder.py [PROTOCOL ...]`.

It prints the tables of docs/results.md. `--study DIR` keeps the sealed runs, and the vectors for the next time.
"""

import argparse
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from corpora import DATA

import workbench
from workbench.ranking.kinds.cards import Cards, CardsSettings
from workbench.store.analysis import Difference, Tally
from workbench.store.runs import RunFiles

Settings = dict[str, Any]
DWP = DATA / "dwp"

STEMMED = {"name": "stemmed", "kind": "length-aware", "analyzer": "english"}
CARDS = {"name": "cards", "kind": "cards", "builds_on": "stemmed"}
LADDER = [
    {"name": "baseline", "kind": "baseline"},
    {"name": "aliases", "kind": "aliases", "builds_on": "baseline"},
    {"name": "length-aware", "kind": "length-aware", "builds_on": "baseline"},
    STEMMED | {"builds_on": "length-aware"},
    CARDS | {"name": "cards-alone"} | dict.fromkeys(Cards.refinements, 0),
    CARDS,
    {"name": "semantic-cards", "kind": "semantic-cards", "builds_on": "cards"},
    {"name": "embedding", "kind": "embedding", "builds_on": "semantic-cards"},
    {"name": "fusion", "kind": "fusion", "builds_on": "semantic-cards", "of": ["semantic-cards", "embedding"]},
]
WITHOUT_MODEL = LADDER[:-2]
#: `cards` with each of its settings switched off in turn.
ABLATIONS = [
    STEMMED,
    CARDS,
    *(
        {"name": f"no-{key}", "kind": "cards", "builds_on": "cards", key: 0}
        for key in CardsSettings.model_fields
        if key in {*Cards.card_settings, *Cards.refinements}
    ),
]


def dwp(arms: list[Settings], prefix: str = "", *, vocabulary: bool = True) -> Settings:
    corpus = {"sources": [DWP / "sources"], "catalogue": DWP / "documents.csv"}
    return {
        "measures": ["nDCG@10", "R@16"],
        "corpus": corpus | ({"vocabulary": DWP / "vocabulary.csv"} if vocabulary else {}),
        "questions": {"path": DWP / f"{prefix}questions.csv"} | ({"leads": DWP / "staff-leads.csv"} if prefix else {}),
        "judgments": {"path": DWP / f"{prefix}judgments.csv", "labelled_by": "model"},
        "cards": {"path": DWP / "cards.csv", "written_by": "model", "prompt": DWP / "cards-prompt.md"},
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


PROTOCOLS = {
    "dwp": dwp(LADDER),
    "dwp-no-vocabulary": dwp(LADDER, vocabulary=False),
    "staff": dwp(LADDER, "staff-"),
    "staff-no-vocabulary": dwp(LADDER, "staff-", vocabulary=False),
    "obliqa": beir("obliqa", "dev", "model", WITHOUT_MODEL),
    "scifact": beir("scifact", "test", "people", [STEMMED | {"name": "anserini", "k1": 0.9, "b": 0.4}, STEMMED, CARDS]),
    "dwp-ablations": dwp(ABLATIONS),
    "staff-ablations": dwp(ABLATIONS, "staff-"),
    "obliqa-ablations": beir("obliqa", "dev", "model", ABLATIONS),
}
#: Protocol, arm (or `None` for the best), measure, and the least that it should reach.
TARGETS = [
    ("dwp", "length-aware", "nDCG@10", 0.29),
    ("dwp", "cards", "nDCG@10", 0.43),
    ("dwp", "semantic-cards", "nDCG@10", 0.60),
    ("dwp", "fusion", "nDCG@10", 0.68),
    ("dwp", "fusion", "answer_delivered", 0.93),
    ("staff", None, "nDCG@10", 0.36),
    ("obliqa", "cards", "R@10", 0.79),
    ("obliqa", "cards", "AP@10", 0.645),
    ("scifact", "anserini", "nDCG@10", 0.6789 - 0.015),
]


def freeze_and_run(study: Path, name: str) -> RunFiles:
    def assignments(table: Settings) -> str:
        return "".join(f"{key} = {json.dumps(value, default=str)}\n" for key, value in table.items())

    tables = dict(PROTOCOLS[name])
    arms, measures = tables.pop("arms"), tables.pop("measures")
    path = study / "protocols" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        assignments({"name": name, "hypothesis": "Each arm is ahead of its parent.", "measures": measures})
        + "".join(f"\n[{key}]\n{assignments(table)}" for key, table in tables.items())
        + "".join(f"\n[[arms]]\n{assignments(arm)}" for arm in arms),
        encoding="utf-8",
    )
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
            "Gain in nDCG@10 (95%)": _interval(change) if change else "",
            "p": f"{change.p_corrected:.2g}" if change else "",
        }


def deliveries(run: RunFiles) -> Iterator[Settings]:
    for arm in run.record.analysis.arms:
        tallies = {name: arm.tallies[name] for name in ("answer_delivered", "lead_overlap") if name in arm.tallies}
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


def each_question(run: RunFiles) -> Iterator[Settings]:
    rows: dict[str, Settings] = {}
    for line in run.measures:
        value = line["nDCG@10"]
        row = rows.setdefault(line["question_id"], {"Question": line["question_id"]})
        row[line["arm"]] = "–" if value is None else f"{value:.2f}"
    yield from rows.values()


def targets(runs: Mapping[str, RunFiles]) -> Iterator[Settings]:
    for name, arm, measure, least in TARGETS:
        if name in runs:
            reached, best = max((value, own) for own, value in _values(runs[name], measure) if arm in (None, own))
            yield {
                "Protocol": name,
                "Arm": arm or f"the best: {best}",
                "Measure": measure,
                "Reached": f"{reached:.4f}",
                "Target": f"{least:.3f}: {'met' if reached >= least else 'missed'}",
            }


def print_table(title: str, rows: Iterable[Settings]) -> None:
    if rows := list(rows):
        lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
        print(f"### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def _values(run: RunFiles, measure: str) -> Iterator[tuple[str, float]]:
    for arm in run.record.analysis.arms:
        tally = arm.tallies.get(measure)
        yield arm.name, tally.count / tally.of if tally else arm.means[measure] or 0.0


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
        runs = {}
        for name in arguments.protocols or PROTOCOLS:
            run = runs[name] = freeze_and_run(arguments.study or Path(scratch), name)
            counts = run.record.analysis.arms[0].counts
            print_table(f"{name}: {counts.asked:,} questions, {counts.scored:,} scored", steps(run))
            if name in ("dwp", "staff"):
                print_table(f"{name}: packages and controls", deliveries(run))
                print_table(f"{name}: cost in bytes and seconds", costs(run))
            if name == "staff":
                print_table(f"{name}: nDCG@10 of each question", each_question(run))
        print_table("Targets", targets(runs))


if __name__ == "__main__":
    main()
