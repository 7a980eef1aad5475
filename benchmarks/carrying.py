"""Carrying labels: `python benchmarks/carrying.py [editions] [scale]`. The editions are read from `WORKBENCH_DATA`."""

import csv
import os
import random
import re
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import workbench
from workbench.store.snapshot import Unit

PROTOCOL = """name = "p"
[corpus]
sources = ["../sources"]
[questions]
path = "../questions.csv"
[judgments]
path = "../judgments.csv"
labelled_by = "model"
[[arms]]
name = "bm25"
kind = "length-aware"
analyzer = "english"
"""
SETS = (("ca-citizenship-act", "xml"), ("ca-citizenship-act", "txt"), ("de-tzbfg", "md"), ("site-policy", "md"))


def study(folder: Path, unit_ids: Iterable[str]) -> Path:
    """Ten labels to a question."""
    labels = [(f"q{number // 10}", unit_id, 1) for number, unit_id in enumerate(unit_ids)]
    questions = [(key, f"What does {key} ask?") for key in dict.fromkeys(label[0] for label in labels)]
    for name, head, rows in (
        ("judgments", "question_id,unit_id,grade", labels),
        ("questions", "question_id,text", questions),
    ):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([head.split(","), *rows])
    (folder / "protocols").mkdir()
    (folder / "protocols" / "p.toml").write_text(PROTOCOL)
    return folder / "protocols" / "p.toml"


def put(edition: Path, suffix: str, folder: Path) -> list[Unit]:
    shutil.rmtree(folder / "sources", ignore_errors=True)
    (folder / "sources").mkdir()
    for file in edition.glob(f"*.{suffix}"):
        shutil.copy(file, folder / "sources")
    return list(workbench.units(folder / "sources").units)


def words(unit: Unit) -> tuple[str, ...]:
    """A second opinion for the policies, which have no list of changes: a unit's letters and digits, in order."""
    text = re.sub(r"\A\d+\. |\]\(\S*\)|<!--.*?-->|https?://\S+", " ", unit.text)
    return unit.document_id, re.sub(r"[\W_]", "", text)


def editions(data: Path) -> None:
    """Every unit but the headings has a label. Differences from the reference are listed."""
    print(
        "| Editions | Labels | Same | Changed | Gone | Unchanged, not carried | Changed, carried |\n" + "|---" * 7 + "|"
    )
    for name, suffix in SETS:
        for old, new in pairwise(sorted(path for path in (data / name).iterdir() if path.is_dir())):
            with TemporaryDirectory() as scratch:
                folder = Path(scratch)
                units = [unit for unit in put(old, suffix, folder) if unit.role != "heading"]
                workbench.freeze(protocol := study(folder, (unit.unit_id for unit in units)))
                later = set(map(words, put(new, suffix, folder)))
                states = {label.old_unit_id: label.state for label in workbench.carry(protocol).labels}
            changed = {unit.unit_id for unit in units if words(unit) not in later}
            if (listed := data / name / "changes.csv").exists():
                rows = csv.DictReader(listed.read_text(encoding="utf-8").splitlines())
                cited = {
                    row["citation"] for row in rows if row["from_edition"] == old.name and row["change"] != "added"
                }
                changed = {unit.unit_id for unit in units if unit.citation in cited}
            left, counts = {key for key, state in states.items() if state != "same"}, Counter(states.values())
            cells = [
                len(states),
                counts["same"],
                counts["changed"],
                counts["gone"],
                sorted(left - changed),
                sorted(changed - left),
            ]
            print(f"| {name} ({suffix}), {old.name} to {new.name} | {' | '.join(map(str, cells))} |")


def cpu_seconds(job: Callable[[], object]) -> float:
    """With those of the processes that it started."""
    before = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - before


def scale(documents: int = 100, paragraphs: int = 500, labels: int = 10_000) -> None:
    """The hard case: every paragraph is rewrapped and renumbered, and one in twenty has a word changed."""
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(2, 9))) for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    drawn = iter(chance.choices(vocabulary, weights, k=documents * paragraphs * 50))
    texts = [[" ".join(next(drawn) for _ in range(50)) for _ in range(paragraphs)] for _ in range(documents)]

    def write(folder: Path, width: int) -> None:
        for number, own in enumerate(texts):
            lines = (
                textwrap.fill(f"{at}. The {text}.", width, subsequent_indent="   ") for at, text in enumerate(own, 1)
            )
            (folder / "sources" / f"rules-{number}.txt").write_text("\n\n".join(lines))

    with TemporaryDirectory() as scratch:
        (folder := Path(scratch)).joinpath("sources").mkdir()
        write(folder, 100)
        ids = [f"rules-{number}:{at + 1}" for number in range(documents) for at in range(paragraphs)]
        protocol = study(folder, chance.sample(ids, labels))
        frozen = cpu_seconds(lambda: workbench.freeze(protocol))
        for own in texts:
            own[:] = ["first rule is new", *(f"other {text}" if at % 20 == 0 else text for at, text in enumerate(own))]
        write(folder, 80)
        carried = cpu_seconds(lambda: print(workbench.carry(protocol).to_json()["counts"]))
    print(f"{labels:,} labels, {len(ids):,} units. CPU seconds: freeze {frozen:.1f}, carry {carried:.1f}.")


if __name__ == "__main__":
    parts = sys.argv[1:] or ["editions", "scale"]
    if "editions" in parts:
        editions(Path(os.environ.get("WORKBENCH_DATA", "../shared/data")) / "laws" / "editions")
    if "scale" in parts:
        scale()
