"""Noticing that a new lineage holds much the same occurrences as an earlier one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from workbench.errors import CheckError
from workbench.lineage.entries import Entries
from workbench.lineage.graph import Lineage
from workbench.lineage.identity import SAME_COHORT_SHARE, occurrence_keys
from workbench.store.store import Store


def overlaps(store: Store, lineages: Sequence[Lineage], only: str | None = None) -> Iterator[str]:
    """A notice for each lineage that began with most of an earlier one's occurrences, or with most of its own in it.

    That may be right, as for two stages of one selection, so it is not refused. `lineages` are oldest first, and
    `only` is a lineage id that each notice must concern.
    """

    @cache
    def keys(entries: str, identified_by: tuple[str, ...]) -> set[object]:
        # Damage is for `manifest check` to report.
        with suppress(CheckError):
            return occurrence_keys(Entries.load(store, entries), identified_by)
        return set()

    for index, new in enumerate(lineages):
        for old in lineages[:index]:
            if only not in (None, new.lineage_id, old.lineage_id):
                continue
            columns = new.first.manifest.identified_by
            by = tuple(columns) if columns == old.first.manifest.identified_by else ()
            own = keys(new.first.manifest.entries, by)
            for version in (*old.heads(), old.first):
                theirs = keys(version.manifest.entries, by)
                if (shared := len(own & theirs)) > SAME_COHORT_SHARE * min(len(own), len(theirs)):
                    yield (
                        f'"{new.cohort}" ({new.lineage_id}) has much in common with "{old.cohort}" ({old.lineage_id}): '
                        f"{shared:,} of its first {len(own):,} occurrences. They are separate lineages, so no "
                        "difference between them has a reason, and counting both counts those twice. If it corrects "
                        f'that cohort, use `workbench manifest replace {old.lineage_id}`, or `cohort = "{old.cohort}"` '
                        "in a protocol."
                    )
                    break
