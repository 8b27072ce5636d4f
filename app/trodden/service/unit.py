"""A unit of work: one transaction, on one locked user, that ends by bumping their version if anything changed."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar
from uuid import UUID

import msgspec

from trodden.domain.errors import Conflict
from trodden.domain.record import Action, Event
from trodden.domain.subscription import News
from trodden.domain.times import utcnow
from trodden.domain.user import Caller, Key, Reader, User
from trodden.service.notices import queue_notices
from trodden.store.attempts import Attempts
from trodden.store.database import Database
from trodden.store.entries import Changes
from trodden.store.events import Events
from trodden.store.jobs import Jobs
from trodden.store.tenant import Tenant
from trodden.store.users import Users
from trodden.store.views import Views

T = TypeVar("T")


class UserGone(Exception):
    """The user was removed while a job of theirs was under way."""


@dataclass(slots=True)
class Unit:
    tenant: Tenant
    user: User
    key: Key | None = None
    """None when Trodden itself acts."""
    now: datetime = field(default_factory=utcnow)
    changed: set[str] = field(default_factory=set)
    """Memories whose view differs, or that are gone. Loaded indexes read these again."""
    erased: bool = False
    wake: set[str] = field(default_factory=set)
    """Kinds of job to run at once."""
    events: list[Event] = field(default_factory=list)
    news: list[News] = field(default_factory=list)
    """What subscribers are told besides `events`."""
    _added: int = 0

    @property
    def governs(self) -> bool:
        return self.key is not None and "govern" in self.key.scopes

    @property
    def views(self) -> Views:
        """The store as the acting key may see it."""
        return Views(self.tenant, Reader(self.user, self.governs))

    @property
    def last_seq(self) -> int:
        return self.user.last_seq + self._added

    def next_seq(self) -> int:
        self._added += 1
        return self.last_seq

    def note(
        self, action: Action, ids: Iterable[str], *, reason: str | None = None, related: str | None = None
    ) -> None:
        """Add a line to each memory's history."""
        key_id = self.key.id if self.key else None
        self.events += [
            Event(memory_id=memory_id, action=action, at=self.now, key_id=key_id, reason=reason, related_id=related)
            for memory_id in ids
        ]

    async def finish(self) -> None:
        await Events(self.tenant).add(self.events)
        if self.changed or self.erased or self._added:
            version = self.user.version + 1
            erased_version = version if self.erased else self.user.erased_version
            await Users(self.tenant).set(version=version, erased_version=erased_version, last_seq=self.last_seq)
            await Changes(self.tenant).log(self.changed, version)
        if self.user.subscribed:
            await queue_notices(self.tenant, self.user, self.now, self.events, self.news)
        for kind in sorted(self.wake):
            await Jobs(self.tenant).wake(kind)


@asynccontextmanager
async def reading(database: Database, user_id: UUID) -> AsyncIterator[Tenant]:
    """Reads that all see one moment."""
    async with database.snapshot() as connection:
        yield Tenant(connection, user_id)


@asynccontextmanager
async def writing(database: Database, user_id: UUID, caller: Caller | None = None) -> AsyncIterator[Unit]:
    """Do no model work and no fetch inside: the user's other writes wait for it."""
    async with database.turn_of(user_id), database.transaction() as connection:
        tenant = Tenant(connection, user_id)
        users = Users(tenant)
        user = await users.lock()
        if user is None and caller is not None:
            await users.create(User(user_id=user_id, handle=caller.user.handle))
            user = await users.lock()
        if user is None:
            raise UserGone
        unit = Unit(tenant, user, caller.key if caller else None)
        yield unit
        await unit.finish()


async def once(database: Database, caller: Caller, kind: type[T], act: Callable[[Unit], Awaitable[T]]) -> T:
    """Run `act` in a unit, unless the caller's `Idempotency-Key` has run it already.

    The result is kept for the replay, so it must hold ids and counts, and no content.
    """
    async with writing(database, caller.user.user_id, caller) as unit:
        if caller.attempt is None:
            return await act(unit)
        attempts = Attempts(unit.tenant)
        if earlier := await attempts.find(unit.user.digest(caller.attempt.key)):
            if earlier[0] != unit.user.digest(caller.attempt.request):
                raise Conflict("This Idempotency-Key was used for another request. Use a new key for each request.")
            return msgspec.convert(earlier[1], kind)
        result = await act(unit)
        await attempts.add(unit.user.digest(caller.attempt.key), unit.user.digest(caller.attempt.request), result)
        return result
