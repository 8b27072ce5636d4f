"""Remembering a pointer. Nothing runs."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from trodden.domain.errors import Invalid, TooLarge
from trodden.domain.ids import new_id
from trodden.domain.pointer import Pointer, Recipe
from trodden.domain.record import Record
from trodden.domain.user import Caller
from trodden.domain.write import Envelope
from trodden.pointers.graph import basis_of
from trodden.pointers.recipes import Checked, check_recipe, key_of, place_in_graph
from trodden.providers.outbound import Refused
from trodden.service.core import Service
from trodden.service.pointers.credentials import check_credential
from trodden.service.pointers.keeping import made_of
from trodden.service.pointers.shelf import make_room
from trodden.service.storing import add_memories
from trodden.service.unit import Unit, once
from trodden.service.visibility import reindex, settle
from trodden.service.writes import record_write
from trodden.store.pointer_values import PointerValues
from trodden.store.pointers import Pointers
from trodden.store.records import Records


async def remember_pointer(service: Service, caller: Caller, recipe: Recipe, envelope: Envelope) -> str:
    """Gives the id of the write."""
    checked = await asyncio.to_thread(check_recipe, recipe, service.pointers.resolvers)
    try:
        if checked.url is not None:
            service.outbound.check(checked.url)
    except Refused as refusal:
        raise Invalid(f"pointer.args: {refusal}") from None

    async def act(unit: Unit) -> str:
        if isinstance(name := checked.args.get("credential"), str):
            await check_credential(unit.tenant, name, checked.url)
        inputs = await _inputs(unit, recipe.inputs)
        return await record_write(unit, await _store_once(service, unit, checked, inputs, envelope))

    return await once(service.database, caller, str, act)


async def add_pointer(service: Service, unit: Unit, memory_id: str, recipe: Checked, inputs: Sequence[Pointer]) -> None:
    """Give a stored memory its recipe."""
    graph, depth = place_in_graph(memory_id, inputs)
    pointer = Pointer(
        id=memory_id,
        key=key_of(recipe, [each.key for each in inputs]),
        resolver=recipe.resolver,
        args=recipe.args,
        effect=recipe.effect,
        input_ids=tuple(each.id for each in inputs),
        graph=graph,
        depth=depth,
        personal=recipe.on_memory or any(each.personal for each in inputs),
        max_stale_s=recipe.max_stale_s,
    )
    if recipe.blob is not None:
        made = await asyncio.to_thread(made_of, unit.user, recipe.blob)
        if await make_room(service, unit, memory_id, len(made.body)) is None:
            raise TooLarge(
                f"The blob does not fit the quota of {service.pointers.quota:,} bytes beside the other blobs. "
                "Delete some, or have the operator raise TRODDEN_POINTER_QUOTA_MB."
            )
        await PointerValues(unit.tenant).put(memory_id, made.digest, made.body)
        pointer = replace(pointer, pinned=True, place="postgres", digest=made.digest, size=len(made.body))
        pointer = replace(pointer, basis=basis_of([]), fetched_at=unit.now, sensitive=made.value.sensitive)
    await Pointers(unit.tenant).add(pointer)


async def _inputs(unit: Unit, refs: Sequence[str]) -> list[Pointer]:
    known = (await Pointers(unit.tenant).graphs(refs)).values() if refs else ()
    by_ref = {ref: pointer for pointer in known if pointer.usable for ref in (pointer.id, pointer.key)}
    for position, ref in enumerate(refs):
        if ref not in by_ref:
            raise Invalid(f"pointer.inputs.{position}: no pointer that may be used has that key. Remember it first.")
    return [by_ref[ref] for ref in refs]


async def _store_once(
    service: Service, unit: Unit, recipe: Checked, inputs: Sequence[Pointer], envelope: Envelope
) -> tuple[str, ...]:
    parents = await Records(unit.tenant).get(each.id for each in inputs)
    sensitivity = tuple(sorted(recipe.sensitivity.union(*(parent.sensitivity for parent in parents.values()))))
    if not unit.user.categories("deny").isdisjoint(sensitivity):
        return ()
    if first := await Pointers(unit.tenant).find(key_of(recipe, [each.key for each in inputs])):
        await _restate(unit, first, recipe, envelope)
        return (first.id,)
    record = Record(
        id=new_id("mem"),
        seq=unit.next_seq(),
        layer="pointer",
        kind="pointer",
        text=recipe.description,
        captured_at=unit.now,
        occurred_at=envelope.occurred_at or unit.now,
        origin="observed",
        scope=envelope.scope,
        sensitivity=sensitivity,
        metadata=envelope.metadata,
        valid_until=envelope.expires_at,
        derived_from=tuple(dict.fromkeys(each.id for each in inputs)),
        conversation=envelope.conversation,
        source=envelope.source,
        key_id=unit.key.id if unit.key else None,
        governed=unit.governs,
        direct=True,
    )
    await add_memories(unit, [record])
    await add_pointer(service, unit, record.id, recipe, inputs)
    return (record.id,)


async def _restate(unit: Unit, pointer: Pointer, recipe: Checked, envelope: Envelope) -> None:
    """A pointer cannot be corrected, so the latest description and settings win. What is hidden stays as it is."""
    records = Records(unit.tenant)
    old = (await records.get([pointer.id]))[pointer.id]
    if old.hidden:
        return
    if recipe.max_stale_s not in (None, pointer.max_stale_s):
        await Pointers(unit.tenant).set(pointer.id, max_stale_s=recipe.max_stale_s)
    new = replace(
        old,
        text=recipe.description,
        status="active",
        scope=envelope.scope or old.scope,
        metadata=envelope.metadata or old.metadata,
        valid_until=envelope.expires_at or (old.valid_until if pointer.usable else None),
    )
    if new == old:
        return
    await records.save([new], "text", "status", "scope", "metadata", "valid_until")
    await reindex(unit, [new])
    marked = [new]
    if gained := recipe.sensitivity.difference(old.sensitivity):
        marked += (await records.get(await records.descendants([old.id]))).values()
        await records.save(
            [replace(one, sensitivity=tuple(sorted(gained.union(one.sensitivity)))) for one in marked], "sensitivity"
        )
    await settle(unit, (record.id for record in marked))
