"""Logs recalls off the hot path, a batch at a time. A footprint is not an acknowledged write: a crash may lose one."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from uuid import UUID

from trodden.domain.errors import Unavailable
from trodden.domain.user import User
from trodden.logs import log_failure
from trodden.service.background import Background
from trodden.service.unit import UserGone, writing
from trodden.store.database import Database
from trodden.store.recalls import Recall, Recalls

DELAY_S = 0.1
_MOST_WAITING = 2_000


class Footprints:
    def __init__(self, database: Database, background: Background) -> None:
        self._database, self._background = database, background
        self._waiting: list[tuple[User, Callable[[], Recall]]] = []
        self._flushing = asyncio.Lock()

    def leave(self, user: User, recall: Callable[[], Recall]) -> None:
        """`recall` is called later, so that even wording the record is off the hot path."""
        if not self._waiting:
            self._background.start(self._flush_soon())
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append((user, recall))

    async def flush(self) -> None:
        """Call it before reading the log."""
        async with self._flushing:
            by_user: dict[UUID, list[tuple[User, Recall]]] = defaultdict(list)
            waiting, self._waiting = self._waiting, []
            for user, recall in waiting:
                by_user[user.user_id].append((user, recall()))
            for user_id, made in by_user.items():
                try:
                    await self._write(user_id, made)
                except UserGone:
                    continue
                except Unavailable as error:  # which must not cost the other users theirs
                    log_failure("footprints_lost", error)

    async def _flush_soon(self) -> None:
        await asyncio.sleep(DELAY_S)
        await self.flush()

    async def _write(self, user_id: UUID, made: list[tuple[User, Recall]]) -> None:
        async with writing(self._database, user_id) as unit:
            # A delete that came between the recall and now could not clear its words, so they are not written.
            recalls = [
                recall
                if then.version >= unit.user.erased_version
                else replace(recall, query=None, terms=None, worded=None)
                for then, recall in made
                if then.secret == unit.user.secret
            ]
            await Recalls(unit.tenant).add(recalls)
