"""The visibility rule and the filter language as SQL over `memories`. Its twin is `domain.filters.matches`."""

from datetime import datetime
from typing import Any

from sqlalchemy import ARRAY, ColumnElement, Numeric, Text, and_, any_, case, false, func, literal, not_, or_, true
from sqlalchemy.dialects.postgresql import JSONB

from trodden.domain.filters import COMPARISONS, METADATA, And, Compare, Filter, Not, OneOf, Or
from trodden.domain.user import Reader
from trodden.store.tables.base import Texts
from trodden.store.tables.memories import memories
from trodden.store.tenant import among

_LAPSED = and_(memories.c.status == "active", memories.c.valid_until <= func.now())
STATUS = case(
    (memories.c.hidden == "revoked", "revoked"),
    (and_(_LAPSED, memories.c.superseded_by.is_not(None)), "superseded"),
    (_LAPSED, "expired"),
    else_=memories.c.status,
)
"""The status that a caller sees. Validity is judged when read, and does not wait for a job."""


def visible(reader: Reader) -> ColumnElement[bool]:
    return true() if reader.governs else memories.c.hidden.is_(None)


def text_for(reader: Reader) -> ColumnElement[str]:
    return memories.c.text if reader.governs else func.coalesce(memories.c.veiled, memories.c.text)


def condition(node: Filter, reader: Reader) -> ColumnElement[bool]:
    match node:
        case And(parts):
            return and_(true(), *(condition(part, reader) for part in parts))
        case Or(parts):
            return or_(*(condition(part, reader) for part in parts))
        case Not(part):
            # SQL's "unknown" for an unset field must count as "does not match" before it is negated.
            return not_(func.coalesce(condition(part, reader), false()))
    if node.field.startswith(METADATA):
        return _on_metadata(node)
    column: ColumnElement[Any] = STATUS if node.field == "status" else memories.c[node.field]
    if isinstance(node, Compare):
        ordered = column if isinstance(node.value, datetime) else column.collate("C")
        return _compare(ordered, node)
    if node.field == "sensitivity":
        seen = [value for value in node.values if reader.governs or value in reader.user.categories("allow")]
        return memories.c.sensitivity.op("&&", is_comparison=True)(literal(seen, Texts))
    listed = among(column, [value for value in node.values if value is not None])
    return or_(listed, column.is_(None)) if None in node.values else listed


def _on_metadata(node: OneOf | Compare) -> ColumnElement[bool]:
    key = node.field.removeprefix(METADATA)
    stored = func.coalesce(
        memories.c.metadata.op("->", return_type=JSONB)(literal(key, Text)),
        memories.c.metadata.op("#>", return_type=JSONB)(literal(key.split("."), Texts)),
        literal(None, JSONB),
    )
    if isinstance(node, OneOf):
        # Containment finds a value both where it stands alone and inside a list.
        wanted = literal(list(node.values), ARRAY(JSONB, dimensions=1))
        return stored.op("@>", is_comparison=True)(any_(wanted))
    plain = stored.op("#>>", return_type=Text)(literal([], Texts))
    if isinstance(node.value, str):
        return and_(func.jsonb_typeof(stored) == "string", _compare(plain.self_group().collate("C"), node))
    number = case((func.jsonb_typeof(stored) == "number", plain.cast(Numeric)))
    result: ColumnElement[bool] = COMPARISONS[node.op](number, literal(str(node.value), Text).cast(Numeric))
    return result


def _compare(column: ColumnElement[Any], node: Compare) -> ColumnElement[bool]:
    result: ColumnElement[bool] = COMPARISONS[node.op](column, node.value)
    return result
