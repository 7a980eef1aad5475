"""A small manual with a catalogue, and tables about it."""

import csv

from workbench.cards.structural import StructuralCards, write_structural_cards
from workbench.corpus.build import build_snapshot
from workbench.store.catalogue import Catalogue, CatalogueEntry
from workbench.store.store import PendingStore

MANUAL = """# Heating

## Who can claim

1001 A claimant can get the winter fuel grant (WFG) where they are aged 66 or over, unless they live abroad.
1 JSA Regs, reg 3(1)

1002 The WFG is £1,250.50 a year from 6.4.16 for a person who lives in GB. See paragraph 1004.

## Stays in hospital

1003 Payment stops after four weeks in hospital – the café rule.

1004 A claimant on IS keeps the grant.

## Appeals

1005 An appeal must be made in writing to the Tribunal.
"""
ENTRY = CatalogueEntry(
    document_id="manual",
    title="The Manual",
    family="HM",
    scope=("Fuel Grant",),
    published="2020-01",
    captured="2026-02-03",
)


def structural_cards(folder, text=MANUAL, store=None):
    store = store or PendingStore()
    (folder / "manual.md").write_text(text)
    snapshot = build_snapshot(store, [folder / "manual.md"])
    digest = write_structural_cards(store, snapshot, Catalogue(entries={"manual": ENTRY}))
    return StructuralCards(store, digest, snapshot)


def write_csv(path, *rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path
