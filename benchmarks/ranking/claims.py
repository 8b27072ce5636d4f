"""The claims that the write path makes of a case's turns, without a database."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache
from pathlib import Path

from benchmarks.extract import open_extractor
from benchmarks.ranking.beliefs import Beliefs
from benchmarks.ranking.caches import Shelf
from benchmarks.ranking.stores import PRESENT, ZONE
from trodden import extract
from trodden.domain.claim import Claim, Turn
from trodden.domain.memory import Memory, Source
from trodden.domain.record import Record

_STORED = {field.name for field in fields(Memory)} & {field.name for field in fields(Record)} - {"seq"}
_extractor = cache(open_extractor)


@cache
def _extractor_digest() -> str:
    files = sorted(path for path in Path(extract.__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def claims_of(turns: Sequence[Memory], shelf: Shelf) -> list[Memory]:
    name = (_extractor_digest(), [(turn.text, turn.speaker, turn.occurred_at) for turn in turns])
    return _reconciled(turns, shelf.keep(name, lambda: _extracted(turns)))


def _extracted(memories: Sequence[Memory]) -> list[tuple[Claim, ...]]:
    turns: list[Turn] = []
    recent: dict[str | None, tuple[Turn, ...]] = {}
    for memory in memories:
        turn = Turn(
            id=memory.id,
            text=memory.text,
            role=memory.role or "user",
            origin=memory.origin,
            occurred_at=memory.occurred_at,
            zone=ZONE,
            speaker=memory.speaker,
        )
        before = recent.get(memory.conversation, ())
        turns.append(replace(turn, before=before))
        recent[memory.conversation] = (*before[-2:], turn)
    return [extraction.claims for extraction in _extractor().extract_batch(turns)]


def _reconciled(turns: Sequence[Memory], extracted: Sequence[tuple[Claim, ...]]) -> list[Memory]:
    beliefs = Beliefs(PRESENT)
    first_turns: dict[str, Memory] = {}
    sources: defaultdict[str, list[Source]] = defaultdict(list)
    for turn, claims in zip(turns, extracted, strict=True):
        for place, claim in enumerate(claims):
            memory_id = beliefs.tell(claim, f"{turn.id}c{place}", turn.conversation)
            first_turns.setdefault(memory_id, turn)
            sources[memory_id].append(replace(turn.sources[0], quote=turn.text[claim.span.start : claim.span.end]))
    return [
        Memory(
            **{name: getattr(held.record, name) for name in _STORED},
            seq=first_turns[memory_id].seq,
            sources=tuple(sources[memory_id]),
        )
        for memory_id, held in beliefs.claims.items()
    ]
