"""Who supersedes whom: a pure function of hits and a policy, whatever the order of the hits."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, Literal, NamedTuple, TypeAlias

from workbench.evidence.policies.schema import Match, Policy
from workbench.tables.dates import parse_date

Metadata: TypeAlias = Mapping[str, Any]

#: Far above the error of binary fractions, and far below any difference in relevance that means something.
TOLERANCE = 1e-9

_UTC_NAME = re.compile(r" ?(?:z|UTC|GMT)$")


@dataclass(slots=True)
class Hit:
    hit_id: str
    #: The score that it had before any supersession.
    score: float
    #: As `group_of` gives it.
    group: str
    metadata: Metadata


class Displaced(NamedTuple):
    #: The index of the hit that displaced it.
    by: int
    rule: Literal["higher-tier", "newer"]


class Retained(NamedTuple):
    relevance: float
    superior_relevance: float


class Outcome(NamedTuple):
    """By index of the hit. No hit is both displaced and retained."""

    displaced: dict[int, Displaced]
    retained: dict[int, Retained]
    #: For each group, the hits that take part and were not displaced.
    survivors: list[list[int]]
    #: Hits that counted as undated beside others of their tier, although they state a date in some other form.
    unreadable: list[int]


def resolve(hits: Sequence[Hit], policy: Policy) -> Outcome:
    outcome = Outcome({}, {}, [], [])
    for tiers in _groups(hits, policy):
        best, *lower = (tiers[tier] for tier in sorted(tiers))
        standing = [best, *_by_tier(best, lower, hits, policy, outcome)]
        for tier in standing:
            if len(tier) > 1:
                _by_date(tier, hits, policy, outcome)
        outcome.survivors.append([index for tier in standing for index in tier if index not in outcome.displaced])
    return outcome


def group_of(metadata: Metadata, policy: Policy) -> str:
    """Empty for a hit that is in no group. Raises `ValueError` if the field holds no id."""
    for name in policy.group_by:
        if name in metadata and (value := metadata[name]) is not None and value != "":
            if isinstance(value, (list, dict)):
                raise ValueError(f'"{name}" is not one id')
            return str(value)
    return ""


def relevance_of(hit: Hit, policy: Policy) -> float:
    """What the policy's margin is applied to."""
    return _relevance(hit, policy.relevance_fields)


def date_of(hit: Hit, policy: Policy, beside: Hit | None = None) -> str | None:
    """The date by which the policy compares a hit with another, after its field's name: `effective 2029-04-01`."""
    dated = [name for name in policy.date_fields if _instant(hit.metadata.get(name))]
    if policy.dates_by_role and beside:
        others = {name: _instant(beside.metadata.get(name)) for name in dated}
        dated = [name for name in dated if others[name] not in (None, _instant(hit.metadata[name]))] or dated
    return f"{dated[0]} {hit.metadata[dated[0]]}" if dated else None


def is_number(value: object) -> bool:
    return isinstance(value, (float, int)) and type(value) is not bool and math.isfinite(value)


def _folded(value: object) -> str:
    return "" if value is None else str(value).strip().casefold()


def _groups(hits: Sequence[Hit], policy: Policy) -> Iterator[dict[int, list[int]]]:
    """For each group, the indices of the hits that take part, by tier."""
    groups: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, hit in enumerate(hits):
        if hit.group and (tier := _tier(hit.metadata, policy)) is not None:
            groups[hit.group][tier].append(index)
    return iter(groups.values())


def _tier(metadata: Metadata, policy: Policy) -> int | None:
    """`None` for a hit that takes no part."""

    def matches(options: Sequence[Match]) -> bool:
        return any(
            all(_folded(metadata.get(name)) in map(_folded, values) for name, values in match.items())
            for match in options
        )

    if policy.classes and (stated := _folded(metadata.get(policy.class_field))):
        if stated not in map(_folded, policy.classes):
            return None
    elif not matches(policy.takes_part) or matches(policy.exempt):
        return None
    rest = policy.tiers.index([]) if [] in policy.tiers else len(policy.tiers)
    return next((tier for tier, options in enumerate(policy.tiers) if matches(options)), rest)


def _by_tier(
    best: list[int], lower: list[list[int]], hits: Sequence[Hit], policy: Policy, outcome: Outcome
) -> list[list[int]]:
    """Settles the hits below the best tier, and returns those that stay, by tier."""
    fields, margin, by_role = policy.relevance_fields, policy.margin, policy.dates_by_role
    superior, _, top = max([(_relevance(hits[index], fields), hits[index].hit_id, index) for index in best])
    displaced = Displaced(top, "higher-tier")
    standing: list[list[int]] = []
    for tier in lower:
        standing.append(staying := [])
        for index in tier:
            relevance = _relevance(hits[index], fields)
            # In binary 0.8 - 0.15 is above 0.65, and a hit exactly at the margin must be superseded.
            if margin is not None and relevance - superior - margin > TOLERANCE:
                outcome.retained[index] = Retained(relevance, superior)
                staying.append(index)
            elif by_role and all(_is_newer(hits[index], hits[other], policy) for other in best):
                staying.append(index)
            else:
                outcome.displaced[index] = displaced
    return standing


def _by_date(tier: list[int], hits: Sequence[Hit], policy: Policy, outcome: Outcome) -> None:
    if policy.dates_by_role:
        for index in tier:
            newer = [other for other in tier if _is_newer(hits[other], hits[index], policy)]
            # Dates of different roles can disagree in a circle, which must not displace every copy.
            if current := [other for other in newer if not any(_is_newer(hits[i], hits[other], policy) for i in tier)]:
                outcome.displaced[index] = Displaced(max(current, key=lambda other: hits[other].hit_id), "newer")
                outcome.retained.pop(index, None)
        return
    fields = policy.date_fields
    dated = [(when, hits[index].hit_id, index) for index in tier if (when := _first_date(hits[index].metadata, fields))]
    if len(dated) < len(tier):
        undated = set(tier).difference(index for _, _, index in dated)
        outcome.unreadable.extend(index for index in undated if any(map(hits[index].metadata.get, fields)))
    if dated:
        newest, _, top = max(dated)
        displaced = Displaced(top, "newer")
        for when, _, index in dated:
            if when < newest:
                outcome.displaced[index] = displaced
                outcome.retained.pop(index, None)


def _relevance(hit: Hit, fields: Sequence[str]) -> float:
    for name in fields:
        if name in hit.metadata and is_number(hit.metadata[name]):
            return float(hit.metadata[name])
    return hit.score


def _is_newer(hit: Hit, other: Hit, policy: Policy) -> bool:
    """By the first date field in which the two are both dated and differ."""
    for name in policy.date_fields:
        own, others = _instant(hit.metadata.get(name)), _instant(other.metadata.get(name))
        if own and others and own != others:
            return own > others
    return False


def _first_date(metadata: Metadata, fields: Sequence[str]) -> datetime | None:
    for name in fields:
        if name in metadata and (when := _instant(metadata[name])):
            return when
    return None


def _instant(value: object) -> datetime | None:
    """ISO 8601, or a day that leaves no doubt. No zone means UTC; a year, month or day means its first instant."""
    return _parsed(str(value)) if isinstance(value, (str, date)) else None


def _parsed(written: str) -> datetime | None:
    text = written.strip()
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        try:
            # `parse_date` leaves off a time of day, which would make the later of two hits of one day the older.
            plain = _UTC_NAME.sub("", text) if ":" in text else f"{parse_date(text)}-01-01"[:10]
            when = datetime.fromisoformat(plain)
        except ValueError:
            return None
    return when if when.tzinfo else datetime.combine(when, when.time(), UTC)
