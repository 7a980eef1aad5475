"""Repeating the emitter's pass at an interval."""

from collections.abc import Iterator
from time import sleep

from workbench.debates.emitter import WINDOW, Emission, run_once
from workbench.errors import InputError
from workbench.store.study import StudyLike, open_study

#: Seconds.
SHORTEST_INTERVAL = 1


def run_every(
    seconds: float, dry_run: bool = False, *, threshold: int | None = None, study: StudyLike = None
) -> Iterator[Emission]:
    """Makes a pass at each interval, without end. It gives the first, and each that finds something new.

    A pass that finds nothing new is not logged, or an idle emitter would fill the store.
    """
    if not SHORTEST_INTERVAL <= seconds <= WINDOW.total_seconds():
        raise InputError(f"--every takes from {SHORTEST_INTERVAL} to {WINDOW.total_seconds():.0f} seconds (14 days).")
    home, before = open_study(study), None
    while True:
        found = run_once(dry_run=True, threshold=threshold, study=home)
        if _waiting(found) != before:
            found = found if dry_run else run_once(threshold=threshold, study=home)
            before = _waiting(found)
            yield found
        sleep(seconds)


def _waiting(emission: Emission) -> dict[str, str]:
    """Each refutation that the pass left without a debate, with what it has so far."""
    left = (found for found in emission.considered if emission.dry_run or not found)
    return {**emission.skipped, **{found.candidate.comment_id: found.reason for found in left}}
