"""Resolves a graph of pointers within one call's limits. Inputs go at the same time, and each pointer only once."""

import asyncio
import time
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar

from trodden.domain.memory import Category, Memory
from trodden.domain.pointer import Limits, Pointer, State, Tier, Unmet
from trodden.domain.times import utcnow
from trodden.domain.user import User
from trodden.pointers.budget import Budget
from trodden.pointers.graph import Graph, ages, basis_of, oldest
from trodden.pointers.resolver import Resolver, Run, RunFailed
from trodden.pointers.values import Value
from trodden.service.core import Service
from trodden.service.pointers.flights import UNAPPROVED, Flown, Landed, args_of, fly, may_probe
from trodden.service.pointers.keeping import Task, after, keep, made_of
from trodden.service.pointers.recollection import Recollection
from trodden.service.pointers.shelf import Loaded, load, sized

T = TypeVar("T")

LATE = Unmet("max_latency_ms", "It was not ready by the deadline. A run that has begun goes on for the next caller.")
_NOT_INSTALLED = Unmet("source", "Its resolver is not installed here.")
_UNREADABLE = Unmet("source", "The blob cannot be read from the object store. Check TRODDEN_OBJECT_STORE_URL.")
_CROWDED = Unmet("source", "Too many pointers are running at once. Try again shortly.")
_REPLY_S = 0.004
"""Waiting ends this long before the deadline, to leave time for the reply."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Got:
    """A pointer's value, as this call may see it."""

    data: Any
    pointer: Pointer
    """As it stood when this value was made."""
    tier: Tier
    as_of: datetime | None
    stale: bool = False
    partial: bool = False


@dataclass(slots=True)
class Visit:
    """What became of one pointer."""

    pointer: Pointer
    state: State = "missing"
    got: Got | None = None
    unmet: Unmet | None = None
    cost_cents: float = 0
    withheld: Mapping[Category, int] = field(default_factory=dict)
    served: Sequence[Memory] = ()
    """The memories that a `recall` gave."""


class Walk:
    def __init__(
        self,
        service: Service,
        user: User,
        roots: Sequence[Pointer],
        pointers: Mapping[str, Pointer],
        limits: Limits,
        *,
        may_write: bool = False,
    ) -> None:
        """`may_write` lets a root use an approval. An input never does."""
        self._service, self._user, self._limits = service, user, limits
        self._allowed = user.categories("allow")
        self._writable = {root.id for root in roots} if may_write else set()
        self._budget = Budget(limits.budget_cents)
        self._tasks: dict[str, asyncio.Task[Got | None]] = {}
        self.roots, self.pointers = roots, pointers
        self.graph = Graph(roots, pointers, service.pointers.resolvers, limits, self._allowed, utcnow())
        self.visits: dict[str, Visit] = {}
        self.waited = False
        """Whether anything outside was waited for, so that the user's memories may have moved on."""

    async def run(self) -> None:
        if len(self.roots) == 1:
            await self._visit(self.roots[0])
        else:
            await asyncio.gather(*map(self._once, self.roots))

    def _once(self, pointer: Pointer) -> asyncio.Task[Got | None]:
        if pointer.id not in self._tasks:
            self._tasks[pointer.id] = asyncio.create_task(self._visit(pointer))
        return self._tasks[pointer.id]

    async def _visit(self, pointer: Pointer) -> Got | None:
        visit = self.visits[pointer.id] = Visit(pointer)
        fresh = self.graph.is_fresh(pointer)
        if fresh and (loaded := await self._load(pointer)):
            return await self._have(visit, "cached", pointer, loaded, self.graph.as_of(pointer))
        inputs = await asyncio.gather(*(self._once(self.pointers[step]) for step in pointer.input_ids))
        task, whole = self._task(pointer, inputs), all(got and not got.partial for got in inputs)
        same = whole and task.basis == pointer.basis
        if same and not fresh and self.graph.is_young(pointer) and (loaded := await self._load(pointer)):
            as_of = oldest([task.as_of, pointer.fetched_at if ages(pointer) else None])
            return await self._have(visit, "cached", pointer, loaded, as_of, inputs)
        # Read while the source is asked, since no time may be left afterwards.
        spare = self._detach(self._load(pointer, promote=False)) if self._may_fall_back(pointer, same=same) else None
        outcome = await self._produce(visit, task, inputs)
        if isinstance(outcome, Got):
            return outcome
        visit.unmet = outcome
        if spare and (loaded := await spare):
            return await self._have(visit, "stale", pointer, loaded, pointer.as_of)
        return None

    def _task(self, pointer: Pointer, inputs: Sequence[Got | None]) -> Task:
        present = [got for got in inputs if got]
        carried = {one for got in present for one in (*got.pointer.carries, *got.pointer.sensitive)}
        return Task(
            user=self._user,
            pointer=pointer,
            inputs=tuple(got and got.data for got in inputs),
            basis=basis_of([self.graph.token(got.pointer) for got in present]),
            as_of=oldest([got.as_of for got in present]),
            carries=tuple(sorted(carried & self._allowed)),
        )

    def _may_fall_back(self, pointer: Pointer, *, same: bool) -> bool:
        """Whether its last value may stand in. It may not hold what has been withdrawn since."""
        if pointer.place is None or not self._allowed.issuperset(pointer.carries) or (pointer.personal and not same):
            return False
        if pointer.effect == "write":  # the result of an earlier run must never pass for that of a new one
            return not (pointer.granted or pointer.running or pointer.error or self._limits.force)
        return self._limits.on_downgrade == "stale"

    async def _produce(self, visit: Visit, task: Task, inputs: Sequence[Got | None]) -> Got | Unmet | None:
        """None when the cause lies with an input."""
        resolver = self._service.pointers.resolvers.get(task.pointer.resolver)
        if resolver is None:
            return _NOT_INSTALLED
        present = [got for got in inputs if got]
        gaps = len(present) < len(inputs) or any(got.partial for got in present)
        if gaps and not (resolver.runs == "inline" and present and self._limits.on_downgrade == "partial"):
            return None
        if task.pointer.effect == "write" and any(got.stale for got in present):
            return None
        try:
            if resolver.runs == "never":
                return LATE if self._left() == 0 else _UNREADABLE
            if resolver.runs == "outside":
                return await self._outside(visit, task, resolver, inputs)
            return await self._inside(visit, task, resolver, inputs, partial=gaps)
        except RunFailed as failure:
            return Unmet("source", str(failure))

    async def _inside(
        self, visit: Visit, task: Task, resolver: Resolver[Any], inputs: Sequence[Got | None], *, partial: bool
    ) -> Got | Unmet:
        pointer, size = task.pointer, sum(got.pointer.size for got in inputs if got)
        memory = Recollection(self._service, self._user, pointer, self._limits.force)
        run = Run(outbound=self._service.outbound, inputs=task.inputs, recall=memory.ask)
        running = resolver.run(args_of(resolver, pointer), run)
        result = await (running if resolver.runs == "inline" else self._in_time(self._detach(running)))
        if result is None:
            return LATE
        made = await sized(size, lambda: made_of(self._user, Value(result.value)))
        news = made.digest != pointer.digest or not pointer.personal
        if news and not partial:
            await self._in_time(self._detach(keep(self._service, task, made)))
        now = replace(pointer, **after(task, made, utcnow()))
        visit.withheld, visit.served = memory.withheld, memory.served
        state: State = "partial" if partial else "ran"
        return await self._have(visit, state, now, Loaded(made.value, memory.tier), now.as_of, inputs)

    async def _outside(
        self, visit: Visit, task: Task, resolver: Resolver[Any], inputs: Sequence[Got | None]
    ) -> Got | Unmet:
        pointer = task.pointer
        may_write = pointer.effect == "write" and pointer.id in self._writable and pointer.granted
        if refusal := self._refusal(task, resolver, may_write=may_write):
            return refusal
        if self._limits.force:
            task = replace(task, pointer=replace(pointer, validators={}, known_write=False))
        boarded = await self._board(task, resolver, may_write=may_write)
        if isinstance(boarded, Unmet):
            return boarded
        flight, reserved = boarded
        self.waited, flown = True, None
        try:
            flown = await self._in_time(flight)
        finally:
            if reserved is not None:
                # What a run that is still going will cost is not known, so all that was reserved for it counts.
                visit.cost_cents = flown.cost_cents if flown else reserved
                self._budget.settle(reserved, visit.cost_cents)
        if flown is None:
            return LATE
        if not isinstance(landed := flown.outcome, Landed):
            return landed
        state = "shared" if reserved is None else landed.state
        return await self._have(visit, state, landed.pointer, Loaded(landed.value, "L4"), landed.pointer.as_of, inputs)

    async def _board(
        self, task: Task, resolver: Resolver[Any], *, may_write: bool
    ) -> tuple[asyncio.Task[Flown], float | None] | Unmet:
        """The run to wait for, and what is reserved for it, which is None when another caller began it."""
        flights, user_id = self._service.pointers.flights, self._user.user_id
        # A run that only asks whether a call is safe cannot stand for an approved one.
        key = (task.pointer.id, task.basis, may_write)
        if flight := flights.find(user_id, key):
            return flight, None
        ceiling = resolver.ceiling_cents(args_of(resolver, task.pointer), task.inputs)
        if not await self._budget.reserve(ceiling):
            return Unmet("budget_cents", f"A run may cost up to {ceiling:.4g} cents, more than the budget has left.")
        # Only a free read is worth starting when its caller cannot wait for it.
        too_late = self._left() == 0 and (ceiling > 0 or may_write)
        if (flight := flights.find(user_id, key)) or too_late or flights.is_full(user_id):
            self._budget.settle(ceiling, 0)
            return (flight, None) if flight else LATE if too_late else _CROWDED
        return flights.start(user_id, key, fly(self._service, task, may_write=may_write)), ceiling

    def _refusal(self, task: Task, resolver: Resolver[Any], *, may_write: bool) -> Unmet | None:
        pointer = task.pointer
        if may_write:
            return None
        if pointer.effect == "write" and not (pointer.running and pointer.id in self._writable):
            asks_again = self._limits.force and resolver.probes
            if not (may_probe(resolver, pointer) or asks_again):
                failed = f" Its last run failed: {pointer.error}" if pointer.error else ""
                return replace(UNAPPROVED, detail=UNAPPROVED.detail + failed)
        failure = None if pointer.running else self.graph.recent_failure(pointer, task.basis)
        return Unmet("source", failure) if failure else None

    async def _have(
        self,
        visit: Visit,
        state: State,
        pointer: Pointer,
        loaded: Loaded,
        as_of: datetime | None,
        inputs: Sequence[Got | None] = (),
    ) -> Got:
        value, present = loaded.value, [got for got in inputs if got]
        visit.state, visit.pointer = state, pointer
        visit.got = Got(
            data=await sized(pointer.size if value.marks else 0, lambda: value.shown(self._allowed)),
            pointer=pointer,
            tier=max([loaded.tier, *(got.tier for got in present)]),
            as_of=as_of,
            stale=state == "stale" or any(got.stale for got in present),
            partial=state == "partial",
        )
        return visit.got

    async def _load(self, pointer: Pointer, *, promote: bool = True) -> Loaded | None:
        loading = load(self._service, self._user, pointer, promote=promote)
        if pointer.place != "objects" or self._limits.deadline is None:
            return await loading
        return await self._in_time(self._detach(loading))

    def _detach(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        return self._service.pointers.flights.start(self._user.user_id, object(), work)

    async def _in_time(self, task: asyncio.Task[T]) -> T | None:
        """None at the deadline. The task goes on."""
        await asyncio.wait([task], timeout=self._left())
        return task.result() if task.done() else None

    def _left(self) -> float | None:
        deadline = self._limits.deadline
        return None if deadline is None else max(deadline - _REPLY_S - time.monotonic(), 0)
