"""Telling whether two occurrences, or two cohorts, are the same thing under other names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from workbench.lineage.entries import Change, Entries, State

#: The share of the smaller table's entries that two tables must have in common to be the same cohort.
#: Unrelated files that number their rows alike share ids, but not this many entries.
SAME_COHORT_SHARE = 0.5
#: Up to this many shared ids count as kept whatever their text, since one correction may reword them all.
ALL_REWORDED = 3


def normalise(text: str) -> str:
    """Text without its case, accents, punctuation and spacing."""
    folded = unicodedata.normalize("NFKD", text.casefold())
    if not folded.isascii():
        folded = "".join(letter for letter in folded if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", folded.casefold()))


def same_name(one: str, other: str) -> bool:
    """Whether two names of a cohort or a regime differ only in case, accents or punctuation."""
    return (normalise(one) or one) == (normalise(other) or other)


def kept_occurrences(old: Entries, new: Entries, identified_by: Sequence[str]) -> int:
    """How many occurrences are in both. Past `ALL_REWORDED` shared ids, the identifying columns must match too."""
    shared = old.states.keys() & new.states.keys()
    if not identified_by or len(shared) <= ALL_REWORDED:
        return len(shared)
    indices = [new.columns.index(name) for name in identified_by]
    pairs = ((old.states[key], new.states[key]) for key in shared)
    return sum(was == now or _identity(was, indices) == _identity(now, indices) for was, now in pairs)


def occurrence_keys(entries: Entries, identified_by: Sequence[str]) -> set[object]:
    """What each occurrence is known by in any lineage: its identifying columns, or else its id."""
    indices = [entries.columns.index(name) for name in identified_by]
    return {_identity(state, indices) or _loosely(key) for key, state in entries.states.items()}


def resembles(old: Entries, new: Entries) -> bool:
    """Whether enough entries are identical to take `new` for a version of `old` without being told so."""
    same = len(old.states.items() & new.states.items())
    return same > 0 and same >= SAME_COHORT_SHARE * min(len(old), len(new))


def returns(
    added: Iterable[Change], corrected: Iterable[Change], columns: Sequence[str], identified_by: Sequence[str]
) -> Iterator[tuple[Change, Change]]:
    """Finds removed or changed occurrences that come back under a new id, as (addition, earlier change).

    They are matched by the identifying columns, or by ids that differ only as a spreadsheet alters them: `007` and `7`.
    """
    indices = [columns.index(name) for name in identified_by]
    gone: dict[str | State, Change] = {}
    for change in corrected:
        if change.after is None:
            gone[_loosely(change.occurrence_id)] = change
        if (was := _identity(change.before, indices)) and was != _identity(change.after, indices):
            gone[was] = change
    for change in added:
        earlier = gone.get(_identity(change.after, indices)) or gone.get(_loosely(change.occurrence_id))
        if earlier and earlier.occurrence_id != change.occurrence_id:
            yield change, earlier


def renames(changes: Sequence[Change], past: Iterable[Change]) -> Iterator[tuple[Change, Change]]:
    """Finds once corrected occurrences that are removed and added again under a new id, as (addition, removal).

    Without identifying columns, equal values are the only sign of this. Only additions whose reason is `correction`
    count, so a `late-entry` is believed to be new.
    """
    corrected = {change.occurrence_id for change in past if change.kind == "changed"}
    leaving = {one.before: one for one in changes if one.kind == "removed" and one.occurrence_id in corrected}
    for change in changes:
        if change.kind == "added" and change.reason == "correction" and change.after in leaving:
            yield change, leaving[change.after]


def _identity(state: State | None, indices: Sequence[int]) -> State:
    cells = tuple(normalise(state[index]) for index in indices) if state else ()
    return cells if any(cells) else ()


def _loosely(occurrence_id: str) -> str:
    return occurrence_id.casefold().lstrip("0")
