"""The claims that the write path makes of a case's turns, without a database."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.extract import open_extractor
from benchmarks.ranking.caches import Shelf
from benchmarks.ranking.stores import ZONE
from trodden import extract
from trodden.domain.claim import Claim, Turn
from trodden.domain.memory import Memory
from trodden.reconcile.claims import lookup_keys, reconcile
from trodden.reconcile.records import Known

_CLAIMS_A_KEY = 50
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
    memories: dict[str, Memory] = {}
    known: dict[str, Known] = {}
    by_key: dict[str, list[str]] = {}
    for turn, claims in zip(turns, extracted, strict=True):
        for place, claim in enumerate(claims):
            new, memory = _records(f"{turn.id}c{place}", claim, turn)
            keys = lookup_keys(new)
            related = dict.fromkeys(id for key in keys for id in by_key.get(key, [])[-_CLAIMS_A_KEY:])
            outcome = reconcile(new, [known[id] for id in related])
            if outcome.same_as:
                same = memories[outcome.same_as]
                memories[same.id] = replace(same, sources=same.sources + memory.sources)
            else:
                status, start, end = outcome.status, outcome.valid_from, outcome.valid_until
                known[new.id] = replace(new, status=status, valid_from=start, valid_until=end)
                memories[new.id] = replace(
                    memory, status=status, valid_from=start, valid_until=end, superseded_by=outcome.superseded_by
                )
                for key in keys:
                    by_key.setdefault(key, []).append(new.id)
            for old in outcome.supersedes:
                known[old.id] = replace(known[old.id], status="superseded", valid_until=old.at)
                memories[old.id] = replace(
                    memories[old.id], status="superseded", valid_until=old.at, superseded_by=outcome.same_as or new.id
                )
    return list(memories.values())


def _records(id: str, claim: Claim, turn: Memory) -> tuple[Known, Memory]:
    shared = {name: getattr(claim, name) for name in ("text", "occurred_at", "kind", "subject", "attribute", "value")}
    named = next((mention.name for mention in claim.mentions if mention.is_subject), None)
    known = Known(
        id=id,
        subject_key=named and named.casefold(),
        negated=claim.negated,
        change=claim.change,
        origin=claim.origin,
        valid_from=claim.valid_from,
        valid_until=claim.valid_until,
        **shared,
    )
    source = replace(turn.sources[0], quote=turn.text[claim.span.start : claim.span.end])
    memory = replace(turn, id=id, layer=claim.layer, origin=claim.origin, sources=(source,), role=None, speaker=None)
    return known, replace(memory, **shared)
