"""One call's spending, shared by the branches of its graph."""

import asyncio

# Sums of floats must not refuse a budget that is met exactly.
_SLACK = 1e-9


class Budget:
    def __init__(self, cents: float) -> None:
        self._cents, self._spent = cents, 0.0
        self._held: list[float] = []
        self._settled = asyncio.Event()

    async def reserve(self, cents: float) -> bool:
        """False when it cannot fit. While others hold reservations it waits, since runs mostly cost less than those."""
        while cents and self._spent + sum(self._held) + cents > self._cents + _SLACK:
            if self._spent + cents > self._cents + _SLACK:
                return False
            await self._settled.wait()
        self._held.append(cents)
        return True

    def settle(self, reserved: float, spent: float) -> None:
        self._held.remove(reserved)
        self._spent += spent
        self._settled.set()
        self._settled = asyncio.Event()
