"""This process's loaded indexes: bounded in bytes, least recently used out first, kept current from the change log."""

import asyncio
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from trodden.domain.link import Trail
from trodden.domain.user import User
from trodden.retrieve.index import Index
from trodden.retrieve.walks.graph import Graph
from trodden.retrieve.walks.trails import Trails
from trodden.service.admission import Admission
from trodden.service.background import Background
from trodden.service.unit import reading
from trodden.store.database import Database
from trodden.store.entries import Batch, Changes, Searchable
from trodden.store.trails import TrailRows
from trodden.store.users import Users, users_among
from trodden.telemetry import INDEX_BYTES, INDEX_LOADING, INDEX_LOADS

PAGE = 500
"""Memories read at a time. A user with no more than this is loaded at once, which costs what a cold search would."""
_LOADING_AT_ONCE = 2
_MOST_WAITING = 8
_COLD_AT_ONCE = 4
_BYTES_A_DIMENSION, _OTHER_BYTES = 3, 1800
"""About what a memory takes in an index."""
# Reading rows takes the event loop, so a load lets the request that set it off finish first.
_HEAD_START_S = 0.15


@dataclass(slots=True)
class UserIndex:
    lineage: tuple[bytes, str]
    version: int
    shown: Index
    withheld: Index
    graph: Graph = field(default_factory=Graph)
    trails: Trails = field(default_factory=Trails)
    trails_at: tuple[int, int] | None = None
    """The user's `learned_version` and `erased_version` when the trails were read."""
    asked: deque[bytes] = field(default_factory=lambda: deque(maxlen=64))
    """The cache keys of the latest questions."""
    nbytes: int = 0
    used_at: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)
    """Held, off the event loop, by whoever reads or changes the indexes and the graph."""
    catching_up: asyncio.Lock = field(default_factory=asyncio.Lock)

    def apply(self, batch: Batch, removed: Sequence[str] = ()) -> None:
        with self.lock:
            self.shown.apply(batch.shown, removed)
            self.withheld.apply(batch.withheld, removed)
            self.graph.apply(batch.links, removed)
            self.nbytes = self.shown.nbytes + self.withheld.nbytes + self.graph.nbytes + self.trails.nbytes


class Indexes:
    def __init__(self, database: Database, background: Background, dimension: int, max_bytes: int) -> None:
        self._database, self._background = database, background
        self._dimension, self._max_bytes = dimension, max_bytes
        self._loaded: OrderedDict[UUID, UserIndex] = OrderedDict()
        self._loading: dict[UUID, int] = {}
        """With the bytes that each is expected to take."""
        self._admission = Admission()
        self._too_large: dict[UUID, int] = {}
        """Users who do not fit, with their `erased_version` then: only a delete can make them fit."""
        self._slots = asyncio.Semaphore(_LOADING_AT_ONCE)
        self.cold_turn = asyncio.Semaphore(_COLD_AT_ONCE)
        """Held by a search of Postgres. A crowd of them would leave no connection for checking keys."""

    @property
    def nbytes(self) -> int:
        return sum(index.nbytes for index in self._loaded.values())

    async def current(self, user: User) -> tuple[UserIndex | None, bool]:
        """The user's index at their version or later, and whether it had to be read from Postgres just now.

        None means that it is loading, does not fit, or is not worth another's place.
        """
        index = self._loaded.get(user.user_id)
        if index is not None and index.lineage != user.lineage:
            self._drop(user.user_id)
            index = None
        if index is not None:
            self._loaded.move_to_end(user.user_id)
            index.used_at = time.monotonic()
            if index.version >= user.version or await self._catch_up(user.user_id, index, PAGE):
                return index, False
        if not self.will_load(user):
            return None, False
        if user.last_seq <= PAGE:
            return await self.load(user), True
        self._consider(user, self._drop(user.user_id))
        return None, False

    def _consider(self, user: User, stale: UserIndex | None) -> None:
        if user.user_id in self._loading or len(self._loading) >= _MOST_WAITING:
            return
        expected = user.last_seq * (_BYTES_A_DIMENSION * self._dimension + _OTHER_BYTES)
        oldest = next(iter(self._loaded.values()), None)
        full = self.nbytes + sum(self._loading.values()) + expected > self._max_bytes
        displacing = full and stale is None and oldest is not None
        if displacing and oldest and not self._admission.may_displace(user.user_id, oldest.used_at):
            return
        self._loading[user.user_id] = expected
        INDEX_LOADING.inc()
        self._background.start(self._load_later(user, stale, displacing))

    async def teach(self, index: UserIndex, user: User) -> None:
        """Bring the index's trails up to the user's feedback."""
        if index.trails_at != (at := (user.learned_version, user.erased_version)):
            rows: list[Trail] = []
            if user.learned_version:
                async with reading(self._database, user.user_id) as tenant:
                    rows = await TrailRows(tenant).all()
            trails = Trails(rows)
            index.nbytes += trails.nbytes - index.trails.nbytes
            index.trails, index.trails_at = trails, at

    def will_load(self, user: User) -> bool:
        return self._max_bytes > 0 and self._too_large.get(user.user_id) != user.erased_version

    async def scrub(self, user_id: UUID, user: User | None) -> None:
        """Rid the user's index of what has been deleted, without waiting for their next question."""
        index = self._loaded.get(user_id)
        if index is None or (user and user.lineage == index.lineage and user.erased_version <= index.version):
            return
        if user is None or not await self._catch_up(user_id, index, PAGE):
            self._drop(user_id)

    async def scrub_all(self) -> None:
        """Deletes made on other replicas reach this one here."""
        if loaded := list(self._loaded):
            async with self._database.statements() as connection:
                users = await users_among(connection, loaded)
            for user_id in loaded:
                await self.scrub(user_id, users.get(user_id))

    async def _load_later(self, user: User, stale: UserIndex | None, displacing: bool) -> None:
        try:
            await asyncio.sleep(_HEAD_START_S)
            async with self._slots:
                began = time.monotonic()
                if stale is not None and await self._catch_up(user.user_id, stale, None):
                    self._admit(user, stale)
                else:
                    await self.load(user)
                if displacing:
                    self._admission.displaced(time.monotonic() - began)
        finally:
            del self._loading[user.user_id]
            INDEX_LOADING.dec()

    async def load(self, user: User) -> UserIndex | None:
        """Pages are read at different moments. That is safe: whatever changes meanwhile is logged after `version`."""
        INDEX_LOADS.inc()
        index = UserIndex(user.lineage, user.version, Index(self._dimension), Index(self._dimension))
        for after_seq in range(0, user.last_seq, PAGE):
            async with reading(self._database, user.user_id) as tenant:
                batch = await Searchable(tenant, user).between(after_seq, after_seq + PAGE)
            await asyncio.to_thread(index.apply, batch)
            if index.nbytes > self._max_bytes:
                self._too_large[user.user_id] = user.erased_version
                return None
        if user.created_at is not None:
            self._admit(user, index)
        return index

    async def _catch_up(self, user_id: UUID, index: UserIndex, most: int | None) -> bool:
        """False when more than `most` memories have changed, or everything was deleted."""
        async with index.catching_up:
            async with reading(self._database, user_id) as tenant:
                user = await Users(tenant).get()
                if user is None or user.lineage != index.lineage:
                    return False
                changed = await Changes(tenant).since(index.version, most and most + 1)
                if most and len(changed) > most:
                    return False
                batch = await Searchable(tenant, user).batch(changed[:PAGE]) if changed else Batch([], [])
            await asyncio.to_thread(index.apply, batch, changed[:PAGE])
            for start in range(PAGE, len(changed), PAGE):
                async with reading(self._database, user_id) as tenant:
                    batch = await Searchable(tenant, user).batch(changed[start : start + PAGE])
                await asyncio.to_thread(index.apply, batch, changed[start : start + PAGE])
            index.version = user.version
            await self.teach(index, user)
        self._evict()
        return True

    def _admit(self, user: User, index: UserIndex) -> None:
        self._too_large.pop(user.user_id, None)
        self._loaded[user.user_id], index.used_at = index, time.monotonic()
        self._loaded.move_to_end(user.user_id)
        self._evict()

    def _drop(self, user_id: UUID) -> UserIndex | None:
        if (index := self._loaded.pop(user_id, None)) is not None:
            INDEX_BYTES.set(self.nbytes)
        return index

    def _evict(self) -> None:
        held = self.nbytes
        while held > self._max_bytes:
            held -= self._loaded.popitem(last=False)[1].nbytes
        INDEX_BYTES.set(held)
