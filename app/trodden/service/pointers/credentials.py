"""Secrets that a recipe uses by name. Each goes to one host, and no route gives it back."""

from base64 import b64encode
from urllib.parse import quote, quote_plus

from trodden.domain.errors import Invalid, NotFound
from trodden.domain.page import Page, Paging
from trodden.domain.pointer import Credential
from trodden.domain.user import Caller, User
from trodden.pointers.resolver import RunFailed
from trodden.providers.outbound import Refused, Secret
from trodden.providers.outbound.client import host_and_port
from trodden.providers.vault import Locked
from trodden.service.core import Service
from trodden.service.unit import reading, writing
from trodden.store.credentials import Credentials
from trodden.store.tenant import Tenant

_MISSING = "No credential has that name. Store it with PUT /v1/credentials/{name}."
_ELSEWHERE = "The credential is bound to another host. Use that host, or store a credential for this one."


async def put_credential(service: Service, caller: Caller, credential: Credential, value: str) -> None:
    sealed = service.vault.seal(value.encode(), _context(caller.user, credential))
    async with writing(service.database, caller.user.user_id, caller) as unit:
        await Credentials(unit.tenant).put(credential, sealed)


async def list_credentials(service: Service, caller: Caller, paging: Paging) -> Page[Credential]:
    async with reading(service.database, caller.user.user_id) as tenant:
        return await Credentials(tenant).page(paging)


async def remove_credential(service: Service, caller: Caller, name: str) -> None:
    async with writing(service.database, caller.user.user_id, caller) as unit:
        if not await Credentials(unit.tenant).remove(name):
            raise NotFound("No credential has that name. GET /v1/credentials lists them.")


async def check_credential(tenant: Tenant, name: str, url: str | None) -> None:
    if (found := await Credentials(tenant).get(name)) is None:
        raise Invalid(f"pointer.args.credential: {_MISSING}")
    if url and not _secret(found[0], "").is_for(*host_and_port(url)):
        raise Invalid(f"pointer.args.credential: {_ELSEWHERE}")


async def secret_for(service: Service, user: User, name: str | None, url: str | None) -> Secret | None:
    if name is None:
        return None
    async with service.database.statements() as connection:
        found = await Credentials(Tenant(connection, user.user_id)).get(name)
    if found is None:
        raise RunFailed(_MISSING)
    credential, sealed = found
    try:
        secret = _secret(credential, service.vault.open(sealed, _context(user, credential)).decode())
        if url and not secret.is_for(*host_and_port(url)):
            raise RunFailed(_ELSEWHERE)
    except (Locked, Refused) as error:
        raise RunFailed(str(error)) from None
    return secret


def forms_of(secret: Secret | None) -> list[str]:
    """The ways in which a source may echo it, longest first."""
    if secret is None:
        return []
    token = secret.value.rpartition(" ")[2]
    forms = {secret.value, token, quote(token, safe=""), quote_plus(secret.value), token.replace("/", "\\/")}
    return sorted({*forms, b64encode(secret.value.encode()).decode()}, key=len, reverse=True)


def _secret(credential: Credential, value: str) -> Secret:
    name = credential.parameter or credential.header or ""
    return Secret(host=credential.host, name=name, value=value, in_query=credential.parameter is not None)


def _context(user: User, credential: Credential) -> bytes:
    # With the host in it, a row that is edited in the database opens for nobody.
    return f"credential {user.user_id} {credential.name} {credential.host}".encode()
