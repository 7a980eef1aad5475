"""The precision of resolved links, on a seeded sample: `python benchmarks/link_sample.py [--show]`.

It draws 100 links of every kind from the laws, and 100 from the dwp manuals. `link_sample.csv` has a model's verdict on
each, made by reading what --show prints. A link that has no verdict there is counted as not labelled.
"""

import csv
import hashlib
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from corpora import DATA

from workbench.corpus.references import find_links
from workbench.corpus.structure import units
from workbench.store.links import Link
from workbench.store.snapshot import Snapshot

SEED, SIZE = "17", 100
LABELS = Path(__file__).with_suffix(".csv")
Drawn = tuple[str, Snapshot, int, Link]


def resolved(source: Path, catalogue: Path | None = None) -> Iterator[Drawn]:
    """Each with a key. The sample is the lowest keys, so a change to one link leaves the rest of it as it was."""
    report = units(source, catalogue=catalogue)
    ids = report.snapshot.unit_ids
    for position, link in dict.fromkeys(find_links(report.snapshot, report.catalogue)):
        if link.status == "resolved":
            name = "|".join([SEED, source.name, ids[position], link.kind, link.cited, *(ids[t] for t in link.targets)])
            yield hashlib.sha256(name.encode()).hexdigest()[:12], report.snapshot, position, link


def samples() -> dict[str, list[Drawn]]:
    files = sorted(path for folder in ("xml", "downloads") for path in (DATA / "laws" / folder).iterdir())
    found = {
        "laws": [link for path in files if path.suffix != ".csv" for link in resolved(path)],
        "dwp": list(resolved(DATA / "dwp/sources", DATA / "dwp/documents.csv")),
    }
    return {name: sorted(links, key=lambda link: link[0])[:SIZE] for name, links in found.items()}


def around(text: str, words: str, width: int) -> str:
    text = " ".join(text.split())
    starts = (text.lower().find(" ".join(words.split()[:count]).lower()) for count in (9, 3, 2, 1))
    start = next((start for start in starts if start >= 0), 0)
    return text[max(0, start - width) : start + len(words) + width]


def show(key: str, snapshot: Snapshot, position: int, link: Link) -> None:
    first, last = snapshot.unit_ids[link.targets[0]], snapshot.unit_ids[link.targets[-1]].partition(":")[2]
    source = around(snapshot.text(position), link.cited, 70)
    print(f"{key} {snapshot.unit_ids[position]} {link.kind} {link.form} «{link.cited}»: {source}")
    target = around(snapshot.text(link.targets[0]), link.cited if link.form in ("term", "mention") else "", 70)
    print(f"  -> {first}{f' .. {last}' * (len(link.targets) > 1)}: {target}")


def main() -> None:
    rows = csv.DictReader(LABELS.read_text(encoding="utf-8").splitlines()) if LABELS.exists() else ()
    verdicts = {row["link"]: row["verdict"] for row in rows}
    for name, sample in samples().items():
        print(name, dict(Counter(verdicts.get(key, "not labelled") for key, *_ in sample)))
        print("  by kind:", dict(Counter(link.kind for *_, link in sample)))
        for drawn in sample if "--show" in sys.argv else ():
            if drawn[0] not in verdicts:
                show(*drawn)


if __name__ == "__main__":
    main()
