from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas.base import Paged, PageOf, PathId
from trodden.api.schemas.pointers import (
    Approval,
    ApprovalRequest,
    Credential,
    CredentialName,
    CredentialRequest,
    Pointer,
    Pointers,
    Recipe,
    Resolver,
)
from trodden.api.schemas.remember import Write
from trodden.domain.errors import NotFound
from trodden.domain.times import utcnow
from trodden.domain.write import Envelope
from trodden.service import writes
from trodden.service.pointers import approvals, credentials, listing, recipes

router = keyed_router("Pointers")
_MISSING = documented(NotFound)


@router.get("/resolvers", openapi_extra=needs("read"))
async def list_resolvers(call: Keyed, paging: Paged) -> PageOf[Resolver]:
    """What a pointer can be."""
    return PageOf[Resolver].model_validate(
        paging.cut([Resolver.of(one) for one in call.service.pointers.resolvers.values()])
    )


@router.post("/pointers", status_code=201, openapi_extra=needs("write", idempotent=True))
async def remember_pointer(body: Recipe, call: Keyed) -> Write:
    """Short for POST /v1/remember with only a `pointer`. Nothing runs until it is resolved."""
    write_id = await recipes.remember_pointer(call.service, call.caller, body.record(), Envelope())
    return Write.model_validate(await writes.get_write(call.service, call.caller, write_id))


@router.get("/pointers", openapi_extra=needs("read"))
async def list_pointers(call: Keyed, paging: Paged) -> Pointers:
    """Newest first, with the storage that their values take. Nothing runs."""
    return Pointers.model_validate(await listing.list_pointers(call.service, call.caller, paging))


@router.get("/pointers/{id}", responses=_MISSING, openapi_extra=needs("read"))
async def get_pointer(id: PathId, call: Keyed) -> Pointer:
    """By its id or its key."""
    return Pointer.model_validate(await listing.get_pointer(call.service, call.caller, id))


@router.post("/approvals", status_code=201, responses=_MISSING, openapi_extra=needs("govern", idempotent=True))
async def approve(body: ApprovalRequest, call: Keyed) -> Approval:
    """Allow one run of a pointer that writes. The next resolve that names it, within 24 hours, runs it."""
    return Approval.model_validate(
        await approvals.approve(call.service, call.caller, body.pointer, body.idempotency_key)
    )


@router.get("/approvals", openapi_extra=needs("govern"))
async def list_approvals(call: Keyed, paging: Paged) -> PageOf[Approval]:
    return PageOf[Approval].model_validate(await approvals.list_approvals(call.service, call.caller, paging))


@router.put("/credentials/{name}", openapi_extra=needs("govern"))
async def put_credential(name: CredentialName, body: CredentialRequest, call: Keyed) -> Credential:
    """Store a secret that recipes use by its name. It is encrypted, goes to one host, and is never shown again."""
    credential = body.record(name, utcnow())
    await credentials.put_credential(call.service, call.caller, credential, body.value.get_secret_value())
    return Credential.model_validate(credential)


@router.get("/credentials", openapi_extra=needs("govern"))
async def list_credentials(call: Keyed, paging: Paged) -> PageOf[Credential]:
    return PageOf[Credential].model_validate(await credentials.list_credentials(call.service, call.caller, paging))


@router.delete("/credentials/{name}", status_code=204, responses=_MISSING, openapi_extra=needs("govern"))
async def delete_credential(name: CredentialName, call: Keyed) -> None:
    await credentials.remove_credential(call.service, call.caller, name)
