"""Recipes and blobs in an export. Cached values, approvals and credentials stay behind."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from trodden.domain.errors import Invalid, Unavailable
from trodden.domain.pointer import Pointer, Recipe
from trodden.domain.record import Record
from trodden.domain.user import User
from trodden.pointers.recipes import check_recipe, key_of
from trodden.pointers.resolvers.blob import args_of
from trodden.service.core import Service
from trodden.service.pointers.recipes import add_pointer
from trodden.service.pointers.shelf import load
from trodden.service.unit import Unit
from trodden.store.pointers import Pointers
from trodden.store.records import Records


async def recipe_rows(service: Service, user: User, pointers: Sequence[Pointer]) -> AsyncIterator[dict[str, Any]]:
    """`pointers` must each come after their inputs."""
    keys = {pointer.id: pointer.key for pointer in pointers}
    for pointer in pointers:
        args = pointer.args
        if pointer.pinned:
            if (loaded := await load(service, user, pointer, promote=False)) is None:
                raise Unavailable(f"The blob {pointer.id} cannot be read now. Check the object store, and try again.")
            args = args_of(args["form"], loaded.value.data)
        inputs = [keys[step] for step in pointer.input_ids]
        yield {
            "id": pointer.id,
            "resolver": pointer.resolver,
            "args": args,
            "inputs": inputs,
            "max_stale_s": pointer.max_stale_s,
        }


async def import_recipes(service: Service, unit: Unit, rows: Sequence[Mapping[str, Any]], after_seq: int) -> None:
    """Each is checked as if it were remembered, so that a file cannot pass a write off as a read."""
    pointers = Pointers(unit.tenant)
    arrived = await Records(unit.tenant).get(row["id"] for row in rows)
    for row in rows:
        record = arrived.pop(row["id"], None)
        if record is None or record.seq <= after_seq or record.layer != "pointer" or await pointers.find(record.id):
            continue
        if not isinstance(row["args"], dict):
            raise Invalid(f"The `args` of the pointer {record.id} are not an object. Nothing was imported.")
        recipe = Recipe(
            resolver=row["resolver"],
            args=row["args"],
            description=record.text,
            inputs=tuple(row["inputs"]),
            max_stale_s=row["max_stale_s"],
        )
        try:
            checked = await asyncio.to_thread(check_recipe, recipe, service.pointers.resolvers)
        except Invalid as error:
            raise Invalid(f"The pointer {record.id} cannot be imported: {error.detail} Nothing was imported.") from None
        inputs = [found for key in recipe.inputs if (found := await pointers.find(key))]
        if twin := await pointers.find(key_of(checked, recipe.inputs)):
            await _give_way(unit, record, twin.id)
        elif len(inputs) < len(recipe.inputs):  # one was deleted here, which would have taken this one too
            await Records(unit.tenant).remove([record.id, *await Records(unit.tenant).descendants([record.id])])
        else:
            await add_pointer(service, unit, record.id, checked, inputs)


async def _give_way(unit: Unit, record: Record, twin_id: str) -> None:
    """The same recipe is here already, so what was derived from this memory leans on that one."""
    records = Records(unit.tenant)
    children = (await records.get(await records.children([record.id]))).values()
    await records.remove([record.id])
    for child in children:
        parents = dict.fromkeys(twin_id if parent == record.id else parent for parent in child.derived_from)
        await records.save([replace(child, derived_from=tuple(parents))], "derived_from")
        if twin_id not in child.derived_from:
            await records.derive(child.id, twin_id)
