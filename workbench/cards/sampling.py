"""Seeded stratified samples of units, and the error rate that one implies for the whole."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from itertools import chain, islice, zip_longest
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from workbench.cards.structural import StructuralCards
from workbench.errors import InputError
from workbench.store.digests import bulk_json
from workbench.store.snapshot import DOUBTFUL_BOUNDARY

CONFIDENCE = 0.95
_EXAMPLE = re.compile(r"^[ \t]*Examples?\b", re.MULTILINE)


class Stratum(NamedTuple):
    #: The catalogue's; empty where it names none.
    family: str
    kind: str


class Rate(NamedTuple):
    estimate: float
    low: float
    high: float


def stratify(structural: StructuralCards, positions: Iterable[int]) -> dict[Stratum, list[int]]:
    """Each unit in exactly one stratum: its family, and the first awkward kind that fits it, or "plain"."""
    snapshot = structural.snapshot
    roles, flags = snapshot.column("role"), snapshot.column("flags")
    strata: dict[Stratum, list[int]] = {}
    for position in positions:
        document = structural.documents[snapshot.unit_documents[position]]
        # The rarest first, so that none is swallowed by a commoner kind.
        kinds = {
            "doubtfully cut": DOUBTFUL_BOUNDARY in flags[position] or roles[position] == "unresolved",
            "table": roles[position] == "table",
            "memo": document.doc_type == "memo",
            "page-spanning": len({span.page for span in snapshot.spans(position)}) > 1,
            "example": _EXAMPLE.search(snapshot.text(position)),
        }
        kind = next((kind for kind, fits in kinds.items() if fits), "plain")
        strata.setdefault(Stratum(document.family, kind), []).append(position)
    return dict(sorted(strata.items()))


def draw(structural: StructuralCards, strata: Mapping[Stratum, list[int]], size: int, seed: int) -> list[int]:
    """Takes from each stratum in turn, at random within it. With one seed, a larger sample begins with the smaller."""
    if size < 1:
        raise InputError(f"A sample of {size} holds nothing. Ask for 1 or more.")
    unit_ids = structural.snapshot.unit_ids

    def lot(name: object) -> bytes:
        return hashlib.sha256(bulk_json([str(seed), name])).digest()

    order = sorted(strata, key=lambda stratum: lot(list(stratum)))
    shuffled = [sorted(strata[stratum], key=lambda position: lot(unit_ids[position])) for stratum in order]
    in_turn = chain.from_iterable(zip_longest(*shuffled))
    return list(islice((position for position in in_turn if position is not None), size))


def error_rate(strata: Iterable[tuple[float, int, int]]) -> Rate | None:
    """From each stratum's size, the number of it checked, and the number wrong. Unchecked strata are left out.

    Awkward units are over-sampled, so each stratum counts by its size. The interval is Wilson's, at the sample
    size that would be as precise without weights (Kish's). Unlike a normal interval, it is not empty at no errors.
    """
    checked = [(size, seen, wrong) for size, seen, wrong in strata if seen]
    if not checked:
        return None
    total = sum(size for size, _, _ in checked)
    rate = sum(size * wrong / seen for size, seen, wrong in checked) / total
    effective = total**2 / sum(size**2 / seen for size, seen, _ in checked)
    spread = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) ** 2 / effective
    centre, half = rate + spread / 2, sqrt(spread * (rate * (1 - rate) + spread / 4))
    return Rate(rate, max(0.0, (centre - half) / (1 + spread)), min(1.0, (centre + half) / (1 + spread)))
