"""Kinds of question. Two questions are of one kind when they mean the same once names are taken out of both,
and do not name different things. So a rewording is of the same kind, and another question about one person is not.
"""

import re
import struct
from collections.abc import Sequence

import numpy as np

from trodden.providers.embedder import unit
from trodden.retrieve.arrays import Floats
from trodden.retrieve.query import Query
from trodden.retrieve.words import terms_of

_NAMES = 3
_NAME_TERMS = struct.Struct(f"<{_NAMES}I")
_NAME_BYTES = _NAME_TERMS.size
_UNLIKE, _ALIKE = 0.42, 0.6
_INNER_CAPITAL = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_READ = 400


def kind_of(query: Query, speakers: Sequence[int], best_text: str) -> bytes:
    """A name typed in lower case is known by how the best match spells it."""
    spelled = {*speakers, *terms_of(" ".join(_INNER_CAPITAL.findall(best_text[:_READ])))}
    names = [word for word in query.words if word.is_name or word.term in spelled]
    # Words that carry no topic ("could you tell me") are left out, since rewording changes them most.
    pieces = {word.piece for word in query.words if word.piece >= 0}
    topic = sorted(pieces - {word.piece for word in names} or pieces)
    vector = np.add.reduce(query.pieces.take(topic, axis=0)) if topic else query.vector
    levels = np.rint(vector * (127 / max(np.maximum.reduce(np.abs(vector)), 1e-9))).astype(np.int8)
    return _NAME_TERMS.pack(*[*(word.term for word in names), *[0] * _NAMES][:_NAMES]) + bytes(levels)


class Kinds:
    def __init__(self, kinds: Sequence[bytes]) -> None:
        table = np.frombuffer(b"".join(kinds), np.int8).reshape(len(kinds), -1)
        self._names = table[:, :_NAME_BYTES].copy().view("<u4")
        self._vectors = unit(table[:, _NAME_BYTES:].astype(np.float32))

    @property
    def nbytes(self) -> int:
        return self._vectors.nbytes

    def likeness(self, kind: bytes) -> Floats:
        """From 0 for another kind to 1 for the same."""
        other = Kinds([kind])
        alike: Floats = ((self._vectors @ other._vectors[0] - _UNLIKE) / (_ALIKE - _UNLIKE)).clip(0, 1)
        if (names := other._names[0][other._names[0] > 0]).size:
            alike *= np.isin(self._names, names).any(axis=1) | (self._names[:, 0] == 0)
        return alike
