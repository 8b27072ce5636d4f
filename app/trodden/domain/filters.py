"""The filter language: parsed once, then read by SQL and by the loaded index alike."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeAlias, cast, get_args
from zoneinfo import ZoneInfo

from trodden.domain.errors import Invalid
from trodden.domain.limits import MAX_CONDITIONS, MAX_IDS, MAX_LABEL
from trodden.domain.memory import Category, Channel, Kind, Layer, Memory, Origin, Status
from trodden.domain.times import parse_stretch

Scalar: TypeAlias = str | int | float | bool | datetime | None
Comparison = Literal["gt", "gte", "lt", "lte"]
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
METADATA = "metadata."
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
    conditions = list(_conditions(parsed))
    if len(conditions) > MAX_CONDITIONS:
        raise Invalid(f"filter: more than {MAX_CONDITIONS} conditions. Use `in` for a list of values.")
    if sum(len(one.values) for one in conditions if isinstance(one, OneOf)) > MAX_IDS:
        raise Invalid(f"filter: more than {MAX_IDS:,} values. Make a call for each part of them.")
    return parsed


def _conditions(node: Filter) -> Iterator[OneOf | Compare]:
    if isinstance(node, OneOf | Compare):
        yield node
    else:
        for part in (node.part,) if isinstance(node, Not) else node.parts:
            yield from _conditions(part)


def _parse(raw: object, zone: ZoneInfo) -> Filter:
    if not isinstance(raw, dict) or not raw:
        raise Invalid('filter: each part must be an object with at least one condition, such as {"scope": "work"}.')
    parts: list[Filter] = []
    for name, value in raw.items():
        if len(name) > len(METADATA) + MAX_LABEL:
            raise Invalid(f"filter: a field's name is longer than {MAX_LABEL} characters.")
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
        return _one_of(name, operand, zone)
    if op in ("eq", "ne"):
        equal = _one_of(name, [operand], zone)
        return equal if op == "eq" else Not(equal)
    if op not in COMPARISONS:
        raise Invalid(f"filter: unknown operator `{op[:80]}` on `{name}`. Use eq, ne, in, gt, gte, lt or lte.")
    if name in _TIMES:
        first, last = parse_stretch(operand, zone, f"filter: `{name}`")
        return Compare(name, cast(Comparison, op), last if op in ("gt", "lte") else first)
    value = _scalar(name, operand)
    if name in _CHOICES or value is None or isinstance(value, bool):
        raise Invalid(f"filter: `{op}` on `{name}` needs a number, a time or free text to compare.")
    return Compare(name, cast(Comparison, op), value)


def _one_of(name: str, values: list[object], zone: ZoneInfo) -> Filter:
    if name not in _TIMES:
        return OneOf(name, tuple(_scalar(name, value) for value in values))
    stretches = [parse_stretch(value, zone, f"filter: `{name}`") for value in values]
    parts: list[Filter] = [
        And((Compare(name, "gte", first), Compare(name, "lte", last))) for first, last in stretches if first < last
    ]
    if len(parts) < len(values) or not values:
        parts.append(OneOf(name, tuple(first for first, last in stretches if first == last)))
    return parts[0] if len(parts) == 1 else Or(tuple(parts))


def _scalar(name: str, value: object) -> Scalar:
    if name.startswith(METADATA):
        if value is None or isinstance(value, str | int | float | bool):
            return value
        raise Invalid(f"filter: `{name}` takes text, a number, true, false or null. Use `in` for a list.")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise Invalid(f"filter: `{name}` must be one of {', '.join(_CHOICES[name])}. Use `in` for a list.")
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
