"""Mem0's memories, as its `get_all` returns them."""

from decimal import Decimal
from math import isfinite
from typing import Any
from zoneinfo import ZoneInfo

from trodden.capture.fields import dig, label_at, text_at, time_at
from trodden.capture.metadata import storable
from trodden.capture.turns import without_own_context
from trodden.domain.errors import Invalid
from trodden.domain.imports import Note
from trodden.domain.limits import MAX_FACT, MAX_NESTING
from trodden.domain.text import clean


def read_note(record: Any, zone: ZoneInfo) -> Note:
    text, given = text_at(record, "memory"), dig(record, "metadata") or {}
    if not without_own_context(text).strip() or len(text) > MAX_FACT:
        raise Invalid(f"`memory` is not a text of 1 to {MAX_FACT:,} characters.")
    if not isinstance(given, dict):
        raise Invalid("`metadata` is not an object.")
    created_at = time_at(record, "created_at", zone)
    # Where the routes under /mem0 look for them.
    labels = {name: label for name in ("agent_id", "app_id", "run_id") if (label := label_at(record, name))}
    if created_at:
        labels["created_at"] = created_at.isoformat(timespec="microseconds")
    try:
        metadata = storable({**_plain(given, 0), "import": "mem0", "mem0": labels})
    except ValueError as error:
        raise Invalid(f"`metadata` {str(error).partition('. ')[0]}.") from None
    expires_at = time_at(record, "expiration_date", zone)
    return Note(id=text_at(record, "id"), text=text, occurred_at=created_at, expires_at=expires_at, metadata=metadata)


def _plain(value: Any, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise ValueError(f"is nested more than {MAX_NESTING} levels deep")
    if isinstance(value, dict):
        return {clean(name): _plain(inner, depth + 1) for name, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner, depth + 1) for inner in value]
    if isinstance(value, Decimal | float):
        return float(value) if isfinite(value) else None
    return clean(value) if isinstance(value, str) else value
