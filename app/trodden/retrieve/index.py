"""One user's memories as arrays."""

import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from trodden.domain.entry import Entry
from trodden.domain.memory import Memory
from trodden.domain.question import Question
from trodden.retrieve.columns import Columns, Form, form_of
from trodden.retrieve.facets import Facets
from trodden.retrieve.packing import TERM, Unpacked, unpack
from trodden.retrieve.postings import Postings
from trodden.retrieve.validity import lifetime
from trodden.retrieve.words import content_words, hash_words, sound_of, terms_of, tokens

# What Python spends on a row beside its texts: the records, their times and ids, and its places in the maps here.
_ROW_OVERHEAD = 900
_SOURCE_OVERHEAD = 120


@dataclass(frozen=True, slots=True)
class Corpus:
    """True figures for a user of whom the index holds only a part."""

    size: int
    frequencies: Mapping[int, int]
    """How many memories hold each of the query's terms."""


@dataclass(slots=True)
class _Conversation:
    number: int
    rows: list[int]


class Index:
    """Not safe to share between threads. Row 0 is always empty, and stands for "no such row"."""

    def __init__(self, dimension: int, corpus: Corpus | None = None) -> None:
        self.dimension = dimension
        self.corpus = corpus
        self.columns = Columns(dimension)
        self.postings = Postings()
        self.rows: dict[str, int] = {}
        self.ids: list[str] = [""]
        self.memories: list[Memory | None] = [None]
        self.sentences: list[bytes] = [b""]
        self.terms: list[bytes] = [b""]
        self.sentence_vectors: list[bytes] = [b""]
        self.facets = Facets(self.memories)
        self.claims: dict[str, list[int]] = {}
        """The rows of each turn's claims, by the turn's id. The turn itself need not be here."""
        self.speakers: Counter[int] = Counter()
        """The terms of the speakers' names."""
        self.sounds: dict[int, int] = {}
        """The same terms, by how they sound."""
        self.conversations_begun = 0
        self._conversations: dict[Hashable, _Conversation] = {}
        self._identity: set[int] = set()
        self._free: list[int] = []
        self._record_bytes = 0

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def nbytes(self) -> int:
        return self._record_bytes + self.columns.nbytes + self.postings.nbytes + self.facets.nbytes

    def get(self, id: str) -> Memory | None:
        return self.memories[self.rows.get(id, 0)]

    def at(self, row: int) -> Memory:
        memory = self.memories[row]
        assert memory is not None
        return memory

    def apply(self, entries: Sequence[Entry], removed: Iterable[str] = ()) -> None:
        """Removes, then adds. An entry replaces the one with its id."""
        latest = {entry.memory.id: entry for entry in entries}
        parts = [unpack(entry.packed, self.dimension) for entry in latest.values()]
        if gone := [self.rows[id] for id in {*removed, *latest} if id in self.rows]:
            self._remove(gone)
        if latest:
            self._add([entry.memory for entry in latest.values()], parts)

    def identity(self, question: Question) -> list[Memory]:
        """The identity entries that hold at the question's times, oldest first. Layers and filters do not apply."""
        if not self._identity:
            return []
        known = question.known_at.timestamp() if question.known_at else None
        rows = np.array(sorted(self._identity), np.intp)
        kept = rows[self.columns.standing(rows, question.as_of.timestamp(), known).current]
        memories = [
            memory
            for memory in map(self.at, kept.tolist())
            if memory.id not in question.without and (question.scope is None or memory.scope in (question.scope, None))
        ]
        return sorted(memories, key=lambda memory: memory.seq)

    def next_change(self, after: datetime) -> datetime | None:
        """When a memory next starts or stops being true."""
        bounds = np.concatenate((self.columns.start, self.columns.end))
        soonest = bounds[bounds > after.timestamp()].min(initial=np.inf)
        return datetime.fromtimestamp(soonest, UTC) if np.isfinite(soonest) else None

    def _add(self, memories: list[Memory], parts: list[Unpacked]) -> None:
        rows = [self._free.pop() if self._free else self._new_row() for _ in memories]
        name_terms = lru_cache(maxsize=None)(_name_terms)
        names = [name_terms(memory.speaker) for memory in memories]
        self.columns.reserve(len(self.memories))
        self.columns.write(rows, memories, parts, [lifetime(memory) for memory in memories], names)
        for row, memory, part in zip(rows, memories, parts, strict=True):
            self.rows[memory.id], self.ids[row], self.memories[row] = row, memory.id, memory
            self.sentences[row], self.terms[row] = part.sentences, part.terms
            self.sentence_vectors[row] = part.sentence_vectors
            self._record_bytes += self._weigh(row)
            if memory.layer == "episodic" and form_of(memory) != Form.SUMMARY:
                self._link(row, memory)
            for turn in turns_of(memory):
                self.claims.setdefault(turn, []).append(row)
            if memory.layer == "identity" and memory.status != "proposed":
                self._identity.add(row)
        self._tie_claims(rows, [memory.id for memory in memories])
        self.speakers.update(term for name in names for term in name if term)
        for speaker in sorted({memory.speaker for memory in memories if memory.speaker}):
            words = content_words(tokens(speaker))
            self.sounds.update(zip(map(sound_of, words), hash_words(words), strict=True))
        self.postings.add(rows, [part.terms for part in parts])
        self.facets.refresh(rows)

    def _tie_claims(self, rows: list[int], ids: list[str]) -> None:
        """Points the claims among these rows, and those of the turns with these ids, at their turns."""
        claims = set(rows).union(*(self.claims.get(id, ()) for id in ids))
        for claim in claims:
            if said_in := turns_of(self.at(claim)):
                self.columns.turn[claim] = next((self.rows[id] for id in reversed(said_in) if id in self.rows), 0)

    def _new_row(self) -> int:
        self.ids.append("")
        self.memories.append(None)
        for ragged in (self.sentences, self.terms, self.sentence_vectors):
            ragged.append(b"")
        return len(self.memories) - 1

    def _remove(self, rows: list[int]) -> None:
        self.postings.remove(rows, [self.terms[row] for row in rows])
        ids = [self.ids[row] for row in rows]
        self.speakers -= Counter(self.columns.speaker[rows].ravel().tolist())
        self.sounds = {sound: term for sound, term in self.sounds.items() if term in self.speakers}
        for row in rows:
            memory = self.at(row)
            self._record_bytes -= self._weigh(row)
            if self.columns.conversation[row]:
                self._unlink(row, memory)
            for turn in turns_of(memory):
                self.claims[turn].remove(row)
                if not self.claims[turn]:
                    del self.claims[turn]
            del self.rows[memory.id]
            self.ids[row], self.memories[row] = "", None
            self.sentences[row] = self.terms[row] = self.sentence_vectors[row] = b""
        self._identity.difference_update(rows)
        self._free += rows
        self.columns.clear(rows)
        self._tie_claims([], ids)
        self.facets.refresh(rows)

    def _link(self, row: int, memory: Memory) -> None:
        key = _conversation_key(memory)
        if key not in self._conversations:
            self.conversations_begun += 1
            self._conversations[key] = _Conversation(self.conversations_begun, [])
        conversation = self._conversations[key]
        rows = conversation.rows
        place = len(rows)
        if rows and self.at(rows[-1]).seq > memory.seq:
            place = bisect_left(rows, memory.seq, key=lambda other: self.at(other).seq)
        before, after = rows[place - 1] if place else 0, rows[place] if place < len(rows) else 0
        rows.insert(place, row)
        self.columns.conversation[row] = conversation.number
        self.columns.join(before, row)
        self.columns.join(row, after)

    def _unlink(self, row: int, memory: Memory) -> None:
        key = _conversation_key(memory)
        self._conversations[key].rows.remove(row)
        if not self._conversations[key].rows:
            del self._conversations[key]
        self.columns.join(self.columns.before[row], self.columns.after[row])

    def _weigh(self, row: int) -> int:
        memory = self.at(row)
        size = _ROW_OVERHEAD + sys.getsizeof(memory.text)
        size += len(self.sentences[row]) + len(self.terms[row]) + len(self.sentence_vectors[row])
        for source in memory.sources:
            size += _SOURCE_OVERHEAD + (0 if source.quote is memory.text else sys.getsizeof(source.quote))
        return size + (4 * len(repr(memory.metadata)) if memory.metadata else 0)

    def terms_of(self, row: int) -> list[int]:
        terms: list[int] = np.frombuffer(self.terms[row], TERM).tolist()
        return terms

    def terms_at(self, rows: list[int]) -> np.ndarray:
        """The terms of these rows in the order of their texts, laid end to end."""
        return np.frombuffer(b"".join([self.terms[row] for row in rows]), TERM)


def _conversation_key(memory: Memory) -> Hashable:
    """Turns with no conversation follow each other only when they came in one write."""
    return memory.conversation or memory.captured_at, memory.scope


def turns_of(memory: Memory) -> list[str]:
    """The turns that said a claim, oldest first. What was derived from others stands by itself."""
    if memory.layer in ("episodic", "pointer") or memory.kind == "summary" or memory.derived_from:
        return []
    return list({source.episode_id: None for source in memory.sources})


def _name_terms(speaker: str | None) -> tuple[int, int]:
    terms = terms_of(speaker) if speaker else None
    return (terms[0], terms[-1]) if terms else (0, 0)
