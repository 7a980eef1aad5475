"""Power, the gate and grouped intervals, by resampling real results: `python benchmarks/certainty.py`.

Each collection's questions stand for the population, so the true difference between two arms is known.
"""

import csv
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from corpora import DATA
from scipy import stats

import workbench
from workbench.evaluation.comparison import Change, shown_no_worse
from workbench.evaluation.decision import DecisionRule
from workbench.evaluation.precision import Estimate, group_numbers
from workbench.evaluation.scoring import Measured
from workbench.evaluation.statistics import permutation_p, quantise

COLLECTIONS = ("doc2dial", "privacyqa", "contractnli")
MEASURES = ("SpanR@4096", "nDCG@10")
TRIALS = 2000
#: Undecided studies for each collection, their questions, and the most questions with which one is simulated.
PILOTS, PILOT_SIZE, MOST_QUESTIONS = 20, 50, 2000
PROTOCOL = """
name = "simulated"
measures = ["SpanR@4096", "nDCG@10"]
corpus = {{ sources = '{0}/sources', catalogue = '{0}/documents.csv' }}
questions.path = '{0}/questions.csv'
judgments = {{ path = '{0}/judgments.csv', labelled_by = "people", extent = "span" }}
arms = [
  {{ name = "bm25", kind = "length-aware", analyzer = "english" }},
  {{ name = "windows", kind = "length-aware", analyzer = "english", cut = "window", context = ["title"] }},
  {{ name = "cards", kind = "cards" }},
  {{ name = "sentences", kind = "cards", cut = "sentences" }},
]
"""
random = np.random.default_rng(0)


def populations(name: str) -> tuple[list[tuple[np.ndarray, np.ndarray]], np.ndarray]:
    """The values of each pair of arms in each measure, the worse arm first; and each question's document."""
    folder = DATA / "people" / name
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "protocols", "simulated.toml")
        path.parent.mkdir()
        path.write_text(PROTOCOL.format(folder), encoding="utf-8")
        workbench.freeze(path)
        run = workbench.run(path, notebook=False)
        by_arm = [[row for row in run.measures if row["arm"] == arm] for arm in run.arms]
    with (folder / "judgments.csv").open(encoding="utf-8") as file:
        documents = {row["question_id"]: row["document_id"] for row in csv.DictReader(file)}
    pairs = []
    for measure in MEASURES:
        pairs += combinations(sorted((np.array([row[measure] for row in rows]) for rows in by_arm), key=np.mean), 2)
    return pairs, group_numbers([documents[row["question_id"]] for row in by_arm[0]])


def powers(pairs: list[tuple[np.ndarray, np.ndarray]]) -> list[float]:
    """For some undecided studies: how often the stated number of questions, drawn like theirs, is significant."""
    found = []
    while len(found) < PILOTS:
        worse, better = pairs[random.integers(len(pairs))]
        seen = random.choice(better - worse, PILOT_SIZE)
        more = Estimate.of(seen, np.arange(PILOT_SIZE)).more_questions(0.05)
        if more and PILOT_SIZE + more <= MOST_QUESTIONS and permutation_p(quantise(seen[:, None]), 1999, 0)[0] >= 0.05:
            drawn = quantise(random.choice(seen, (PILOT_SIZE + more, TRIALS // 2)))
            found.append(np.mean(np.array(permutation_p(drawn, 1999, 0)) < 0.05))
    return found


def passes(new: np.ndarray, old: np.ndarray, count: int, margin: float) -> tuple[float, float]:
    """How often the gate passes, and how often a one-sided t-test at 5% would."""
    drawn = random.integers(len(new), size=(TRIALS, count))
    trials = (Measured(range(count), {"new": new[rows], "old": old[rows]}) for rows in drawn)
    changes = (new - old)[drawn]
    plain = changes.mean(1) - stats.t.ppf(0.95, count - 1) * changes.std(1, ddof=1) / np.sqrt(count)
    compared = {number: Change.of(trial, "new", "old") for number, trial in enumerate(trials)}
    passed = shown_no_worse(compared, margin, DecisionRule(permutations=1999))
    return np.mean(list(passed.values())), np.mean(plain >= -margin)


def coverage(new: np.ndarray, old: np.ndarray, documents: np.ndarray, count: int) -> tuple[float, float]:
    """How often the interval of so many documents' questions holds the truth: grouped, and as if independent."""
    members, truth = [np.flatnonzero(documents == each) for each in np.unique(documents)], (new - old).mean()
    reach, covered = stats.t.ppf(0.975, np.arange(1, count * len(new))), []
    for _ in range(TRIALS):
        drawn = [members[each] for each in random.integers(len(members), size=count)]
        rows, numbers = np.concatenate(drawn), np.repeat(np.arange(count), list(map(len, drawn)))
        measured = Measured(range(len(rows)), {"new": new[rows], "old": old[rows]}, groups=numbers)
        low, high = Change.of(measured, "new", "old").cautious_interval
        plain = Estimate.of((new - old)[rows], np.arange(len(rows)))
        covered.append([low <= truth <= high, abs(plain.mean - truth) <= reach[len(rows) - 2] * plain.error])
    return tuple(np.mean(covered, axis=0))


def spread(shares: list[float]) -> str:
    return f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})"


def figures(name: str) -> dict[str, str]:
    pairs, documents = populations(name)
    power = powers(pairs)
    found = {"Power at the stated number of questions": spread(power)}
    found["Studies with 75% to 85% power"] = f"{sum(0.75 <= each <= 0.85 for each in power)} of {len(power)}"
    for count in (30, 100, 300):
        gate, plain = zip(*(passes(new, old, count, (old - new).mean()) for new, old in pairs), strict=True)
        found[f"The gate passes a loss at its margin, {count} questions"] = spread(gate)
        found[f"A one-sided t-test would, {count} questions"] = spread(plain)
    # Each question also appears with its two values swapped, so that the arms differ and neither is better.
    level = [(np.append(new, old), np.append(old, new)) for new, old in pairs]
    gate, plain = zip(*(passes(new, old, 100, 0.1) for new, old in level), strict=True)
    found["The gate passes an equal arm at a margin of 0.1, 100 questions"] = spread(gate)
    found["A one-sided t-test would pass it"] = spread(plain)
    for count in (7, 30):
        grouped, plain = zip(*(coverage(better, worse, documents, count) for worse, better in pairs), strict=True)
        found[f"Grouped intervals cover, {count} documents"] = spread(grouped)
        found[f"Ungrouped t intervals would, {count} documents"] = spread(plain)
    return found


def main() -> None:
    columns = [figures(name) for name in COLLECTIONS]
    print(f"| Mean (least to greatest) | {' | '.join(COLLECTIONS)} |\n|---{'|--:' * len(columns)}|")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(column[row] for column in columns)} |")


if __name__ == "__main__":
    main()
