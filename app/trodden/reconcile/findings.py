"""A claim that an extractor found, as a memory."""

from dataclasses import dataclass, replace
from datetime import datetime

from trodden.domain.claim import Claim
from trodden.domain.memory import Category
from trodden.domain.record import Record
from trodden.reconcile.held import Held, hold
from trodden.reconcile.layers import authority_of


@dataclass(frozen=True, slots=True)
class Finding:
    turn: Record
    claim: Claim
    sensitivity: tuple[Category, ...] = ()

    def held(self, memory_id: str, seq: int, now: datetime, own_name: str | None) -> Held:
        turn, claim = self.turn, self.claim
        record = Record(
            id=memory_id,
            seq=seq,
            layer=claim.layer,
            kind=claim.kind,
            text=claim.text,
            captured_at=now,
            occurred_at=claim.occurred_at,
            origin=claim.origin,
            status="proposed" if claim.origin == "inferred" else "active",
            confidence=claim.confidence,
            authority=authority_of(claim.layer, claim.origin, governed=turn.governed),
            subject=claim.subject,
            attribute=claim.attribute,
            value=claim.value,
            scope=turn.scope or claim.scope,
            sensitivity=self.sensitivity,
            metadata=turn.metadata,
            valid_from=claim.valid_from or claim.occurred_at,
            valid_until=min(filter(None, (claim.valid_until, turn.valid_until)), default=None),
            conversation=turn.conversation,
            source=turn.source,
            key_id=turn.key_id,
            governed=turn.governed,
        )
        held = hold(record, turn.seq, own_name, negated=claim.negated, change=claim.change)
        return replace(held, mentions=claim.mentions, turn_texts=frozenset({turn.text}))
