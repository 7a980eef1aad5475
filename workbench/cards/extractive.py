"""Semantic cards without a model: each field is a clause of the unit, or comes from its structural card."""

import re
from collections.abc import Iterator

from workbench.cards.bounds import clip
from workbench.cards.fields import BOUNDS, Draft, DraftField, FieldName, Producer, described_positions
from workbench.cards.structural import StructuralCards
from workbench.progress import track
from workbench.store.snapshot import DOUBTFUL_BOUNDARY

EXTRACTIVE = Producer(written_by="extractive", name="workbench extractive cards", version="1")
#: Characters searched. A rule states itself first, and its examples follow.
_OPENING = 2000

_REST = r"(?:[^.;]|\.(?=\S)){8,400}"
_CLAUSES: dict[FieldName, re.Pattern[str]] = {
    "subject": re.compile(rf"\b[^\W\d_]+\b{_REST}"),
    "circumstance": re.compile(rf"\b(?:[Ww]here|[Ww]hen|[Ii]f|who)\s{_REST}"),
    "distinctions": re.compile(
        rf"\b(?:[Uu]nless|[Ee]xcept|[Oo]nly|[Hh]owever|other than|do(?:es)? not apply)\b{_REST}"
    ),
    "depends_on": re.compile(
        r"\b(?:[Ss]ee|[Ss]ubject to|as defined in|in accordance with)\s[^;,()\]]{0,60}?\d[\w./-]*\b"
    ),
}


def extract_cards(structural: StructuralCards) -> Iterator[Draft]:
    """The same cards for the same snapshot and catalogue, on any machine."""
    snapshot = structural.snapshot
    roles, flags, scopes = snapshot.column("role"), snapshot.column("flags"), structural.field("scope")
    positions = described_positions(snapshot).tolist()
    for position in track(positions, "Extracting cards", len(positions)):
        if fields := _clauses(snapshot.text(position)):
            if scopes[position]:
                fields["scheme"] = DraftField(clip(scopes[position], BOUNDS["scheme"]))
            if DOUBTFUL_BOUNDARY in flags[position] or roles[position] == "unresolved":
                fields["uncertainty"] = DraftField("Where this passage starts or ends is not settled.")
            yield Draft(position, fields, EXTRACTIVE)


def _clauses(text: str) -> dict[FieldName, DraftField]:
    matches = {name: pattern.search(text, 0, _OPENING) for name, pattern in _CLAUSES.items()}
    return {name: DraftField(clip(match[0], BOUNDS[name]), match.span()) for name, match in matches.items() if match}
