from typing import Annotated

from fastapi import Path

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas.base import Paged, PageOf, PathId, time_in
from trodden.api.schemas.users import Issued, Key, KeyRequest, Me, MeRequest, User, UserRequest
from trodden.domain.errors import Conflict, NotFound
from trodden.service import deletion, keys, users

router = keyed_router("Users and keys")


@router.post("/users", status_code=201, openapi_extra=needs("admin", idempotent=True))
async def create_user(body: UserRequest, call: Keyed) -> Issued:
    """Make a user, and a key of theirs with all three scopes."""
    issued = await users.create_user(call.service, call.caller, body.id, body.name, body.timezone or "UTC")
    return Issued.model_validate(issued)


@router.get("/users", openapi_extra=needs("admin"))
async def list_users(call: Keyed, paging: Paged) -> PageOf[User]:
    """Every user who has been made or has written, in no particular order."""
    return PageOf[User].model_validate(await users.list_users(call.service, paging))


@router.delete(
    "/users/{id:path}", status_code=204, responses=documented(NotFound, Conflict), openapi_extra=needs("admin")
)
async def remove_user(
    id: Annotated[str, Path(openapi_examples={"example": {"value": "example"}})], call: Keyed
) -> None:
    """Erase everything of the user's, and their keys. It cannot be undone."""
    await deletion.remove_user(call.service, id)


@router.get("/me", openapi_extra=needs(None))
async def get_me(call: Keyed) -> Me:
    return Me.of(call.caller.user, call.caller.key)


@router.patch("/me", openapi_extra=needs("govern"))
async def update_me(body: MeRequest, call: Keyed) -> Me:
    return Me.of(
        await users.update_user(call.service, call.caller, body.model_dump(exclude_unset=True)), call.caller.key
    )


@router.post("/keys", status_code=201, openapi_extra=needs("govern", idempotent=True))
async def create_key(body: KeyRequest, call: Keyed) -> Issued:
    """Give an agent `read` and `write`, and keep `govern` for the person. No key can make a stronger one."""
    expires_at = time_in(call.caller.user.zone, body.expires_at, "expires_at")
    issued = await keys.create_key(
        call.service, call.caller, body.label, body.scopes, expires_at=expires_at, any_user=body.any_user
    )
    return Issued.model_validate(issued)


@router.get("/keys", openapi_extra=needs("govern"))
async def list_keys(call: Keyed, paging: Paged) -> PageOf[Key]:
    return PageOf[Key].model_validate(await keys.list_keys(call.service, call.caller, paging))


@router.delete("/keys/{id}", status_code=204, responses=documented(NotFound), openapi_extra=needs("govern"))
async def revoke_key(id: PathId, call: Keyed) -> None:
    """It stops working at once, on every replica. `latest` is the last key that this key made."""
    await keys.revoke_key(call.service, call.caller, id)
