"""What the person allows: sensitive categories, and proposed claims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from trodden.domain.memory import Category
from trodden.domain.user import Caller, Mode
from trodden.reconcile.layers import RULING_LAYERS
from trodden.service.affected import Affected
from trodden.service.claims import weigh_confirmed
from trodden.service.core import Service
from trodden.service.correction import retire
from trodden.service.lookup import require
from trodden.service.unit import Unit, once, writing
from trodden.service.visibility import settle
from trodden.store.records import Records
from trodden.store.users import Users


@dataclass(frozen=True, slots=True)
class Rejection:
    rejected: list[str]
    affected: list[Affected]


async def set_consent(service: Service, caller: Caller, category: Category, mode: Mode) -> None:
    async with writing(service.database, caller.user.user_id, caller) as unit:
        if unit.user.mode(category) != mode:
            unit.user = replace(unit.user, consents={**unit.user.consents, category: mode})
            await Users(unit.tenant).set(consents=unit.user.consents)
            await settle(unit, await Records(unit.tenant).sensitive(category, up_to=unit.user.last_seq))


async def confirm(service: Service, caller: Caller, ids: Sequence[str]) -> list[str]:
    """Gives those that were proposed, or that gained the authority of guidance."""

    async def act(unit: Unit) -> list[str]:
        records = Records(unit.tenant)
        named = await records.get(await require(unit.views, ids, prefer="proposed"))
        confirmed = [
            replace(record, status="active", authority="guidance" if record.layer in RULING_LAYERS else "context")
            for record in named.values()
            if record.status in ("proposed", "active")
        ]
        confirmed = [record for record in confirmed if record != named[record.id]]
        await records.save(confirmed, "status", "authority")
        unit.changed.update(record.id for record in confirmed)
        unit.note("confirmed", (record.id for record in confirmed))
        await weigh_confirmed(unit, (record.id for record in confirmed if named[record.id].status == "proposed"))
        return [record.id for record in confirmed]

    return await once(service.database, caller, list[str], act)


async def reject(service: Service, caller: Caller, ids: Sequence[str], reason: str | None) -> Rejection:
    """A rejected proposal is kept as `corrected`, so that the same evidence does not propose it again."""

    async def act(unit: Unit) -> Rejection:
        named = await Records(unit.tenant).get(await require(unit.views, ids, prefer="proposed"))
        proposals = [record for record in named.values() if record.status == "proposed"]
        affected = await retire(unit, proposals, None, reason=reason) if proposals else []
        return Rejection([record.id for record in proposals], affected)

    return await once(service.database, caller, Rejection, act)
