"""Changing what a memory is filed under, and not what it says."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from trodden.domain.errors import Invalid
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.lookup import require
from trodden.service.unit import writing
from trodden.store.records import Records
from trodden.store.stances import Stances


async def relabel(
    service: Service, caller: Caller, memory_id: str, metadata: Mapping[str, Any], valid_until: datetime | None
) -> None:
    async with writing(service.database, caller.user.user_id, caller) as unit:
        records = Records(unit.tenant)
        [record] = (await records.get(await require(unit.views, [memory_id]))).values()
        if valid_until != record.valid_until and (record.status != "active" or record.superseded_by):
            raise Invalid("That memory has ended or been replaced, so its expiry cannot change. Add it again.")
        await records.save([replace(record, metadata=metadata, valid_until=valid_until)], "metadata", "valid_until")
        if valid_until != record.valid_until:  # it is the claim's own end, to go back to if it is ever reinstated
            stances = Stances(unit.tenant)
            await stances.save(replace(one, term=valid_until) for one in (await stances.get([record.id])).values())
        unit.changed.add(record.id)
