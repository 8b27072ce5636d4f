"""Times as callers write them."""

from datetime import UTC, datetime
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


@cache
def _zones() -> frozenset[str]:
    return frozenset(available_timezones())


def check_zone(name: str) -> str:
    if name not in _zones():
        raise Invalid("timezone is not a known zone. Use an IANA name such as Europe/London or UTC.")
    return name
