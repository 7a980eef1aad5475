"""Supersession among the units of a corpus, as docs/spec/packages.md gives it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from workbench.store.catalogue import Catalogue
from workbench.store.snapshot import Snapshot
from workbench.tables.dates import parse_date


class Resolved(NamedTuple):
    """The outcome of supersession. Units are identified by their positions in the snapshot."""

    #: The unit that displaces it, and the rule.
    displaced: dict[int, tuple[int, str]]
    #: For a unit that takes part and stays, its differing copies that stay in its group.
    conflicts: dict[int, list[int]]


class Supersession:
    def __init__(self, snapshot: Snapshot, catalogue: Catalogue, policy: Mapping[str, Any]) -> None:
        self._snapshot, self._catalogue, self._policy = snapshot, catalogue, policy
        self._ids = snapshot.unit_ids
        self._documents = [snapshot.documents[index].document_id for index in snapshot.unit_documents.tolist()]
        self._fields: dict[int, dict[str, Any]] = {}
        self._sets: dict[int, list[int]] = {}
        numbered = defaultdict(list)
        for unit, (document, label) in enumerate(zip(self._documents, snapshot.column("label"), strict=True)):
            if label and document in catalogue.entries:
                numbered[catalogue.entries[document].family.casefold(), label].append(unit)
        for units in numbered.values():
            self._find_copies(units)

    def copies(self, unit: int) -> list[int]:
        """The unit itself is among them."""
        return self._sets.get(unit, [unit])

    def outdated_by(self, unit: int) -> int | None:
        copies = self.copies(unit)
        displaced = self.resolve(dict.fromkeys(copies, 0.0)).displaced if len(copies) > 1 else {}
        return displaced[unit][0] if unit in displaced and self._differ(unit, displaced[unit][0]) else None

    def resolve(self, relevance: Mapping[int, float]) -> Resolved:
        """`relevance` has the units in the order of their ranks."""
        groups: dict[str, dict[int, int]] = defaultdict(dict)
        for unit in relevance:
            fields = self._fields_of(unit)
            group = next((fields[name] for name in self._policy["group_by"] if fields.get(name)), "")
            if group and self._takes_part(fields):
                groups[group][unit] = self._tier(fields)
        resolved = Resolved({}, {})
        for tiers in groups.values():
            lower = self._of_lower_tiers(tiers, relevance)
            stay = [unit for unit in sorted(tiers, key=tiers.__getitem__) if unit not in lower]
            older = {}
            for unit in stay:
                if rivals := self._rivals(unit, [other for other in stay if tiers[other] == tiers[unit]]):
                    older[unit] = max(rivals, key=self._ids.__getitem__), "newer"
            resolved.displaced.update(lower | older)
            stay = [unit for unit in stay if unit not in older]
            for unit in stay:
                resolved.conflicts[unit] = [u for u in stay if u in self.copies(unit) and self._differ(u, unit)]
        return resolved

    def _of_lower_tiers(self, tiers: Mapping[int, int], relevance: Mapping[int, float]) -> dict[int, tuple[int, str]]:
        best = [unit for unit in tiers if tiers[unit] == min(tiers.values())]
        top, margin = max(best, key=lambda unit: (relevance[unit], self._ids[unit])), self._policy["margin"]

        def stays(unit: int) -> bool:
            if margin is not None and relevance[unit] - relevance[top] - margin > 1e-9:
                return True
            return self._policy["dates_by_role"] and all(self._newer(unit, other) for other in best)

        return {unit: (top, "higher-tier") for unit in tiers if unit not in best and not stays(unit)}

    def _rivals(self, unit: int, tier: Sequence[int]) -> list[int]:
        if self._policy["dates_by_role"]:
            newest = [other for other in tier if not any(self._newer(third, other) for third in tier)]
            return [other for other in newest if self._newer(other, unit)]
        dates = {other: date for other in tier if (date := next(filter(None, self._dates(other)), None))}
        if unit not in dates:
            return []
        return [other for other in dates if dates[unit] < dates[other] == max(dates.values())]

    def _newer(self, unit: int, other: int) -> bool:
        pairs = zip(self._dates(unit), self._dates(other), strict=True)
        return next((own > theirs for own, theirs in pairs if own and theirs and own != theirs), False)

    def _dates(self, unit: int) -> list[datetime | None]:
        return [_date(self._fields_of(unit).get(name, "")) for name in self._policy["date_fields"]]

    def _takes_part(self, fields: Mapping[str, str]) -> bool:
        policy = self._policy
        if policy["classes"] and (stated := _plain(fields.get(policy["class_field"], ""))):
            return stated in map(_plain, policy["classes"])
        return _fits(fields, policy["takes_part"]) and not _fits(fields, policy["exempt"])

    def _tier(self, fields: Mapping[str, str]) -> int:
        tiers: list[Any] = [*self._policy["tiers"], []]
        return next((number for number, tier in enumerate(tiers) if _fits(fields, tier)), tiers.index([]))

    def _fields_of(self, unit: int) -> dict[str, Any]:
        if unit not in self._fields:
            row, copies = self._catalogue.of(self._documents[unit]).model_dump(), self.copies(unit)
            fields = self._fields[unit] = row.pop("extra") | row | {"scope": "; ".join(row["scope"])}
            fields |= {name: self._snapshot.column(name)[unit] for name in ("unit_id", "label", "heading", "role")}
            fields["paragraph"] = self._ids[copies[0]] if len(copies) > 1 else ""
        return self._fields[unit]

    def _find_copies(self, units: Sequence[int]) -> None:
        words = {unit: set(self._words(unit)) for unit in units} if len(units) > 1 else {}
        sets: list[list[int]] = []
        for unit, own in words.items():
            for members in sets:
                last, documents = words[members[-1]], [self._documents[member] for member in members]
                if self._documents[unit] not in documents and 2 * len(own & last) >= max(len(own), len(last)):
                    break
            else:
                sets.append(members := [])
            members.append(unit)
            self._sets[unit] = members

    def _differ(self, unit: int, other: int) -> bool:
        return self._words(unit) != self._words(other)

    def _words(self, unit: int) -> list[str]:
        return re.findall(r"\w+", self._snapshot.text(unit).casefold())


def _plain(text: str) -> str:
    return text.strip().casefold()


def _fits(fields: Mapping[str, str], matches: Sequence[Mapping[str, Sequence[str]]]) -> bool:
    return any(all(_plain(fields.get(name, "")) in map(_plain, match[name]) for name in match) for match in matches)


def _date(written: str) -> datetime | None:
    text = written.strip()
    for reading in (str, _without_zone_name if ":" in text else _first_day):
        try:
            date = datetime.fromisoformat(reading(text))
        except ValueError:
            continue
        return date.replace(tzinfo=date.tzinfo or UTC)
    return None


def _without_zone_name(text: str) -> str:
    return re.sub(r" ?(z|UTC|GMT)$", "", text)


def _first_day(text: str) -> str:
    return "-".join([*parse_date(text).split("-"), "01", "01"][:3])
