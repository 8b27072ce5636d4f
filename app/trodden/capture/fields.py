"""Reads fields of JSON that someone else shaped, where any of them may be missing or of another type."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from trodden.domain.errors import Invalid
from trodden.domain.limits import MAX_LABEL
from trodden.domain.text import clean
from trodden.domain.times import parse_time
from trodden.govern.secrets import redact

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 1e11


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str:
    """Text or a whole number, and else nothing."""
    found = dig(value, *path)
    return clean(str(found)) if isinstance(found, str | int) and not isinstance(found, bool) else ""


def label_at(value: Any, *path: str) -> str | None:
    """A short name, on one line."""
    return " ".join(redact(text_at(value, *path)[: 8 * MAX_LABEL]).split())[:MAX_LABEL] or None


def list_at(value: Any, *path: str) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def time_at(value: Any, name: str, zone: ZoneInfo) -> datetime | None:
    """RFC 3339, or seconds or milliseconds since 1970. None when the field is absent or empty."""
    found = dig(value, name)
    if not found:
        return None
    with suppress(ValueError, TypeError, OverflowError, OSError):
        if not isinstance(found, str) or len(found) > len("20260301"):
            number = float(found)
            found = datetime.fromtimestamp(number / 1000 if number >= _MILLISECONDS_FROM else number, UTC).isoformat()
    return parse_time(found, zone, name)


def first_time(value: Any, *names: str) -> datetime | None:
    """The first of these fields that holds a time."""
    for name in names:
        with suppress(Invalid):
            if moment := time_at(value, name, ZoneInfo("UTC")):
                return moment
    return None
