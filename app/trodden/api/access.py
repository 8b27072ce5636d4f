"""Keys and scopes. A route made by `keyed_router` checks the key before it reads a byte of the body."""

import hashlib
import json
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Annotated, Any, Literal, get_type_hints

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError

from trodden.api.body import parse_json, read_body
from trodden.api.problems import documented, invalid
from trodden.domain.errors import Conflict, Forbidden, Invalid, RateLimited, TooLarge, Unauthenticated, Unavailable
from trodden.domain.limits import MAX_LABEL
from trodden.domain.text import clean
from trodden.domain.user import SCOPES, Attempt, Caller, Scope
from trodden.service.auth import authenticate
from trodden.service.core import Service

_ACTING_AS = {
    "name": "Trodden-User",
    "in": "header",
    "description": "With the admin key or an `any_user` key: the user to act as.",
    "schema": {"type": "string"},
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Makes a retry safe for 24 hours: the same key and request change nothing again.",
    "schema": {"type": "string", "maxLength": MAX_LABEL},
}


def needs(scope: Scope | Literal["admin"] | None, *, idempotent: bool = False) -> dict[str, Any]:
    """For a route's `openapi_extra`. It is both the documentation and the rule that `KeyedRoute` enforces."""
    extra: dict[str, Any] = {"security": [{"key": [scope] if scope else []}], "parameters": [_ACTING_AS]}
    if idempotent:
        extra["parameters"].append(_IDEMPOTENCY_KEY)
        extra["responses"] = {str(status): reply for status, reply in documented(Conflict).items()}
    return extra


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def caller_of(request: Request) -> Caller:
    """Checks the key in the request's headers. `Trodden-Scopes` can take scopes away from it, and never adds one."""
    scheme, _, token = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send a key in the header `Authorization: Bearer <key>`.")
    acting_as = request.headers.get("trodden-user")
    caller = await authenticate(service_of(request), token.strip(), acting_as and _decoded(acting_as))
    if (narrower := request.headers.get("trodden-scopes")) is None:
        return caller
    scopes = narrower.replace(",", " ").split()
    if not scopes or not set(scopes) <= set(SCOPES):
        raise Invalid(f"The Trodden-Scopes header takes one or more of {', '.join(SCOPES)}, with commas between.")
    return caller.within(scopes)


def _decoded(header: str) -> str:
    try:
        return header.encode("latin-1").decode()
    except UnicodeDecodeError:
        return header


class _ParsedRequest(Request):
    """Hands FastAPI the body that was already read, whatever its Content-Type said: `curl -d` calls JSON a form."""

    def __init__(self, request: Request, raw: bytes, parsed: Any) -> None:
        headers = [(name, value) for name, value in request.scope["headers"] if name != b"content-type"]
        request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
        super().__init__(request.scope, request.receive)
        self._body, self._json = raw, parsed


Handler = Callable[[Request, bytes, Any], Coroutine[Any, Any, Response]]
"""Takes a request that may go ahead, and its body as sent and as parsed."""


class KeyedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = self._handler()
        if not self.openapi_extra:
            raise TypeError(f"{self.path} must say which scope it needs: pass openapi_extra=needs(...).")
        scopes = self.openapi_extra["security"][0]["key"]
        idempotent = _IDEMPOTENCY_KEY in self.openapi_extra["parameters"]

        async def guarded(request: Request) -> Response:
            caller = await caller_of(request)
            for scope in scopes:
                caller.require(scope)
            request.scope["query_string"] = request.scope["query_string"].replace(b"%00", b"")
            request.scope["path_params"] = {name: clean(value) for name, value in request.path_params.items()}
            raw = b"" if self.body_field is None else await read_body(request)
            parsed = await parse_json(raw) if raw.strip() else None
            if idempotent and (key := request.headers.get("idempotency-key")):
                caller = replace(caller, attempt=_attempt(key, request, parsed))
            request.state.caller = caller
            return await handle(request, raw, parsed)

        return guarded

    def _handler(self) -> Handler:
        handle = super().get_route_handler()
        return lambda request, raw, parsed: handle(
            request if self.body_field is None else _ParsedRequest(request, raw, parsed)
        )


class DirectRoute(KeyedRoute):
    """For an endpoint that takes `body` and `call` and makes its own reply. FastAPI only describes it, which saves a
    tenth of a resolve.
    """

    def _handler(self) -> Handler:
        model: type[BaseModel] = get_type_hints(self.endpoint)["body"]

        async def handle(request: Request, _: bytes, parsed: Any) -> Response:
            try:
                body = model.model_validate({} if parsed is None else parsed)
            except ValidationError as error:
                raise invalid(error) from None
            reply: Response = await self.endpoint(body=body, call=Call(request))
            return reply

        return handle


def _attempt(key: str, request: Request, body: Any) -> Attempt:
    if len(key) > MAX_LABEL:
        raise Invalid(f"Idempotency-Key is longer than {MAX_LABEL} characters. A UUID will do.")
    whole = json.dumps([request.scope["path"], request.url.query, body], sort_keys=True)
    return Attempt(key, hashlib.sha256(whole.encode()).hexdigest())


class Call:
    """What a keyed route works with."""

    def __init__(self, request: Request) -> None:
        self.service = service_of(request)
        self.caller: Caller = request.state.caller


async def _call(request: Request) -> Call:
    return Call(request)


Keyed = Annotated[Call, Depends(_call)]


def keyed_router(tag: str, prefix: str = "/v1", route_class: type[KeyedRoute] = KeyedRoute) -> APIRouter:
    errors = documented(Unauthenticated, Forbidden, TooLarge, Invalid, RateLimited, Unavailable)
    return APIRouter(prefix=prefix, tags=[tag], route_class=route_class, responses=errors)
