"""A value as it is kept: free of secrets, with its sensitive spans marked so that consent is judged when it is read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any

import msgspec

from trodden.domain.limits import MAX_NESTING
from trodden.domain.memory import Category, Span
from trodden.domain.pointer import MAX_VALUE_BYTES
from trodden.domain.text import GAP, blank, clean, readable
from trodden.govern.secrets import REDACTED, redact_json
from trodden.govern.sensitivity import classify
from trodden.pointers.resolver import RunFailed

_LONGEST_FIELD = 200
_ANY_DIGIT = str.maketrans("0123456789", "1" * 10)


@dataclass(frozen=True, slots=True)
class Mark:
    leaf: int
    """Counted in the order of `leaves`."""
    start: int
    end: int
    categories: tuple[Category, ...]


@dataclass(frozen=True, slots=True)
class Value:
    data: Any
    marks: tuple[Mark, ...] = ()

    @property
    def sensitive(self) -> dict[Category, int]:
        return dict(Counter(category for mark in self.marks for category in mark.categories))

    def shown(self, allowed: Collection[Category]) -> Any:
        hidden: dict[int, list[Span]] = defaultdict(list)
        for mark in self.marks:
            if not all(category in allowed for category in mark.categories):
                hidden[mark.leaf].append(Span(mark.start, mark.end))
        if not hidden:
            return self.data
        places = count()

        def veil(leaf: Any) -> Any:
            if not (spans := hidden.get(next(places))):
                return leaf
            return readable(blank(leaf, spans)) if isinstance(leaf, str) else GAP

        return _mapped(self.data, veil, str)


_DECODER = msgspec.json.Decoder(Value)


def encode(value: Value) -> bytes:
    return within_size(msgspec.json.encode(value))


def decode(body: bytes) -> Value:
    return _DECODER.decode(body)


def within_size(body: bytes) -> bytes:
    if len(body) > MAX_VALUE_BYTES:
        raise RunFailed(f"The value is larger than {MAX_VALUE_BYTES:,} bytes.")
    return body


def screen(data: Any, secrets: Sequence[str] = ()) -> Value:
    """`secrets` went out with the request, and a source may echo them."""

    def tidy(leaf: Any) -> Any:
        if not isinstance(leaf, str):
            return REDACTED if secrets and str(leaf) in secrets else leaf
        leaf = clean(leaf)
        for secret in secrets:
            leaf = leaf.replace(secret, REDACTED)
        return leaf

    tidied = _mapped(data, tidy, lambda name: tidy(str(name)))
    within_size(msgspec.json.encode(tidied))
    redacted = redact_json(tidied)
    return Value(redacted, tuple(_marks(redacted)))


def leaves(data: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each scalar, with the name of the field that holds it."""
    if isinstance(data, dict):
        for field, item in data.items():
            yield from leaves(item, field)
    elif isinstance(data, list):
        for item in data:
            yield from leaves(item, name)
    else:
        yield name, data


def as_text(data: Any) -> str:
    return data if isinstance(data, str) else msgspec.json.format(msgspec.json.encode(data), indent=0).decode()


def _mapped(data: Any, on_leaf: Callable[[Any], Any], on_name: Callable[[Any], str], depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise RunFailed(f"The value is nested more than {MAX_NESTING} levels deep.")
    if isinstance(data, dict):
        return {on_name(name): _mapped(item, on_leaf, on_name, depth + 1) for name, item in data.items()}
    if isinstance(data, list | tuple):
        return [_mapped(item, on_leaf, on_name, depth + 1) for item in data]
    return on_leaf(data)


def _marks(data: Any) -> Iterator[Mark]:
    classified = lru_cache(maxsize=4096)(classify)
    for place, (name, leaf) in enumerate(leaves(data)):
        if leaf is None:
            continue
        # Numbers of one shape are alike here, so a long table is classified once for each column.
        text = leaf if isinstance(leaf, str) else str(leaf).translate(_ANY_DIGIT)
        # A short value may be sensitive only by its field's name, as in {"salary": 52000}.
        label = f"{name[:_LONGEST_FIELD].replace('_', ' ')}: " if name and len(text) <= _LONGEST_FIELD else ""
        for span in classified(label + text):
            start, end = max(span.start - len(label), 0), span.end - len(label)
            yield Mark(place, start, end if end > 0 else len(text), span.categories)
