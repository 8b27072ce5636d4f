"""What a walk came to: each pointer's value, where it came from, and which limits were not met."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from trodden.domain.errors import DeadlineMissed, OverBudget, RequestError, SourceFailed
from trodden.domain.memory import Category, Effect, Memory
from trodden.domain.pointer import Cause, Limits, Pointer, Resolved, Step, Tier, Unmet
from trodden.domain.times import utcnow
from trodden.domain.user import Reader, User
from trodden.service.core import Service
from trodden.service.pointers.flights import GONE
from trodden.service.pointers.walk import Got, Visit, Walk
from trodden.store.pointers import Pointers
from trodden.store.tenant import Tenant
from trodden.store.users import Users
from trodden.store.views import Views

_ERRORS: dict[Cause, type[RequestError]] = {
    "budget_cents": OverBudget,
    "max_latency_ms": DeadlineMissed,
    "source": SourceFailed,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    resolved: Mapping[str, Resolved] = field(default_factory=dict)
    """By the id of each pointer that was asked for, and may still be shown."""
    effects: Mapping[str, Effect] = field(default_factory=dict)
    provenance: Sequence[Step] = ()
    unmet: Mapping[str, Unmet] = field(default_factory=dict)
    withheld: Mapping[Category, int] = field(default_factory=dict)
    served: Sequence[str] = ()
    """Every memory that had a part in it."""
    withdrawn: Collection[str] = ()
    """The pointers and memories that were revoked, corrected or deleted while a source was waited for."""
    cost_cents: float = 0

    @property
    def tier(self) -> Tier:
        return max((each.tier for each in self.resolved.values() if each.tier), default="L1")

    @property
    def age_s(self) -> float:
        return max((each.age_s or 0 for each in self.resolved.values()), default=0)

    @property
    def degraded(self) -> list[str]:
        return [f"{unmet.cause}: pointer {pointer_id}. {unmet.detail}" for pointer_id, unmet in self.unmet.items()]

    def insist(self) -> None:
        """For `on_downgrade: error`."""
        for cause, error in _ERRORS.items():
            for pointer_id, unmet in self.unmet.items():
                if unmet.cause == cause:
                    spent = f" This call spent {self.cost_cents:g} cents." * bool(self.cost_cents)
                    mend = "Raise the limit, or set" if cause != "source" else "To take an older value, set"
                    raise error(f"Pointer {pointer_id}: {unmet.detail}{spent} {mend} on_downgrade to `stale`.")


def is_usable(root: Pointer, pointers: Mapping[str, Pointer]) -> bool:
    return all(step in pointers and pointers[step].usable for step in root.graph)


async def resolve_graphs(
    service: Service,
    user: User,
    roots: Sequence[Pointer],
    pointers: Mapping[str, Pointer],
    limits: Limits,
    *,
    may_write: bool = False,
    beside: Sequence[Memory] = (),
) -> Report:
    """`beside` are the other memories that the reply is to hold."""
    walk = Walk(service, user, roots, pointers, limits, may_write=may_write)
    await walk.run()
    withdrawn = await _withdrawn(service, user, walk, beside) if walk.waited else set()
    roots = [root for root in roots if root.id not in withdrawn]
    now, visits = utcnow(), _visits(walk, roots)
    service.pointers.uses.note(
        user.user_id, list(visits), (key for key, visit in visits.items() if visit.state == "cached")
    )
    asked, withheld = user.categories("ask"), Counter[Category]()
    for visit in visits.values():
        withheld.update(visit.withheld)
        if visit.got:
            withheld.update({category: n for category, n in visit.pointer.sensitive.items() if category in asked})
    return Report(
        resolved={root.id: _resolved(root, visits, now) for root in roots},
        effects={root.id: visits[root.id].pointer.effect for root in roots},
        provenance=[_step(visit, pointers, now) for visit in visits.values()],
        unmet={key: visit.unmet for key, visit in visits.items() if visit.unmet},
        withheld=withheld,
        withdrawn=withdrawn,
        served=[*visits, *(memory.id for visit in visits.values() for memory in visit.served)],
        cost_cents=round(sum(visit.cost_cents for visit in walk.visits.values()), 6),
    )


async def _withdrawn(service: Service, user: User, walk: Walk, beside: Sequence[Memory]) -> set[str]:
    """A source can take a long time, and what the person withdrew meanwhile must not come out after all."""
    read = [*beside, *(memory for visit in walk.visits.values() for memory in visit.served)]
    async with service.database.statements() as connection:
        tenant = Tenant(connection, user.user_id)
        now = await Users(tenant).get()
        if now is None:
            return {*walk.pointers, *(memory.id for memory in read)}
        if now.version == user.version:
            return set()
        pointers = await Pointers(tenant).graphs([root.id for root in walk.roots])
        memories = await Views(tenant, Reader(now)).get(memory.id for memory in read) if read else {}
    gone = {memory.id for memory in read if not _stands(memory, memories.get(memory.id))}
    spoilt = {key for key, visit in walk.visits.items() if any(memory.id in gone for memory in visit.served)}
    no_longer_allowed = user.categories("allow") - now.categories("allow")
    for visit in walk.visits.values():
        shown = {*visit.pointer.sensitive, *visit.pointer.carries}
        if visit.got and (shown & no_longer_allowed or not spoilt.isdisjoint(visit.pointer.graph)):
            visit.state, visit.got, visit.unmet, visit.served = "missing", None, GONE, ()
    return gone | {root.id for root in walk.roots if not is_usable(root, pointers)}


def _stands(then: Memory, now: Memory | None) -> bool:
    return now is not None and now.text == then.text and (now.status == then.status or now.status != "corrected")


def _visits(walk: Walk, roots: Sequence[Pointer]) -> dict[str, Visit]:
    """Inputs first. One that was never read, because a value above it was fresh, came through that value's tier."""
    visits = dict(walk.visits)
    for above in walk.visits.values():
        for pointer in (walk.pointers[step] for step in above.pointer.graph if step not in visits):
            got = above.got and replace(above.got, data=None, pointer=pointer, as_of=walk.graph.as_of(pointer))
            visits[pointer.id] = Visit(pointer, "cached" if got else "missing", got)
    return {step: visits[step] for root in roots for step in root.graph}


def _resolved(root: Pointer, visits: Mapping[str, Visit], now: datetime) -> Resolved:
    own = [visits[step] for step in root.graph]
    cost = round(sum(visit.cost_cents for visit in own), 6)
    error = next((visit.unmet.detail for visit in own if visit.unmet), None)
    if (got := visits[root.id].got) is None:
        return Resolved(cost_cents=cost, error=error)
    return Resolved(
        value=got.data,
        tier=got.tier,
        age_s=_age(got, now),
        cost_cents=cost,
        size_bytes=got.pointer.size,
        stale=got.stale,
        partial=got.partial,
        error=error,
    )


def _step(visit: Visit, pointers: Mapping[str, Pointer], now: datetime) -> Step:
    pointer, got = visit.pointer, visit.got
    return Step(
        id=pointer.id,
        key=pointer.key,
        resolver=pointer.resolver,
        effect=pointer.effect,
        inputs=tuple(pointers[step].key for step in pointer.input_ids),
        state=visit.state,
        tier=got.tier if got else None,
        age_s=_age(got, now) if got else None,
        cost_cents=round(visit.cost_cents, 6),
        error=visit.unmet.detail if visit.unmet else None,
    )


def _age(got: Got, now: datetime) -> float:
    return round(max((now - got.as_of).total_seconds(), 0), 3) if got.as_of else 0
