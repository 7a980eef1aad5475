"""What a filled package still lacks: its omissions, its gaps, and the status that follows."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from workbench.evidence.closure import QUALIFYING, Walk
from workbench.evidence.copies import Standing
from workbench.evidence.gaps import ORDER
from workbench.evidence.needs import Needs, defines
from workbench.evidence.scopes import Scopes
from workbench.evidence.unit_cache import UnitCache
from workbench.store.packages import INSUFFICIENT, Gap, Omission, Status
from workbench.store.snapshot import Span


class Shortfall(NamedTuple):
    status: Status
    gaps: list[Gap]
    #: Those of hits and of qualifications first.
    omissions: list[Omission]


def shortfall_of(
    needs: Needs,
    hits: Container[int],
    unplaced: Sequence[str],
    standing: Standing,
    walked: Walk,
    parts: Mapping[int, Span],
    cache: UnitCache,
    scopes: Scopes,
) -> Shortfall:
    ids = cache.snapshot.unit_ids
    first = [Omission(unit_id, "not-placed") for unit_id in unplaced]
    others: list[Omission] = []
    qualifications = []
    for position, reason in walked.left.items():
        step = walked.steps.get(position)
        omission = Omission(ids[position], reason, step.source if step else "")
        if qualifies := step is not None and step.kind in QUALIFYING:
            qualifications.append(omission)
        (first if qualifies or position in hits else others).append(omission)

    whole = [position for position in walked.taken if position not in parts]
    gaps = [*needs.gaps, *_unmet(needs, whole, cache, scopes), *_of_units(walked.taken, parts, standing, cache)]
    if not walked.taken:
        gaps.append(Gap("no-evidence", "", (_why_empty(first + others),)))
    if walked.stopped:
        gaps.append(Gap("closure-limit", "", tuple(walked.stopped)))
    if qualifications:
        gaps.append(Gap("qualification-missing", "", tuple(omission.unit_id for omission in qualifications)))
    gaps.sort(key=lambda gap: ORDER[gap.kind])

    kinds = {gap.kind for gap in gaps}
    status: Status = "sufficient"
    if "conflict" in kinds:
        status = "conflicting"
    elif kinds & INSUFFICIENT or any(omission.needed_by in needs.required for omission in qualifications):
        status = "insufficient"
    return Shortfall(status, gaps, first + others)


def possible_gaps(needs: Needs) -> list[Gap]:
    """The most that the question itself may add to its gaps, before it is known what fits."""
    missing = [Gap("required-missing", profile.profile_id, profile.units) for profile in needs.profiles]
    return [*missing, Gap("absent-definition", needs.term)] if needs.term else missing


def _unmet(needs: Needs, whole: Sequence[int], cache: UnitCache, scopes: Scopes) -> Iterator[Gap]:
    for profile in needs.profiles:
        delivered = {cache[position].unit_id for position in whole}
        if missing := tuple(unit_id for unit_id in profile.units if unit_id not in delivered):
            yield Gap("required-missing", profile.profile_id, missing)
    if needs.term:
        # One scope's definition settles nothing for another.
        fitting = (position for position in whole if scopes.covers(position, needs.scopes))
        units = ((cache[position].heading, cache[position].text) for position in fitting)
        if not defines(needs.term, units, cache.conventions):
            yield Gap("absent-definition", needs.term)


def _why_empty(omissions: Sequence[Omission]) -> str:
    reasons = {omission.reason for omission in omissions}
    if not reasons:
        return "no unit matches the question"
    if reasons <= {"not-placed", "empty"}:
        return "no hit has text in the corpus"
    if reasons <= {"not-placed", "empty", "unjustified"}:
        return "no hit could be justified from what matched"
    return "no hit fits the budget"


def _of_units(taken: Sequence[int], parts: Mapping[int, Span], standing: Standing, cache: UnitCache) -> list[Gap]:
    gaps: list[Gap] = []
    for position in taken:
        entry = cache.entry(position, parts.get(position))
        gaps += entry.gaps
        if position in standing.gaps:
            gaps += standing.gaps[position]
        if entry.current is not None and entry.current not in taken:
            gaps.append(Gap("newer-version", entry.unit_id, (cache.snapshot.unit_ids[entry.current],)))
    return gaps
