"""Deleting: erasing from Postgres, then purging every cache, with a receipt."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from trodden.domain.errors import Conflict, NotFound, Unavailable
from trodden.domain.ids import DEFAULT_USER, new_id, user_id_of
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.erasure import Erased, erase
from trodden.service.lookup import Selection, selected
from trodden.service.pointers.shelf import purge_values
from trodden.service.unit import Unit, UserGone, once, reading, writing
from trodden.store.records import Records
from trodden.store.users import Users

_ALWAYS_BEYOND_REACH = (
    "Backups, exports, and the database's write-ahead log and free pages until they are overwritten.",
    "Replies that agents have already received.",
    "Other turns that mention the same thing, such as an assistant's echo. `repeated_in` lists some.",
)
_MODEL_PROVIDER = "Turns that were sent to the language model's provider."
_REDIS_AWAY = (
    "Copies in Redis or the object store, which is unreachable. They are never served again, and a job will purge them."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Receipt:
    id: str
    ids: list[str]
    cut: list[str]
    repeated_in: list[str]
    reinstated: list[str]
    deleted: dict[str, int]
    dry_run: bool
    not_reached: list[str]


class _Rehearsed(Exception):
    """Rolls a dry run back. It did the real work, so its counts cannot differ from a real delete's."""


async def delete(service: Service, caller: Caller, selection: Selection | None, *, dry_run: bool) -> Receipt:
    """With no selection, everything."""
    await service.footprints.flush()
    beyond = [*_ALWAYS_BEYOND_REACH, *([_MODEL_PROVIDER] if service.settings.llm_provider != "none" else [])]

    async def act(unit: Unit) -> Receipt:
        erased = await _wipe(unit) if selection is None else await erase(unit, await selected(unit, selection))
        return Receipt(
            id=new_id("del"),
            ids=erased.ids,
            cut=erased.cut,
            repeated_in=erased.repeated_in,
            reinstated=erased.reinstated,
            deleted=erased.counts,
            dry_run=dry_run,
            not_reached=beyond,
        )

    if dry_run:
        with suppress(_Rehearsed):
            async with writing(service.database, caller.user.user_id, caller) as unit:
                receipt = await act(unit)
                raise _Rehearsed
        return receipt
    receipt = await once(service.database, caller, Receipt, act)
    if await purge(service, caller.user.user_id) is not None:
        return replace(receipt, not_reached=[*receipt.not_reached, _REDIS_AWAY])
    return receipt


async def remove_user(service: Service, handle: str) -> None:
    """Everything of theirs, with their keys, settings and name."""
    if handle == DEFAULT_USER:
        raise Conflict('The admin key belongs to that user. To empty it, POST /v1/delete with {"everything": true}.')
    user_id = user_id_of(handle)
    try:
        # A purge job goes with its user, so the user stays until the caches are known to be empty.
        async with writing(service.database, user_id) as unit:
            await _wipe(unit)
        if await purge(service, user_id) is not None:
            raise Unavailable(
                "Their memories are erased, but Redis or the object store is away. Try again to remove the user.",
                retry_after_s=5,
            )
        async with writing(service.database, user_id) as unit:
            await Users(unit.tenant).remove()
    except UserGone:
        raise NotFound("No user has that id. GET /v1/users lists them.") from None
    await purge(service, user_id)


async def purge(service: Service, user_id: UUID) -> timedelta | None:
    """Clear the user out of this process's index, Redis and the object store. It is also the job behind each delete."""
    async with reading(service.database, user_id) as tenant:
        user = await Users(tenant).get()
    await service.indexes.scrub(user_id, user)
    purged = [
        await service.cache.purge(user_id, user.version if user else 0),
        await purge_values(service, user_id, user),
    ]
    return None if all(purged) else timedelta(seconds=5)


async def _wipe(unit: Unit) -> Erased:
    kinds = await Records(unit.tenant).kinds()
    unit.user = replace(unit.user, secret=await Users(unit.tenant).wipe())
    unit.erased = True
    unit.wake.add("purge")
    unit.news.append(("memory.deleted", list(kinds)))
    return Erased(list(kinds), [], dict(Counter(kinds.values())), [], [])
