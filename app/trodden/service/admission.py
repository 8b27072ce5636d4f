"""Whose index is worth loading. A load costs more than a cold answer, so one that is soon dropped again is a loss."""

import time
from collections import OrderedDict
from collections.abc import Callable
from uuid import UUID

SOON_S = 60
IDLE_S = 300
_REST_A_SECOND = 19
"""After a load that displaced an active user. So such loads take at most a twentieth of the time."""
_LONGEST_REST_S = 10
_MOST_REMEMBERED = 10_000


class Admission:
    """Decides only when memory is full. While there is room, everyone is loaded."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._asked_at: OrderedDict[UUID, float] = OrderedDict()
        self._rests_until = 0.0

    def may_displace(self, user_id: UUID, used_at: float) -> bool:
        """Whether a user who asks now may take the place of an index that was last used at `used_at`."""
        now, before = self._clock(), self._asked_at.pop(user_id, None)
        self._asked_at[user_id] = now
        if len(self._asked_at) > _MOST_REMEMBERED:
            self._asked_at.popitem(last=False)
        if now - used_at > IDLE_S:
            return True
        if before is None or before < max(used_at, now - SOON_S) or now < self._rests_until:
            return False
        self._rests_until = now + _LONGEST_REST_S  # until the load says what it cost
        return True

    def displaced(self, took_s: float) -> None:
        self._rests_until = self._clock() + min(_REST_A_SECOND * took_s, _LONGEST_REST_S)
