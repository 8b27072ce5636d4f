"""Making, listing and revoking keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from trodden.domain.errors import Forbidden, Invalid, NotFound
from trodden.domain.ids import LATEST, new_id
from trodden.domain.page import Page, Paging
from trodden.domain.user import SCOPES, Caller, Key, Scope
from trodden.service.auth import new_token, token_digest
from trodden.service.core import Service
from trodden.service.unit import Unit, once, reading, writing
from trodden.store.users import Keys


@dataclass(frozen=True, slots=True)
class Issued:
    id: str
    key: str | None
    """None on a replay: a key is shown once."""


async def create_key(
    service: Service,
    caller: Caller,
    label: str,
    scopes: Sequence[Scope],
    *,
    expires_at: datetime | None,
    any_user: bool,
) -> Issued:
    own = caller.key
    if lacking := [scope for scope in scopes if scope not in own.scopes]:
        raise Forbidden(f"A key cannot give the `{lacking[0]}` scope, which it lacks itself.")
    if any_user and not own.any_user:
        raise Forbidden("Only the admin key, or another `any_user` key, can make an `any_user` key.")
    if own.expires_at and expires_at and expires_at > own.expires_at:
        raise Forbidden("A key cannot make one that outlives it. Give an earlier expires_at.")
    token = new_token(caller.user.user_id)
    key_id = new_id("key")

    async def act(unit: Unit) -> str:
        if expires_at and expires_at <= unit.now:
            raise Invalid("expires_at is in the past. Give a later time, or leave it out.")
        key = Key(
            id=key_id,
            label=label,
            scopes=tuple(scope for scope in SCOPES if scope in scopes),
            any_user=any_user,
            expires_at=expires_at or own.expires_at,
            created_at=unit.now,
            created_by=own.id,
        )
        await Keys(unit.tenant).add(key, token_digest(token))
        return key_id

    made = await once(service.database, caller, str, act)
    return Issued(made, token if made == key_id else None)


async def list_keys(service: Service, caller: Caller, paging: Paging) -> Page[Key]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await Keys(tenant).page(paging)


async def revoke_key(service: Service, caller: Caller, key_id: str) -> None:
    async with writing(service.database, caller.user.user_id, caller) as unit:
        keys = Keys(unit.tenant)
        chosen = await keys.latest_made_by(caller.key.id) if key_id == LATEST else key_id
        if chosen is None or not await keys.remove(chosen):
            raise NotFound("This user has no key with that id. GET /v1/keys lists them.")
