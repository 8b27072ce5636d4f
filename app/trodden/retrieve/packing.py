"""The bytes of an analysis: a header, the vector, then the sentences, their terms and their vectors."""

import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden.domain.entry import Vector
from trodden.domain.errors import Unavailable
from trodden.retrieve.sentences import Sentence

VERSION = 1
SENTENCE = np.dtype([("end", "<u4"), ("terms", "<u2"), ("traits", "u1"), ("scale", "<f2")])
"""`scale` makes the sentence's vector unit length, and is 0 when it has none."""
TERM = np.dtype("<u4")

# Version, dimension, the vector's scale, sentences, terms, the traits of any sentence, those of the last.
_HEADER = struct.Struct("<BHfIIBB")
_MIDDLE = 7.5
# Sixteen levels lose least when they span 2.7 standard deviations either side of zero.
_STEP = 0.335


class Unpacked(NamedTuple):
    scale: float
    traits: int
    last_traits: int
    vector: bytes
    sentences: bytes
    terms: bytes
    sentence_vectors: bytes


def pack(vector: Vector, sentences: Sequence[Sentence], vectors: Mapping[int, Vector]) -> bytes:
    """The whole vector takes a byte a dimension, and those of sentences (by their place) half a byte."""
    whole = np.rint(vector * (127 / np.abs(vector).max()))
    table = np.array([(each.end, len(each.terms), each.traits, 0) for each in sentences], SENTENCE)
    terms = np.array([term for each in sentences for term in each.terms], TERM)
    halves = b""
    if places := sorted(vectors):
        stacked = np.array([vectors[place] for place in places])
        steps = _STEP * np.sqrt((stacked * stacked).mean(axis=1, keepdims=True)) + 1e-9
        levels = np.rint(stacked / steps + _MIDDLE).clip(0, 15).astype(np.uint8)
        table["scale"][places] = 1 / np.linalg.norm(levels - _MIDDLE, axis=1)
        half = len(vector) // 2
        halves = (levels[:, :half] | levels[:, half:] << 4).tobytes()
    traits = int(np.bitwise_or.reduce(table["traits"]))
    scale = 1 / np.linalg.norm(whole)
    header = _HEADER.pack(VERSION, len(vector), scale, len(table), len(terms), traits, sentences[-1].traits)
    return b"".join((header, whole.astype(np.int8).tobytes(), table.tobytes(), terms.tobytes(), halves))


def unpack(packed: bytes, dimension: int) -> Unpacked:
    version, size, scale, sentences, terms, traits, last_traits = _HEADER.unpack_from(packed)
    if version != VERSION or size != dimension:
        raise Unavailable("A memory was indexed by another version or embedding model. Run `trodden reembed`.")
    table_at = _HEADER.size + dimension
    terms_at = table_at + sentences * SENTENCE.itemsize
    halves_at = terms_at + terms * TERM.itemsize
    return Unpacked(
        scale,
        traits,
        last_traits,
        packed[_HEADER.size : table_at],
        packed[table_at:terms_at],
        packed[terms_at:halves_at],
        packed[halves_at:],
    )


def sentence_cosines(halves: bytes, scales: NDArray[np.float32], probes: Vector) -> NDArray[np.float32]:
    """Each packed sentence vector against each column of `probes`."""
    half = len(probes) // 2
    levels = np.frombuffer(halves, np.uint8).reshape(-1, half)
    # A byte is its low half plus sixteen times its high half, so it need not be masked.
    low, high = probes[:half], probes[half:]
    products = levels.astype(np.float32) @ low + (levels >> 4).astype(np.float32) @ (high - 16 * low)
    cosines: NDArray[np.float32] = (products - np.float32(_MIDDLE) * np.add.reduce(probes)) * scales[:, None]
    return cosines


def vector_of(packed: bytes, dimension: int) -> Vector:
    parts = unpack(packed, dimension)
    return np.frombuffer(parts.vector, np.int8) * np.float32(parts.scale)
