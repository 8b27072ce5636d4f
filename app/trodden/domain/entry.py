"""What the worker computes once so that a memory can be found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trodden.domain.memory import Memory

Vector = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Analysis:
    vector: Vector
    """Unit length, for pgvector."""
    terms: tuple[int, ...]
    """Distinct terms as signed 64-bit hashes, for Postgres's text index."""
    packed: bytes
    """All that the loaded index needs. Only `retrieve` reads it."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A searchable memory, with the `packed` bytes of its analysis."""

    memory: Memory
    packed: bytes
