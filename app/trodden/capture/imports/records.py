"""Streams the records of one JSON file: an array, an array under a known key, one object, or one object a line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import ijson

from trodden.capture.imports.decoding import RecordTooLarge, Utf8
from trodden.capture.imports.parts import ZIP_ERRORS, Part
from trodden.capture.imports.streaming import EACH, Event, Events
from trodden.domain.imports import ImportProblem
from trodden.domain.json_size import has_more_values
from trodden.domain.limits import MAX_RECORD_BYTES, MAX_RECORD_VALUES

_Path = tuple[str | None, ...]
_WRAPPERS = ((), ("results",), ("memories",), ("conversations",), ("results", "results"))
_OWN_FIELDS = ("mapping", "chat_messages", "memory")
_TOO_LARGE = f"The record is over {MAX_RECORD_BYTES:,} bytes or {MAX_RECORD_VALUES:,} values."
_UNREADABLE = (ijson.JSONError, ValueError, ArithmeticError, RecordTooLarge, *ZIP_ERRORS)


class Records:
    """Iterates over each record with its position. A record that cannot be parsed is an `ImportProblem`."""

    def __init__(self, part: Part, encoding: str | None) -> None:
        self._part, self._encoding = part, encoding
        self.stream: Utf8 | None = None

    def is_trodden_export(self) -> bool:
        with suppress(*_UNREADABLE, RecursionError):
            first = json.loads(self._open().read().lstrip().partition(b"\n")[0][:16_384])
            return isinstance(first, dict) and (first.get("format") == "trodden" or "table" in first)
        return False

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        number = 0
        try:
            if (path := self._layout()) is None:
                yield from self._by_line()
                return
            events = Events(stream := self._open())
            for record in (record for start in events.starts() for record in events.values_at(start, path)):
                stream.next_record()
                number += 1
                yield self._position(f"record {number}"), record
        except _UNREADABLE as error:
            position = self._position(f"record {number + 1}")
            yield position, ImportProblem(position, f"{_cause(error)} Nothing after this point could be read.")

    def _layout(self) -> _Path | None:
        """Where the records are; None when each has a line."""
        try:
            events = Events(self._open())
            path = _array_in(events, next(events.starts(), ("null", None)), ())
            return path or (None if self._has_a_whole_record(lines=1) else ())
        except ijson.JSONError:
            if self._has_a_whole_record(lines=2):
                return None
            raise

    def _has_a_whole_record(self, *, lines: int) -> bool:
        return any(isinstance(record, dict) for _, record in islice(self._by_line(), lines))

    def _by_line(self) -> Iterator[tuple[str, Any]]:
        """Here, unlike in an array, a record that is not JSON does not hide those that follow."""
        for number, line in enumerate(_lines(self._open()), 1):
            if line.strip():
                position = self._position(f"line {number}")
                yield position, _record_on(line.decode(), position)

    def _open(self) -> Utf8:
        self.stream = Utf8(self._part.open(), self._encoding)
        return self.stream

    def _position(self, place: str) -> str:
        return f"{self._part.name}, {place}" if self._part.name else place


def _array_in(events: Events, start: Event, path: _Path) -> _Path:
    """The path to the items of the first array that can hold records. Empty if there is none."""
    if path in _WRAPPERS and start[0] == "start_array":
        return (*path, EACH)
    if path in _WRAPPERS and start[0] == "start_map":
        for name, inner in events.fields():
            if not path and name in _OWN_FIELDS:
                break
            if found := _array_in(events, inner, (*path, name)):
                return found
    else:
        events.value(start)
    return ()


def _record_on(line: str, position: str) -> Any:
    if has_more_values(line, MAX_RECORD_VALUES):
        return ImportProblem(position, _TOO_LARGE)
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return ImportProblem(position, "The line is not JSON.")


def _lines(stream: Utf8) -> Iterator[bytes]:
    pieces: list[bytes] = []
    while data := stream.read():
        *ended, rest = data.split(b"\n")
        for piece in ended:
            stream.next_record()
            yield b"".join([*pieces, piece])
            pieces = []
        pieces.append(rest)
    yield b"".join(pieces)


def _cause(error: Exception) -> str:
    """The parser's own message quotes the file, so it is never passed on."""
    if isinstance(error, RecordTooLarge):
        return _TOO_LARGE
    if isinstance(error, ZIP_ERRORS):
        return "The zip is damaged here."
    return "The file ends too soon." if "premature EOF" in str(error) else "The file is not JSON here."
