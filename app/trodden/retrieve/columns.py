"""What the index holds for every row, one array a fact. An empty row is all zeros."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden.domain.entry import Vector
from trodden.domain.memory import Memory
from trodden.retrieve.arrays import Mask, Rows, grown
from trodden.retrieve.packing import TERM, Unpacked
from trodden.retrieve.sentences import Trait
from trodden.retrieve.validity import Lifetime, is_void

_BLOCK = 8192


class Form:
    """What a row is, as far as ranking cares. The forms up to `DOCUMENT` are what was said, not what was made of it."""

    EMPTY, SAID, REPLY, DOCUMENT, CLAIM, SUMMARY, POINTER = range(7)


def form_of(memory: Memory) -> int:
    if memory.kind == "summary":
        return Form.SUMMARY
    if memory.layer != "episodic":
        return Form.POINTER if memory.layer == "pointer" else Form.CLAIM
    if memory.kind == "document" or memory.role in ("document", "tool"):
        return Form.DOCUMENT
    return Form.REPLY if memory.role in ("assistant", "system") else Form.SAID


def _doubt(memory: Memory) -> float:
    """What is taken off the score, so that a person's own words outrank a guess or a digest that matches as well."""
    if memory.status == "proposed" or memory.kind == "summary":
        return 3
    return 1.5 if form_of(memory) == Form.CLAIM and memory.origin != "stated" else 0


class Standing(NamedTuple):
    believed: Mask
    """Captured by then, and not yet found to be wrong."""
    begun: Mask
    ended: Mask

    @property
    def current(self) -> Mask:
        return self.believed & self.begun & ~self.ended


def _sign_bits(vectors: NDArray[np.int8] | Vector) -> NDArray[np.uint64]:
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64)


class Columns:
    def __init__(self, dimension: int) -> None:
        self.form = np.zeros(1, np.uint8)
        self.seq = np.zeros(1, np.int64)
        self.vector = np.zeros((1, dimension), np.int8)
        self.scale = np.zeros(1, np.float32)
        self.signs = _sign_bits(self.vector)
        self.length = np.zeros(1, np.float32)
        self.wording = np.zeros(1, np.int64)
        """A hash of the text."""
        self.traits = np.zeros(1, np.uint8)
        self.last_traits = np.zeros(1, np.uint8)
        self.promise = np.zeros(1, np.float32)
        """How likely the text is to be what some question is after."""
        self.speaker = np.zeros((1, 2), np.uint32)
        """The terms of the first and last words of the speaker's name."""
        self.conversation = np.zeros(1, np.intp)
        self.before = np.zeros(1, np.intp)
        self.after = np.zeros(1, np.intp)
        self.turn = np.zeros(1, np.intp)
        """For a claim, the last turn here that said it."""
        self.occurred = np.zeros(1)
        self.start = np.zeros(1)
        self.end = np.zeros(1)
        self.captured = np.zeros(1)
        self.retired = np.zeros(1)
        self.end_as_believed = np.zeros(1)
        self.void = np.zeros(1, bool)
        """Corrected, or a claim that was merged into another."""
        self.doubt = np.zeros(1, np.float32)

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in vars(self).values())

    def reserve(self, rows: int) -> None:
        if rows > len(self.form):
            length = max(rows + rows // 32, len(self.form) * 9 // 8 + 16)
            for name, column in vars(self).items():
                setattr(self, name, grown(column, length))
            # The scan reads one word of every row at a time.
            self.signs = np.asfortranarray(self.signs)

    def write(
        self,
        places: list[int],
        memories: Sequence[Memory],
        parts: Sequence[Unpacked],
        lifetimes: Sequence[Lifetime],
        speakers: Sequence[tuple[int, int]],
    ) -> None:
        rows = np.array(places)
        vectors = np.frombuffer(b"".join([part.vector for part in parts]), np.int8).reshape(len(rows), -1)
        self.vector[rows], self.signs[rows] = vectors, _sign_bits(vectors)
        self.scale[rows] = [part.scale for part in parts]
        self.length[rows] = [len(part.terms) // TERM.itemsize for part in parts]
        self.wording[rows] = [hash(memory.text) for memory in memories]
        self.traits[rows] = [part.traits for part in parts]
        self.last_traits[rows] = [part.last_traits for part in parts]
        told = np.bitwise_count(self.traits[rows] & (Trait.FIRST_PERSON | Trait.TIME).value)
        self.promise[rows] = 0.18 * np.log1p(np.minimum(self.length[rows], 40)) + 0.2 * told
        self.form[rows] = [form_of(memory) for memory in memories]
        self.seq[rows] = [memory.seq for memory in memories]
        self.occurred[rows] = [memory.occurred_at.timestamp() for memory in memories]
        self.void[rows] = [is_void(memory) for memory in memories]
        self.doubt[rows] = [_doubt(memory) for memory in memories]
        self.speaker[rows] = speakers
        clocks = (self.start, self.end, self.captured, self.retired, self.end_as_believed)
        for column, values in zip(clocks, zip(*lifetimes, strict=True), strict=True):
            column[rows] = values

    def clear(self, rows: list[int]) -> None:
        for column in vars(self).values():
            column[rows] = 0

    def join(self, before: int, after: int) -> None:
        if before:
            self.after[before] = after
        if after:
            self.before[after] = before

    def standing(self, rows: Rows | slice, as_of: float, known_at: float | None) -> Standing:
        believed, end = self.form[rows] != Form.EMPTY, self.end[rows]
        if known_at is None:
            believed &= ~self.void[rows]
        else:
            unretired = self.retired[rows] > known_at
            believed &= (self.captured[rows] <= known_at) & (unretired | ~self.void[rows])
            end = np.where(unretired, self.end_as_believed[rows], end)
        return Standing(believed, self.start[rows] <= as_of, end <= as_of)

    def differing_signs(self, count: int, probe: Vector) -> NDArray[np.int16]:
        """For the first `count` rows, in how many dimensions their sign is not that of the probe's one column."""
        signs, words = self.signs[:count].T, _sign_bits(probe.T).T
        # In blocks that stay in the processor's cache.
        blocks = (np.bitwise_count(signs[:, at : at + _BLOCK] ^ words) for at in range(0, count, _BLOCK))
        return np.concatenate([np.add.reduce(block, dtype=np.int16) for block in blocks])

    def cosines(self, rows: Rows, probes: Vector) -> Vector:
        """Each row's vector against each column of `probes`."""
        cosines: Vector = (self.vector.take(rows, axis=0).astype(np.float32) @ probes) * self.scale[rows][:, None]
        return cosines
