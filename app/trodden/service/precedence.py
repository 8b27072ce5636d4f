"""Questions go before bulk work in the same process, where both need the interpreter's lock."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# Under questions that never pause, an import still moves faster than a worker reads it.
_LONGEST_WAIT_S = 0.01


class Precedence:
    def __init__(self) -> None:
        self._questions = 0
        self._clear = threading.Event()
        self._clear.set()

    @contextmanager
    def question(self) -> Iterator[None]:
        """On the event loop."""
        self._questions += 1
        self._clear.clear()
        try:
            yield
        finally:
            self._questions -= 1
            if not self._questions:
                self._clear.set()

    def between_questions(self, items: Iterable[T]) -> Iterator[T]:
        """In a thread."""
        for item in items:
            self._clear.wait(_LONGEST_WAIT_S)
            yield item
