"""Consolidation: what is done to the store as time passes, and not as turns arrive. Doing it twice changes nothing."""

from dataclasses import dataclass, field, fields, replace
from datetime import timedelta
from uuid import UUID

from trodden.domain.times import utcnow
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.derivation import propose, summarise_old
from trodden.service.rechecking import recheck_inferences
from trodden.service.reconciling import end_conflicts, review
from trodden.service.unit import Unit, once, reading, writing
from trodden.store.conversations import Conversations
from trodden.store.database import Database
from trodden.store.jobs import Jobs
from trodden.store.records import Records
from trodden.store.retention import Retention
from trodden.store.stances import Stances
from trodden.store.views import Views

QUIET = timedelta(minutes=10)
SCHEDULE = timedelta(hours=24)
OLD = timedelta(days=30)
_REVIEWS_A_UNIT = 200


@dataclass(frozen=True, slots=True)
class Consolidated:
    """Ids of memories."""

    expired: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    started: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    compressed: list[str] = field(default_factory=list)
    proposed: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)


async def consolidate_now(service: Service, caller: Caller) -> Consolidated:
    done = Consolidated()
    if caller.user.created_at:
        done = await _consolidate(service.database, caller.user.user_id, caller, kept_for=timedelta())

    async def keep(_: Unit) -> Consolidated:
        return done

    report = await once(service.database, caller, Consolidated, keep) if caller.attempt else done
    lists = {one.name: getattr(report, one.name) for one in fields(report)}
    async with reading(service.database, caller.user.user_id) as tenant:
        seen = await Views(tenant, caller.reader).existing(i for ids in lists.values() for i in ids)
    return Consolidated(**{name: [i for i in ids if i in seen] for name, ids in lists.items()})


async def consolidate_when_due(service: Service, user_id: UUID) -> timedelta | None:
    """The job. It comes round again once the latest turns have gone quiet, and otherwise daily."""
    # An import is old by its dates on the day it arrives. Unasked, it is left as it came for as long as any turn is.
    await _consolidate(service.database, user_id, None, kept_for=OLD)
    async with writing(service.database, user_id) as unit:
        await Retention(unit.tenant).sweep(unit.now, unit.now - timedelta(days=service.settings.recall_days))
        last = await Conversations(unit.tenant).last_turn_at()
    return QUIET if last and utcnow() - last < QUIET else SCHEDULE


async def schedule_consolidation(unit: Unit) -> None:
    await Jobs(unit.tenant).wake("consolidate", QUIET)


async def _consolidate(
    database: Database, user_id: UUID, caller: Caller | None, *, kept_for: timedelta
) -> Consolidated:
    done = Consolidated()
    async with writing(database, user_id, caller) as unit:
        await _pass_time(unit, done)
    while True:
        async with writing(database, user_id, caller) as unit:
            if not (unsettled := await Stances(unit.tenant).unsettled(_REVIEWS_A_UNIT)):
                break
            history = (await review(unit, unsettled)).history
            done.merged.extend(memory_id for action, memory_id, _ in history if action == "compressed")
            done.superseded.extend(memory_id for action, memory_id, _ in history if action == "superseded")
    now = utcnow()
    summaries, compressed = await summarise_old(database, user_id, caller, now - OLD, now - kept_for)
    async with writing(database, user_id, caller) as unit:
        await _decompress(unit)
        done.doubted.extend(await recheck_inferences(unit))
    return replace(done, summaries=summaries, compressed=compressed, proposed=await propose(database, user_id, caller))


async def _decompress(unit: Unit) -> None:
    turns = [replace(turn, status="active") for turn in await Conversations(unit.tenant).bereft()]
    await Records(unit.tenant).save(turns, "status")
    unit.note("reinstated", (turn.id for turn in turns), reason="its summary is gone")
    unit.changed.update(turn.id for turn in turns)


async def _pass_time(unit: Unit, done: Consolidated) -> None:
    """Readers judge validity for themselves. This makes it a matter of record, with a line in each history."""
    lapsed = [
        replace(record, status="superseded" if record.superseded_by else "expired")
        for record in await Conversations(unit.tenant).lapsed(unit.now)
    ]
    await Records(unit.tenant).save(lapsed, "status")
    await end_conflicts(unit, lapsed)
    for record in lapsed:
        unit.note("superseded" if record.superseded_by else "expired", [record.id], related=record.superseded_by)
        (done.superseded if record.superseded_by else done.expired).append(record.id)
    due = await Records(unit.tenant).get(await Stances(unit.tenant).start_due(unit.now))
    done.started.extend(record.id for record in due.values() if record.status == "active")
    unit.note("started", done.started)
    unit.changed.update(record.id for record in lapsed)
