"""The filter language: parsed once, then read by SQL and by the loaded index alike."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeAlias, cast, get_args
from zoneinfo import ZoneInfo

from trodden.domain.errors import Invalid
from trodden.domain.memory import Category, Channel, Kind, Layer, Memory, Origin, Status
from trodden.domain.times import parse_time

Scalar: TypeAlias = str | int | float | bool | datetime | None
Comparison = Literal["gt", "gte", "lt", "lte"]
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
METADATA = "metadata."
MAX_CONDITIONS = 200
_CHOICES: dict[str, tuple[str, ...]] = {
    "layer": get_args(Layer),
    "kind": get_args(Kind),
    "origin": get_args(Origin),
    "status": get_args(Status),
    "source": get_args(Channel),
    "sensitivity": get_args(Category),
}
_TIMES = ("occurred_at", "captured_at")
_FIELDS = (*_CHOICES, "scope", "subject", "conversation", *_TIMES)


@dataclass(frozen=True, slots=True)
class OneOf:
    """The field equals one of the values; a field that holds a list has one of them. None matches what is unset."""

    field: str
    values: tuple[Scalar, ...]


@dataclass(frozen=True, slots=True)
class Compare:
    """Numbers compare with numbers and text with text; a value of another type does not match."""

    field: str
    op: Comparison
    value: str | int | float | datetime


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: "Filter"


Filter: TypeAlias = OneOf | Compare | And | Or | Not


def parse_filter(raw: object, zone: ZoneInfo) -> Filter:
    parsed = _parse(raw, zone)
    if _size(parsed) > MAX_CONDITIONS:
        raise Invalid(f"filter: more than {MAX_CONDITIONS} conditions. Use `in` for a list of values.")
    return parsed


def _size(node: Filter) -> int:
    if isinstance(node, And | Or):
        return sum(map(_size, node.parts))
    return _size(node.part) if isinstance(node, Not) else 1


def _parse(raw: object, zone: ZoneInfo) -> Filter:
    if not isinstance(raw, dict) or not raw:
        raise Invalid('filter: each part must be an object with at least one condition, such as {"scope": "work"}.')
    parts: list[Filter] = []
    for name, value in raw.items():
        if name in ("and", "or"):
            if not isinstance(value, list) or not value:
                raise Invalid(f"filter: `{name}` takes a list of one or more filters.")
            parts.append((And if name == "and" else Or)(tuple(_parse(part, zone) for part in value)))
        elif name == "not":
            parts.append(Not(_parse({"or": value} if isinstance(value, list) else value, zone)))
        elif name in _FIELDS or (name.startswith(METADATA) and name != METADATA):
            operators = value if isinstance(value, dict) else {"eq": value}
            if not operators:
                raise Invalid(f"filter: `{name}` has no operator.")
            parts.extend(_condition(name, op, operand, zone) for op, operand in operators.items())
        else:
            raise Invalid(f"filter: unknown field `{name}`. Use one of {', '.join(_FIELDS)} or metadata.<key>.")
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def _condition(name: str, op: str, operand: object, zone: ZoneInfo) -> Filter:
    if op == "in":
        if not isinstance(operand, list):
            raise Invalid(f"filter: `in` on `{name}` takes a list.")
        return OneOf(name, tuple(_scalar(name, item, zone) for item in operand))
    if op in ("eq", "ne"):
        equal = OneOf(name, (_scalar(name, operand, zone),))
        return equal if op == "eq" else Not(equal)
    if op not in COMPARISONS:
        raise Invalid(f"filter: unknown operator `{op}` on `{name}`. Use eq, ne, in, gt, gte, lt or lte.")
    value = _scalar(name, operand, zone)
    if name in _CHOICES or value is None or isinstance(value, bool):
        raise Invalid(f"filter: `{op}` on `{name}` needs a number, a time or free text to compare.")
    return Compare(name, cast(Comparison, op), value)


def _scalar(name: str, value: object, zone: ZoneInfo) -> Scalar:
    if name.startswith(METADATA):
        if value is None or isinstance(value, str | int | float | bool):
            return value
        raise Invalid(f"filter: `{name}` takes text, a number, true, false or null. Use `in` for a list.")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise Invalid(f"filter: `{name}` must be one of {', '.join(_CHOICES[name])}. Use `in` for a list.")
    if name in _TIMES:
        return parse_time(value, zone, f"filter: `{name}`")
    if value is None or isinstance(value, str):
        return value
    raise Invalid(f"filter: `{name}` takes text or null. Use `in` for a list.")


def matches(node: Filter, memory: Memory) -> bool:
    match node:
        case And(parts):
            return all(matches(part, memory) for part in parts)
        case Or(parts):
            return any(matches(part, memory) for part in parts)
        case Not(part):
            return not matches(part, memory)
        case _:
            return holds(node, read_field(memory, node.field))


def read_field(memory: Memory, name: str) -> object:
    """A dotted metadata key is first tried as it is written, then as a path."""
    if not name.startswith(METADATA):
        return getattr(memory, name)
    key = name.removeprefix(METADATA)
    if key in memory.metadata:
        return memory.metadata[key]
    value: object = memory.metadata
    for step in key.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return value


def holds(condition: OneOf | Compare, stored: object) -> bool:
    if isinstance(condition, Compare):
        return _alike(stored, condition.value) and COMPARISONS[condition.op](stored, condition.value)
    items = stored if isinstance(stored, list | tuple) else (stored,)
    return any(_alike(item, value) and item == value for item in items for value in condition.values)


def _alike(a: object, b: object) -> bool:
    # Python counts True as 1, and JSON does not.
    return type(a) is type(b) or {type(a), type(b)} == {int, float}
