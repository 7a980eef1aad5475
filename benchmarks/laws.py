"""Provisions and references of real laws against their expected values: `python benchmarks/laws.py [-v] [NAME ...]`.

A provision is right if a unit has its citation (a section's may be that of its first subsection), holds its first
words, and stands under its heading. A listed reference is found if its unit has a resolved link to its target, and
wrong if the links with its words all go elsewhere. Names choose files by a part of their name; -v lists each miss.
"""

import csv
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from corpora import DATA

from workbench.corpus.references import find_links
from workbench.corpus.structure import StructureReport, units
from workbench.errors import InputError
from workbench.store.snapshot import Unit

LAWS = DATA / "laws"
Row = dict[str, str]


def fold(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def lies_in(citation: str, outer: str) -> bool:
    return citation == outer or (citation.startswith(outer) and citation[len(outer)] in "(.第")


def expected(source: Path, kind: str) -> list[Row]:
    path = source.with_name(f"{source.stem}.{kind}.csv")
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines())) if path.exists() else []


def missed_provisions(found: Sequence[Unit], gold: Sequence[Row]) -> Iterator[str]:
    cited = defaultdict(list)
    for unit in found:
        cited[unit.citation].append(unit)
    for row, below in zip(gold, [*gold[1:], gold[-1]], strict=True):
        own = cited[row["citation"]] + (cited[below["citation"]] if lies_in(below["citation"], row["citation"]) else [])
        words = fold(row["first_words"])
        holders = [unit for unit in own if not words or (unit.role != "heading" and words in fold(unit.text))]
        if not holders:
            yield f"{row['citation']}: no unit with {row['first_words']!r}"
        elif not any(fold(row["heading"]) in fold(unit.heading) for unit in holders):
            yield f"{row['citation']}: under {holders[0].heading!r}, not {row['heading']!r}"


def missed_references(report: StructureReport, listed: Sequence[Row]) -> Iterator[tuple[bool, str]]:
    """Each with whether it went to a wrong provision. A reference within one unit needs no link, and is left out."""
    citations = report.snapshot.column("citation")
    links = defaultdict(list)
    for position, link in find_links(report.snapshot, report.catalogue):
        if link.status == "resolved" and link.form not in ("term", "mention"):
            links[citations[position]].append((link.cited, [citations[target] for target in link.targets]))
    for row in listed:
        own = [link for source in links if lies_in(source, row["from_citation"]) for link in links[source]]
        if not any(lies_in(target, row["to_citation"]) for _, targets in own for target in targets):
            words = re.compile(re.escape(" ".join(row["cited_text"].split())) + r"(?!\w)")
            went = [targets[0] for cited, targets in own if words.search(cited)]
            yield bool(went), f"{row['from_citation']}: {row['cited_text']!r} to {went}, not {row['to_citation']}"


def sources(names: Sequence[str]) -> list[Path]:
    golds = sorted(LAWS.rglob("*.gold.csv"))
    paths = (path for gold in golds for path in sorted(gold.parent.glob(gold.name.removesuffix(".gold.csv") + "*")))
    return [path for path in paths if path.suffix != ".csv" and (not names or any(n in path.name for n in names))]


def main(names: Sequence[str], verbose: bool) -> None:
    shares: dict[str, list[float]] = defaultdict(list)
    print("| File | Provisions right | References found | Wrong |\n|---|--:|--:|--:|")
    for source in sources(names):
        kind = "XML" if source.is_dir() or source.suffix == ".xml" else "text"
        gold = expected(source, "gold")
        listed = [row for row in expected(source, "refs") if row["from_citation"] != row["to_citation"]]
        try:
            report = units(source)
            provisions, references = (
                list(missed_provisions(report.units, gold)),
                list(missed_references(report, listed)),
            )
        except InputError as error:
            provisions, references = [str(error)] * len(gold), [(False, "not read")] * len(listed)
        right, found, wrong = len(gold) - len(provisions), len(listed) - len(references), sum(w for w, _ in references)
        shares[f"{kind}: provisions right"].append(right / len(gold))
        if listed:
            shares[f"{kind}: references found"].append(found / len(listed))
            shares[f"{kind}: references wrong"].append(wrong / len(listed))
        print(f"| {source.relative_to(LAWS)} | {right} of {len(gold)} | {found} of {len(listed)} | {wrong} |")
        for miss in [*provisions[:8], *(miss for _, miss in references[:12])] if verbose else ():
            print("   ", miss[:200])
    for name, values in sorted(shares.items()):
        print(f"{name}, mean of {len(values)} files: {mean(values):.1%}")


if __name__ == "__main__":
    main([name for name in sys.argv[1:] if name != "-v"], "-v" in sys.argv)
