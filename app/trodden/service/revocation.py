"""Revoking and restoring. The data stays, and has no influence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from trodden.domain.record import Record
from trodden.domain.user import Caller
from trodden.service.affected import Affected, effect_of
from trodden.service.claims import catch_up
from trodden.service.core import Service
from trodden.service.lookup import Selection, require, selected
from trodden.service.reconciling import release, review
from trodden.service.unit import Unit, once
from trodden.service.visibility import settle
from trodden.store.forgotten import Forgotten
from trodden.store.records import Records


@dataclass(frozen=True, slots=True)
class Toggled:
    ids: list[str]
    affected: list[Affected]


async def revoke(service: Service, caller: Caller, selection: Selection, reason: str | None) -> Toggled:
    if selection.filter is not None:
        caller.require("govern")

    async def act(unit: Unit) -> Toggled:
        return await set_revoked(unit, await selected(unit, selection), revoked=True, reason=reason)

    return await once(service.database, caller, Toggled, act)


async def restore(service: Service, caller: Caller, ids: Sequence[str], reason: str | None) -> Toggled:
    async def act(unit: Unit) -> Toggled:
        return await set_revoked(unit, await require(unit.views, ids, prefer="revoked"), revoked=False, reason=reason)

    return await once(service.database, caller, Toggled, act)


async def set_revoked(
    unit: Unit, ids: Sequence[str], *, revoked: bool, reason: str | None = None, related: str | None = None
) -> Toggled:
    records = Records(unit.tenant)
    named = await records.get(ids)
    flipped = {
        record.id: replace(record, revoked_at=unit.now if revoked else None)
        for record in named.values()
        if (record.revoked_at is None) == revoked
    }
    await records.save(list(flipped.values()), "revoked_at")
    if not revoked:
        await Forgotten(unit.tenant).remove(flipped)
    shifts = await settle(unit, flipped)
    turned = [memory_id for memory_id, shift in shifts.items() if effect_of(shift) in ("revoked", "restored")]
    back: list[Record] = []
    if revoked:
        back = await release(unit, await records.replaced_by(turned), "what replaced it was revoked")
    else:
        await catch_up(unit, turned)
        # Now, or a restored claim and its replacement would both be served as current until consolidation.
        await review(unit, turned, merge=False)
    reached = {memory_id: shift for memory_id, shift in shifts.items() if memory_id not in flipped}
    cause = next(iter(flipped)) if len(flipped) == 1 else None
    unit.note("revoked" if revoked else "restored", flipped, reason=reason, related=related)
    unit.note(
        "revoked" if revoked else "restored",
        (memory_id for memory_id, shift in reached.items() if effect_of(shift) in ("revoked", "restored")),
        related=cause,
    )
    affected = [
        Affected(memory_id, effect_of(shift))
        for memory_id, shift in reached.items()
        if unit.governs or shift[0].hidden is None
    ]
    affected += [Affected(record.id, "reinstated") for record in back if unit.governs or not record.hidden]
    return Toggled(list(named if revoked else flipped), affected)
