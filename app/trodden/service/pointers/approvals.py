"""The person's leave for one run of a pointer that writes. Nothing but this grants it."""

from datetime import timedelta

from trodden.domain.errors import Conflict, Invalid, NotFound
from trodden.domain.ids import LATEST
from trodden.domain.page import Page, Paging
from trodden.domain.pointer import Approval
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.pointers.asking import NO_POINTER
from trodden.service.unit import Unit, once, reading
from trodden.store.approvals import Approvals
from trodden.store.pointers import Pointers

VALID_FOR = timedelta(hours=24)


async def approve(service: Service, caller: Caller, ref: str, idempotency_key: str) -> Approval:
    """The same `idempotency_key` gives the same approval, used or not."""

    async def act(unit: Unit) -> str:
        pointers, approvals = Pointers(unit.tenant), Approvals(unit.tenant)
        pointer = await pointers.find(await pointers.latest(writes=True) or ref if ref == LATEST else ref)
        if pointer is None or not pointer.usable:
            raise NotFound(NO_POINTER)
        approval_id = f"apr_{unit.user.digest('approval', idempotency_key).hex()}"
        if earlier := await approvals.get(approval_id):
            if earlier.pointer_id != pointer.id:
                raise Conflict("This idempotency_key approved another pointer. Use a new one for each approval.")
            return approval_id
        if pointer.effect != "write":
            raise Invalid(f"That pointer's effect is `{pointer.effect}`, so it needs no approval. Just resolve it.")
        await approvals.add(
            Approval(
                id=approval_id,
                pointer_id=pointer.id,
                status="granted",
                key_id=caller.key.id,
                created_at=unit.now,
                expires_at=unit.now + VALID_FOR,
            )
        )
        await pointers.set(pointer.id, requested=False)
        return approval_id

    approval_id = await once(service.database, caller, str, act)
    async with reading(service.database, caller.user.user_id) as tenant:
        if approval := await Approvals(tenant).get(approval_id):
            return approval
    raise NotFound("The approval was given, and its pointer has since been deleted.")


async def list_approvals(service: Service, caller: Caller, paging: Paging) -> Page[Approval]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await Approvals(tenant).page(paging)
