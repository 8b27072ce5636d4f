"""Mem0's filters, as one user and a filter in Trodden's own language."""

from typing import Any
from zoneinfo import ZoneInfo

from trodden.api.mem0.labels import KEY, PARTS, stamp
from trodden.domain.errors import Invalid
from trodden.domain.filters import COMPARISONS, And, Filter, parse_filter
from trodden.domain.times import parse_stretch

_ONE_USER = (
    "filters: Trodden keeps each user apart, so a call reads exactly one. Give one `user_id` that holds for the whole "
    "filter (no `*`, `ne`, NOT or list), and make a call for each user."
)
_OPERATORS = ("eq", "ne", "in", "nin", *COMPARISONS)
_LABELS = f"metadata.{KEY}"
Raw = dict[str, Any]


def user_in(filters: object) -> str | None:
    """The one user that every match must belong to, or None if the filter names none."""
    users: set[str | None] = set()
    for name, value in _conditions(filters):
        if name == "user_id":
            users.add(_only_user(value))
        elif name in ("AND", "OR", "NOT"):
            inner = {user_in(part) for part in _parts(name, value)}
            if (name == "OR" and len(inner) > 1) or (name == "NOT" and inner != {None}):
                raise Invalid(_ONE_USER)
            users |= inner
    if len(users - {None}) > 1:
        raise Invalid(_ONE_USER)
    return next(iter(users - {None}), None)


def parsed(filters: Raw, zone: ZoneInfo) -> Filter:
    native = translate(filters, zone)
    return parse_filter(native, zone) if native else And(())


def _conditions(filters: object) -> list[tuple[str, Any]]:
    if not isinstance(filters, dict):
        raise Invalid('filters: each part must be an object, such as {"user_id": "noor"}.')
    return list(filters.items())


def _parts(name: str, value: object) -> list[Any]:
    parts = value if isinstance(value, list) else [value]
    if not parts or not all(parts):
        raise Invalid(f"filters: `{name}` takes a list of one or more filters, none of them empty.")
    return parts


def _only_user(value: object) -> str:
    match value:
        case str(user) | {"eq": str(user)} | {"in": [str(user)]} if user != "*" and len(_operators(value)) == 1:
            return user
    raise Invalid(_ONE_USER)


def translate(filters: Raw, zone: ZoneInfo) -> Raw:
    """All but the user, whom `user_in` has found. Empty if it matches everything of theirs."""
    parts: list[Raw] = []
    for name, value in filters.items():
        if name in ("AND", "OR", "NOT"):
            inner = [translate(part, zone) for part in _parts(name, value)]
            if name == "AND":
                parts += filter(None, inner)
            elif name == "NOT" or all(inner):
                parts.append({name.lower(): inner})
        elif name in PARTS:
            parts += _compared(f"{_LABELS}.{name}", name, value)
        elif name == "metadata":
            for key, wanted in _conditions(value):
                parts += _compared(f"metadata.{key}", f"metadata.{key}", wanted)
        elif name in ("created_at", "timestamp", "updated_at"):
            parts += [_timed(name, op, operand, zone) for op, operand in _operators(value).items()]
        elif name != "user_id":
            raise Invalid(
                f"filters: Trodden does not support `{str(name)[:80]}`. "
                f"Filter on user_id, {', '.join(PARTS)}, metadata, created_at or updated_at."
            )
    return {"and": parts} if parts else {}


def _operators(value: object) -> Raw:
    if value == {}:
        raise Invalid("filters: a condition has no operator.")
    return value if isinstance(value, dict) else {"in" if isinstance(value, list) else "eq": value}


def _compared(field: str, name: str, value: object) -> list[Raw]:
    if value == "*":
        return [{field: {"ne": None}}]
    operators = _operators(value)
    for op in operators:
        if op not in _OPERATORS:
            raise Invalid(f"filters: Trodden does not support `{op}` on `{name}`. Use one of {', '.join(_OPERATORS)}.")
    return [
        {"not": {field: {"in": operand}}} if op == "nin" else {field: {op: operand}}
        for op, operand in operators.items()
    ]


def _timed(name: str, op: str, operand: object, zone: ZoneInfo) -> Raw:
    """A time is the label that a caller's `timestamp` or an update left, and otherwise the moment of capture."""
    if op not in ("eq", "ne", *COMPARISONS):
        raise Invalid(f"filters: Trodden does not support `{op}` on `{name}`. Use eq, ne, {', '.join(COMPARISONS)}.")
    first, last = map(stamp, parse_stretch(operand, zone, f"filters: `{name}`"))
    test = {"gte": first, "lte": last} if op in ("eq", "ne") else {op: last if op in ("gt", "lte") else first}
    condition: Raw = {"captured_at": test}
    for label in ("created_at", "updated_at") if name == "updated_at" else ("created_at",):
        field = f"{_LABELS}.{label}"
        condition = {"or": [{field: {"ne": None}, "and": [{field: test}]}, {field: None, "and": [condition]}]}
    return {"not": condition} if op == "ne" else condition
