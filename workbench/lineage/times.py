"""Instants as people give them."""

from datetime import UTC, datetime

from workbench.errors import InputError

_EXAMPLE = "such as 2025-04-30T17:00:00Z or 2025-04-30T18:00:00+01:00"


def is_now(given: datetime | str) -> bool:
    return isinstance(given, str) and given.strip().lower() == "now"


def parse_instant(given: datetime | str, present: datetime) -> datetime:
    """ISO 8601 with a time zone, or `now`, which is `present`. The result is in UTC."""
    if is_now(given):
        return present
    try:
        instant = given if isinstance(given, datetime) else datetime.fromisoformat(given.strip())
        if instant.utcoffset() is not None:
            return instant.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f'"{given}" is not a time. Give `now`, or a time with its zone, {_EXAMPLE}.') from None
    raise InputError(f'"{given}" has no time zone, so it is not one instant. Give a time {_EXAMPLE}.')


def parse_cutoff(given: datetime | str, present: datetime) -> datetime:
    """An instant that has passed: only then can nothing that is appended later change the answer."""
    cutoff = parse_instant(given, present)
    if cutoff > present:
        raise InputError(
            f"The cutoff {iso(cutoff)} is in the future, so its answer could still change. "
            "Give `now` or an earlier time."
        )
    return cutoff


def iso(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")
