"""One page of a list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from trodden.domain.errors import Invalid

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: Sequence[T]
    next_cursor: str | None = None


@dataclass(frozen=True, slots=True)
class Paging:
    limit: int = 100
    cursor: str | None = None

    @property
    def number(self) -> int | None:
        """The cursor of a list that is ordered by a number."""
        if self.cursor is None:
            return None
        if not (self.cursor.isascii() and self.cursor.isdigit() and len(self.cursor) <= 18):
            raise Invalid("cursor is not one that this list gave. Pass `next_cursor` back as it came.")
        return int(self.cursor)

    def page(self, rows: Sequence[T], cursor_of: Callable[[T], object]) -> Page[T]:
        """`rows` were fetched with one to spare, which shows whether more follow."""
        items = rows[: self.limit]
        return Page(items, str(cursor_of(items[-1])) if len(rows) > self.limit else None)

    def cut(self, everything: Sequence[T]) -> Page[T]:
        """A page of a short list that is already in memory."""
        start = self.number or 0
        return self.page(everything[start:], lambda _: start + self.limit)
