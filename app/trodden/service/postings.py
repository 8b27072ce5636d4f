"""Keeps a hook's turns in step with their source, in whatever order its deliveries arrive."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from trodden.domain.hook import Item, Outcome, Posting, Removal
from trodden.domain.write import Captured, Envelope
from trodden.service.erasure import erase
from trodden.service.turns import Intake, store_messages
from trodden.service.unit import Unit
from trodden.store.arrivals import Writes
from trodden.store.hooks import Items
from trodden.store.records import Records


class Mirror:
    def __init__(self, unit: Unit, hook_id: str) -> None:
        self._unit = unit
        self._items = Items(unit.tenant, hook_id)

    async def store(
        self, posting: Posting, captured: Sequence[Captured], envelope: Envelope
    ) -> tuple[Outcome, str | None]:
        """What happened, and the id of the write."""
        unit = self._unit
        refs = {one.message.ref for one in captured if one.message.ref and posting.conversation}
        digests = {ref: self._digest(posting.within, ref) for ref in refs}
        known = await self._items.get(digests.values())
        items = {ref: known.get(digest) or Item(digest=digest) for ref, digest in digests.items()}
        past = {ref for ref, item in items.items() if item.removed or _is_older(posting, item)}
        fresh = [one for one in captured if one.message.ref not in past]
        if not fresh:
            return "unchanged", None

        if len(fresh) == 1 and (item := items.get(fresh[0].message.ref or "")) and item.memory_ids:
            write_id = await self._reword(posting, fresh, envelope, item)
        else:
            write_id = await store_messages(unit, fresh, envelope)
        if items and write_id:
            await self._track(posting, items, write_id)
        edited = any(event.action == "corrected" for event in unit.events)
        return "edited" if edited else "stored" if unit.changed else "unchanged", write_id

    async def remove(self, removal: Removal) -> Outcome:
        """The item stays as a tombstone, since the event that created the thing may yet arrive."""
        unit, digest = self._unit, self._digest(removal.within, removal.ref)
        items = {digest: Item(digest=digest)} | await self._items.get([digest])
        if removal.conversation:
            items |= await self._items.in_conversation(unit.user.digest(removal.conversation))
        await self._items.save(replace(item, memory_ids=(), removed=True) for item in items.values())
        turns = await Records(unit.tenant).get(turn_id for item in items.values() for turn_id in item.memory_ids)
        if not turns:
            return "unchanged"
        await erase(unit, list(turns))
        return "deleted"

    async def _reword(self, posting: Posting, fresh: list[Captured], envelope: Envelope, item: Item) -> str | None:
        current = (await Records(self._unit.tenant).get(item.memory_ids[-1:])).get(item.memory_ids[-1])
        if current is None:
            return None  # the person deleted it
        # It stays where it was, though its repository may have been renamed since.
        envelope = replace(envelope, conversation=current.conversation)
        if posting.version is None or posting.version == item.version:
            return await store_messages(self._unit, fresh, envelope)
        # This is known to be the newest wording, so it is an edit even if it goes back to an earlier one.
        intake = Intake(self._unit, envelope, fresh)
        thread = await intake.thread()
        wordings = [old for old in thread.stored if old.ref_digest == intake.incoming[0].ref_digest]
        return await intake.store([wordings[-1] if wordings else None], thread)

    async def _track(self, posting: Posting, items: dict[str, Item], write_id: str) -> None:
        tenant = self._unit.tenant
        turns: dict[str | None, list[str]] = defaultdict(list)
        for turn in (await Records(tenant).get(await Writes(tenant).memory_ids(write_id) or ())).values():
            turns[turn.ref].append(turn.id)
        await self._items.save(
            replace(
                item,
                conversation_digest=self._unit.user.digest(posting.conversation),
                memory_ids=tuple(dict.fromkeys([*item.memory_ids, *turns[ref]])),
                version=posting.version or item.version,
            )
            for ref, item in items.items()
            if ref in turns
        )

    def _digest(self, within: str, ref: str) -> bytes:
        return self._unit.user.digest("item", within, ref)


def _is_older(posting: Posting, item: Item) -> bool:
    return posting.version is not None and item.version is not None and posting.version < item.version
