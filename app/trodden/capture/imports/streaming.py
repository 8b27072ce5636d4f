"""Builds values from the streaming parser's events.

The parser's own builder spells out each event's path, which takes the square of the depth in time and memory.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import ijson

from trodden.capture.imports.decoding import RecordTooLarge, Utf8
from trodden.domain.limits import MAX_RECORD_VALUES

Event = tuple[str, Any]
EACH = None
"""The step of a path that stands for every item of an array."""


class Events:
    def __init__(self, stream: Utf8) -> None:
        self._events: Iterator[Event] = ijson.basic_parse(stream, multiple_values=True)

    def starts(self) -> Iterator[Event]:
        """The first event of each value in the file, or in the array that has just begun."""
        for event in self._events:
            if event[0] == "end_array":
                return
            yield event

    def fields(self) -> Iterator[tuple[str, Event]]:
        """Each name in the object that has just begun, with the first event of its value."""
        for kind, name in self._events:
            if kind == "end_map":
                return
            yield name, next(self._events)

    def values_at(self, start: Event, path: Sequence[str | None]) -> Iterator[Any]:
        """What lies at `path` within the value that `start` begins."""
        if not path:
            yield self.value(start)
        elif start[0] == "start_array" and path[0] is EACH:
            for item in self.starts():
                yield from self.values_at(item, path[1:])
        elif start[0] == "start_map":
            for name, inner in self.fields():
                if name == path[0]:
                    yield from self.values_at(inner, path[1:])
                else:
                    self.value(inner)
        else:
            self.value(start)

    def value(self, start: Event) -> Any:
        """Reads the rest of the value that `start` begins."""
        whole: list[Any] = []
        holders: list[Any] = [whole]
        (kind, value), name, count = start, "", 0
        while True:
            if kind == "map_key":
                name = value
            elif kind in ("end_map", "end_array"):
                holders.pop()
            else:
                if (count := count + 1) > MAX_RECORD_VALUES:
                    raise RecordTooLarge
                holder = holders[-1]
                if kind in ("start_map", "start_array"):
                    holders.append(value := {} if kind == "start_map" else [])
                if isinstance(holder, dict):
                    holder[name] = value
                else:
                    holder.append(value)
            if len(holders) == 1:
                return whole[0]
            kind, value = next(self._events)
