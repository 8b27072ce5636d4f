"""Which rows hold each term, as a few sorted runs of integers: the term, then the row, then the count."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden.retrieve.arrays import Rows
from trodden.retrieve.packing import TERM

_COUNT = np.uint64(0xFF)
_ROW = np.uint64(0xFFFFFF)
_ROW_AND_COUNT = 0xFFFFFFFF
# Runs stop merging at this length, so no write pays for sorting a large index.
_LONGEST_MERGE = 1 << 19


class Found(NamedTuple):
    """One item for each row that holds a term. `terms` are places in the list that was asked for."""

    terms: Rows
    rows: Rows
    counts: NDArray[np.uint8]


class Postings:
    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)

    def add(self, rows: Sequence[int], terms: Sequence[bytes]) -> None:
        keys, counts = np.unique(_keys(rows, terms), return_counts=True)
        run = keys | np.minimum(counts, 255).astype(np.uint64)
        while self._runs and len(self._runs[-1]) < min(4 * len(run), _LONGEST_MERGE):
            run = np.concatenate((self._runs.pop(), run))
            run = np.sort(run[run & _COUNT > 0])
        if len(run):
            self._runs.append(run)

    def remove(self, rows: Sequence[int], terms: Sequence[bytes]) -> None:
        """A count of zero keeps the run in order, and goes at the next merge."""
        keys = _keys(rows, terms)
        for run in self._runs:
            places = np.minimum(run.searchsorted(keys), len(run) - 1)
            held = run[places] & ~_COUNT == keys
            run[places[held]] = keys[held]

    def find(self, terms: Sequence[int]) -> Found:
        bounds = np.array([key for term in terms for key in (term << 32, term << 32 | _ROW_AND_COUNT)], np.uint64)
        pieces, owners, lengths = [bounds[:0]], [0], [0]
        for run in self._runs:
            edges = run.searchsorted(bounds).tolist()
            for owner, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
                if start < end:
                    pieces.append(run[start:end])
                    owners.append(owner)
                    lengths.append(end - start)
        items, places = np.concatenate(pieces), np.array(owners).repeat(lengths)
        counts = items.astype(np.uint8)
        if not counts.all():
            items, places, counts = items[counts > 0], places[counts > 0], counts[counts > 0]
        return Found(places, (items >> np.uint64(8) & _ROW).astype(np.intp), counts)


def _keys(rows: Sequence[int], terms: Sequence[bytes]) -> NDArray[np.uint64]:
    hashes = np.frombuffer(b"".join(terms), TERM).astype(np.uint64)
    owners = np.array(rows, np.uint64).repeat([len(each) // TERM.itemsize for each in terms])
    return hashes << np.uint64(32) | owners << np.uint64(8)
