"""Times as callers write them."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from trodden.domain.errors import Invalid

# Far enough from the ends of the calendar that no zone or span of days overflows.
_YEARS = range(1000, 9001)


def utcnow() -> datetime:
    return datetime.now(UTC)


def parse_time(value: object, zone: ZoneInfo, name: str) -> datetime:
    """RFC 3339, where a time with no offset, or a bare date, is in `zone`."""
    try:
        moment = datetime.fromisoformat(value.strip().upper()) if isinstance(value, str) else None
    except ValueError:
        moment = None
    if moment is None or moment.year not in _YEARS:
        raise Invalid(
            f"{name} is not a time in the years 1000 to 9000. "
            "Write it as 2026-03-01, 2026-03-01 09:30 or 2026-03-01T09:30:00Z."
        )
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def parse_stretch(value: object, zone: ZoneInfo, name: str) -> tuple[datetime, datetime]:
    """The first and last moment that a time names: one and the same, unless it is a bare date."""
    first = parse_time(value, zone, name)
    try:
        day = date.fromisoformat(str(value).strip().upper())
    except ValueError:
        return first, first
    return first, datetime.combine(day + timedelta(1), time(), zone).astimezone(UTC) - timedelta(microseconds=1)


@cache
def _zones() -> frozenset[str]:
    return frozenset(available_timezones())


def check_zone(name: str) -> str:
    if name not in _zones():
        raise Invalid("timezone is not a known zone. Use an IANA name such as Europe/London or UTC.")
    return name
