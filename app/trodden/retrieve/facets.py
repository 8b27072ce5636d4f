"""Filters over a whole index at once. A field becomes a column when a filter first names it, and is kept current."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from trodden.domain.filters import COMPARISONS, And, Compare, Filter, Not, OneOf, Or, holds, read_field
from trodden.domain.memory import Memory
from trodden.retrieve.arrays import Mask, grown

_MOST_FIELDS = 16
_NOTHING, _LABEL, _TEXT, _NUMBER, _TIME, _OTHER = range(6)
_CELL = np.dtype([("kind", "u1"), ("hash", "i8"), ("number", "f8")])


def _cell(value: object) -> tuple[int, int, float]:
    """Text is held as its hash, so a column keeps no words. What a cell cannot stand for is `_OTHER`."""
    if isinstance(value, str):
        return _TEXT, hash(value), 0
    if value is None or isinstance(value, bool):
        return _LABEL, hash(value), 0
    if isinstance(value, datetime):
        return _TIME, 0, value.timestamp()
    if isinstance(value, int | float) and abs(value) < 2**53:
        return _NUMBER, 0, value
    return (_OTHER if value else _NOTHING), 0, 0


class Facets:
    def __init__(self, memories: Sequence[Memory | None]) -> None:
        self._memories = memories
        self._columns: dict[str, np.ndarray] = {}

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self._columns.values())

    def refresh(self, rows: list[int]) -> None:
        for field, column in self._columns.items():
            if len(column) < len(self._memories):
                column = self._columns[field] = grown(column, len(self._memories) * 9 // 8)
            column[rows] = self._cells(field, [self._memories[row] for row in rows])

    def select(self, node: Filter) -> Mask:
        """The rows for which `matches` holds. Empty rows may come out either way."""
        selected: Mask
        match node:
            case And(parts):
                selected = np.logical_and.reduce([self.select(part) for part in parts])
            case Or(parts):
                selected = np.logical_or.reduce([self.select(part) for part in parts])
            case Not(part):
                selected = ~self.select(part)
            case _:
                selected = self._test(node)
        return selected

    def _test(self, condition: OneOf | Compare) -> Mask:
        column = self._column(condition.field)
        kinds = column["kind"]
        selected = np.zeros(len(column), bool)
        undecided = kinds == _OTHER
        wanted = [_cell(value) for value in (condition.values if isinstance(condition, OneOf) else [condition.value])]
        for kind in {cell[0] for cell in wanted}:
            part, at = ("number", 2) if kind in (_NUMBER, _TIME) else ("hash", 1)
            values = [cell[at] for cell in wanted if cell[0] == kind]
            if isinstance(condition, OneOf):
                selected |= (kinds == kind) & (kind != _OTHER) & np.isin(column[part], values)
            elif part == "number":
                selected |= (kinds == kind) & COMPARISONS[condition.op](column[part], values[0])
            else:
                undecided |= kinds == (_TEXT if kind == _TEXT else _NUMBER)
        for row in undecided.nonzero()[0].tolist():
            memory = self._memories[row]
            selected[row] = memory is not None and holds(condition, read_field(memory, condition.field))
        return selected

    def _column(self, field: str) -> np.ndarray:
        column = self._columns.pop(field, None)
        if len(self._columns) >= _MOST_FIELDS:
            del self._columns[next(iter(self._columns))]
        self._columns[field] = self._cells(field, self._memories) if column is None else column
        return self._columns[field][: len(self._memories)]

    @staticmethod
    def _cells(field: str, memories: Sequence[Memory | None]) -> np.ndarray:
        return np.array([_cell(read_field(memory, field) if memory else ()) for memory in memories], _CELL)
