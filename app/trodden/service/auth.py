"""Turns a key into a caller. One round trip checks the key and fetches the user's version."""

import hashlib
import hmac
import re
import secrets
from uuid import UUID

from trodden.domain.errors import Forbidden, Invalid, Unauthenticated
from trodden.domain.ids import DEFAULT_USER, user_id_of
from trodden.domain.limits import MAX_LABEL
from trodden.domain.times import utcnow
from trodden.domain.user import SCOPES, Caller, Key, User
from trodden.service.core import Service
from trodden.store.standing import standing_for_key, standing_of

ADMIN = Key(id="admin", label="admin", scopes=SCOPES, any_user=True, admin=True)
_DEFAULT_ID = user_id_of(DEFAULT_USER)
_KEY = re.compile(r"trd_([0-9a-f]{32})_[0-9a-f]{40}")
_UNKNOWN = "The key is not known, or was revoked. Check it, or make another with POST /v1/keys."


def new_token(owner_id: UUID) -> str:
    """A key carries its owner's internal id, so that checking it reads one user's rows."""
    return f"trd_{owner_id.hex}_{secrets.token_hex(20)}"


def token_digest(token: str) -> bytes:
    # Keys are 160 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).digest()


def check_handle(handle: str, name: str) -> str:
    if not handle or len(handle) > MAX_LABEL or not handle.isprintable() or handle != handle.strip():
        raise Invalid(f"{name} must be 1 to {MAX_LABEL} printable characters, with no space at either end.")
    return handle


async def authenticate(service: Service, token: str, acting_as: str | None, *, counted: bool = True) -> Caller:
    """`counted` is false only for a first look at a key, when the user is not known until the body is read."""
    configured = service.settings.admin_key
    admin_keys = (configured.get_secret_value().strip() if configured else None, service.local_key)
    digest = token_digest(token)
    is_admin = any(hmac.compare_digest(digest, token_digest(known)) for known in admin_keys if known)
    is_admin = is_admin or service.sign_in.admits(token)
    parsed = _KEY.fullmatch(token)
    if not is_admin and parsed is None:
        raise Unauthenticated(_UNKNOWN)
    owner_id = UUID(parsed[1]) if parsed and not is_admin else _DEFAULT_ID
    user_id = owner_id if acting_as is None else user_id_of(check_handle(acting_as, "The Trodden-User header"))

    if is_admin:
        user, backlog, _ = await standing_of(service.database, user_id)
        key: Key | None = ADMIN
    else:
        user, backlog, key = await standing_for_key(service.database, user_id, owner_id, digest)
    if key is None:
        raise Unauthenticated(_UNKNOWN)
    if key.admin and configured is not None and not is_admin:
        raise Unauthenticated("TRODDEN_ADMIN_KEY is set, and replaces the admin key that was made at first start.")
    if key.expires_at and key.expires_at <= utcnow():
        raise Unauthenticated("The key has expired. Make another with POST /v1/keys.")
    if user_id != owner_id and not key.any_user:
        raise Forbidden("This key cannot act as another user. Leave out Trodden-User, or use an `any_user` key.")
    if counted:
        await service.rate_limit.check(user_id)
    return Caller(user=user or User(user_id=user_id, handle=acting_as or DEFAULT_USER), key=key, backlog=backlog)
