"""One user's claims, weighed by the service's own ledger, with no database."""

from datetime import datetime
from itertools import count
from uuid import UUID

from trodden.domain.claim import Claim
from trodden.domain.record import Record
from trodden.domain.user import User
from trodden.reconcile.entities import Directory
from trodden.reconcile.filing import filed
from trodden.reconcile.findings import Finding
from trodden.reconcile.held import Held
from trodden.reconcile.layers import placed
from trodden.reconcile.ledger import Ledger

_USER = User(user_id=UUID(int=0), handle="")


class Beliefs:
    def __init__(self, now: datetime) -> None:
        self._now, self._ledger, self._numbers = now, Ledger((), now), count()
        self._directory = Directory((), map(str, count()).__next__)

    @property
    def claims(self) -> dict[str, Held]:
        return self._ledger.after

    def tell(self, claim: Claim, memory_id: str | None = None, conversation: str | None = None) -> str:
        """Gives the id of the memory that holds the claim, which may be one that said it before."""
        seq, now = next(self._numbers), self._now
        turn = Record(
            id="",
            seq=seq,
            layer="episodic",
            kind="turn",
            text="",
            captured_at=now,
            occurred_at=now,
            conversation=conversation,
        )
        held = Finding(turn, placed(claim, claim.origin)).held(memory_id or str(seq), seq, now, None)
        [keyed], _ = filed([held], self._directory, _USER)
        return self._ledger.admit(keyed).memory_id
