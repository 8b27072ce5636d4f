"""An inference that recalls keep leaning on is checked against its evidence again: use does not make it true."""

from datetime import timedelta

from trodden.domain.record import Record
from trodden.service.doubting import doubt
from trodden.service.unit import Unit
from trodden.store.events import Events
from trodden.store.recalls import Recalls
from trodden.store.records import Records

OLD_INFERENCE = timedelta(days=30)
MANY_RECALLS = 3


async def recheck_inferences(unit: Unit) -> list[str]:
    """Gives those that went back to `proposed` because something that they rest on is no longer true."""
    records = Records(unit.tenant)
    old = await records.old_inferences(unit.now - OLD_INFERENCE)
    evidence = await records.get({parent for record in old for parent in record.derived_from})

    ended = {record.id for record in evidence.values() if record.status in ("superseded", "expired")}
    shaken = [record for record in old if not ended.isdisjoint(record.derived_from)]
    doubted = [
        record
        for record in shaken
        if len(await Recalls(unit.tenant).that_served([record.id])) >= MANY_RECALLS
        and not await _confirmed_since(unit, record, [evidence[key] for key in record.derived_from])
    ]
    return await doubt(unit, doubted, "its evidence is no longer true")


async def _confirmed_since(unit: Unit, inference: Record, evidence: list[Record]) -> bool:
    """The person's word, given after the evidence ended, stands."""
    events = await Events(unit.tenant).of([inference.id, *(record.id for record in evidence)])
    ended = [event.at for event in events if event.action in ("superseded", "expired")]
    confirmed = [event.at for event in events if event.action == "confirmed" and event.memory_id == inference.id]
    return bool(confirmed) and all(moment < max(confirmed) for moment in ended)
