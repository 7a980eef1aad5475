"""What a package needs to know of the units and of a question, whatever the ranking."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from workbench.recomputation.independent.material import Material
from workbench.recomputation.independent.package_wording import Gap, filled, size, written
from workbench.store.catalogue import Catalogue, load_catalogue
from workbench.store.links import Links
from workbench.store.snapshot import Unit

DELAYS = {"requires": 0, "update": 0, "exception": 0, "references": 4, "definition": 8}


class Step(NamedTuple):
    source: str
    kind: str
    origin: str

    @property
    def qualifies(self) -> bool:
        return self.kind in ("requires", "update", "exception")


class Edge(NamedTuple):
    target: int
    #: The target's place among the targets of its link.
    number: int
    step: Step


class Units:
    """What packing needs to know of each unit. A unit is identified by its position in the snapshot."""

    def __init__(self, material: Material, conventions: Mapping[str, Any]) -> None:
        self.snapshot, self.conventions, self._frozen = material.snapshot, conventions, material.frozen
        others = {self.snapshot.documents[index].document_id for index in np.flatnonzero(~material.in_force).tolist()}
        rows = load_catalogue(material.store, material.frozen.corpus.catalogue).entries
        self.catalogue = Catalogue(entries={name: row for name, row in rows.items() if name not in others})
        self._editions = material.editions or {"documents": {}, "changes": {}}
        self._links = Links(material.store, material.frozen.corpus.links)
        self.unit: Callable[[int], Unit] = cache(self.snapshot.unit)
        self.edges: Callable[[int], list[Edge]] = cache(self._edges)
        self.gaps: Callable[[int], list[Gap]] = cache(self._gaps)
        self.neighbours: Callable[[int], list[tuple[int, float]]] = cache(self._neighbours)
        self.parts: Callable[..., list[list[int]]] = cache(self._parts)

    def finds(self, convention: str, text: str, term: str = "{term}") -> re.Match[str] | None:
        pattern = self.conventions[convention]
        return re.search(pattern.replace("{term}", term), text) if pattern else None

    def shown(
        self, position: int, rationale: Mapping[str, str], path: Sequence[Step], part: list[int] | None
    ) -> dict[str, Any]:
        unit = self.unit(position)
        place = {
            "unit_id": unit.unit_id,
            "document_id": "" if unit.unit_id.startswith(unit.document_id + ":") else unit.document_id,
            "label": "" if unit.unit_id.endswith(":" + unit.label) else unit.label,
            "citation": unit.citation if self._frozen.stages["packing"] >= 2 and unit.citation != unit.label else "",
            "role": "" if unit.role == "rule" else unit.role,
            "heading": unit.heading,
            "spans": [part] if part else unit.spans,
            "partial": bool(part),
        }
        return {**filled(place), **rationale, **filled({"path": path}), "text": self.text(position, part)}

    def text(self, position: int, part: list[int] | None) -> str:
        unit = self.unit(position)
        if not part:
            return unit.text
        return (self.snapshot.page_bytes(unit.document_id, part[0]) or b"")[part[1] : part[2]].decode()

    def document(self, position: int) -> dict[str, str]:
        own = self.snapshot.documents[self.snapshot.unit_documents[position]]
        row = self.catalogue.of(own.document_id)
        dates = {"published": row.published, "effective": row.effective, "captured": row.captured}
        for name, editions in self._editions["documents"].items():
            for edition, later in zip_longest(editions, editions[1:]):
                if edition["document_id"] == own.document_id:
                    dates |= {"edition_of": name, "replaced": later["effective"] if later else ""}
        return filled({"title": row.title or own.title, **dates})

    def _edges(self, position: int) -> list[Edge]:
        edges: list[Edge] = []
        excluded = {position} | self._mismatched(position)
        for link in self._links.of(position):
            if link.status == "resolved" and link.form not in ("chapter", "legislation"):
                step = Step(self.unit(position).unit_id, link.kind, link.origin)
                edges += [Edge(unit, number, step) for number, unit in enumerate(link.targets) if unit not in excluded]
                excluded |= set(link.targets)
        return edges

    def _mismatched(self, position: int) -> set[int]:
        return {unit for link in self._links.of(position) if link.scope_mismatch for unit in link.targets}

    def _gaps(self, position: int) -> list[Gap]:
        unit, links = self.unit(position), self._links.of(position)
        cited = {"scope-mismatch": [link.cited for link in links if link.scope_mismatch]}
        others = [link for link in links if not link.scope_mismatch and link.form != "legislation"]
        for status in ("outside", "ambiguous"):
            cited[f"{status}-reference"] = [link.cited for link in others if link.status == status]
        holds = {
            "unresolved-boundary": "doubtful-boundary" in unit.flags or unit.role == "unresolved",
            "doubtful-order": "doubtful-order" in unit.flags and self._frozen.stages["packing"] >= 2,
            "undated-rate": not self.document(position).keys() & {"published", "effective"} and self._undated(unit),
        }
        gaps = [Gap(kind, unit.unit_id, list(dict.fromkeys(items))) for kind, items in cited.items() if items]
        if change := self._editions["changes"].get(unit.unit_id):
            items = [f"{change['state']} from {change['effective']}", change["unit_id"]]
            gaps.append(Gap("later-edition", unit.unit_id, list(filter(None, items))))
        return gaps + [Gap(kind, unit.unit_id) for kind in filled(holds)]

    def _undated(self, unit: Unit) -> bool:
        example = self.finds("example", unit.text)
        rule = unit.heading + "\n" + (unit.text[: example.start()] if example else unit.text)
        has_rate = self.finds("currency", unit.text) and self.finds("amount", rule) and self.finds("rate", rule)
        return bool(has_rate) and not self.finds("date", rule)

    def _neighbours(self, position: int) -> list[tuple[int, float]]:
        """Up to eight units on each side, each with the weight of its vote: 1 / sqrt(distance)."""
        if self.snapshot.documents[self.snapshot.unit_documents[position]].ready_cut:
            return []
        sides = (enumerate(islice(self._outward(position, direction), 8), 1) for direction in (-1, 1))
        mismatched = self._mismatched(position)
        return [(unit, 1 / math.sqrt(distance)) for distance, unit in chain(*sides) if unit not in mismatched]

    def _outward(self, position: int, direction: int) -> Iterator[int]:
        other = position + direction
        while 0 <= other < len(self.snapshot) and self.unit(other).document_id == self.unit(position).document_id:
            unit = self.unit(other)
            if unit.role not in ("heading", "contents", "reserved") and "running" not in unit.flags:
                yield other
            other += direction

    def _parts(self, position: int, share: int = 1) -> list[list[int]]:
        unit, widest, parts = self.unit(position), 9_999_999_999, []
        frame = {"unit_id": unit.unit_id, "document_id": unit.document_id, "part": widest, "parts": widest}
        frame |= {"span": dict.fromkeys(("page", "start", "end"), widest), "text": ""}
        most = max(32, self._frozen.package_bytes // share - size(frame))
        for page, first, end in unit.spans:
            data, start = self.snapshot.page_bytes(unit.document_id, page) or b"", first
            while start < end:
                text = data[start : min(start + most, end)].decode(errors="ignore")
                while len(written(text)) - 2 > most:
                    text = text[: len(text) * most // (len(written(text)) - 2)]
                length = len(text.encode())
                if start + length < end:
                    breaks = [data.rfind(mark, start + length // 2, start + length) for mark in (b"\n", b" ")]
                    length = next((found + 1 - start for found in breaks if found >= 0), length)
                parts.append([page, start, start + length])
                start += length
        return parts
