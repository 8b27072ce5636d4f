"""The routes under `/mem0`. They are Mem0's contract and not ours, so the OpenAPI document leaves them out."""

import ast
import json
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError

from trodden.api.access import service_of
from trodden.api.body import parse_json, read_body
from trodden.api.mem0 import adding, changing, reading, requests
from trodden.api.mem0.labels import show, split_id
from trodden.api.problems import invalid, reply_to
from trodden.domain.errors import Forbidden, Invalid, RequestError, Unauthenticated
from trodden.domain.text import clean
from trodden.domain.user import Caller, Scope
from trodden.service.auth import authenticate, check_handle
from trodden.service.core import Service

T = TypeVar("T", bound=requests.Options)


class _Mem0Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def relabelled(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestError as error:
                reply = reply_to(error)
                reply.headers["content-type"] = "application/json"  # the client reads `detail` from nothing else
                return reply

        return relabelled


router = APIRouter(prefix="/mem0", route_class=_Mem0Route, include_in_schema=False)


def _token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() not in ("token", "bearer") or not token.strip():
        raise Unauthenticated("Give the client a Trodden key as its `api_key`.")
    return token.strip()


async def _enter(request: Request, scope: Scope, kind: type[T]) -> tuple[Service, Caller, T]:
    """The key is checked before the body is read, and again for the user whom the request turns out to name."""
    service, token = service_of(request), _token(request)
    owner = await authenticate(service, token, None, counted=False)
    try:
        owner.require(scope)
        options = kind.model_validate(await _given(request))
        user = split_id(request.path_params["id"])[1] if request.path_params else options.user
        if user not in (None, owner.user.handle) and not owner.key.any_user:
            raise Forbidden(
                f"This key belongs to the user `{owner.user.handle}`. Pass that as user_id, or use an `any_user` key."
            )
        user = user and check_handle(user, "user_id")
    except (RequestError, ValidationError) as error:
        await service.rate_limit.check(owner.user.user_id)
        raise (invalid(error) if isinstance(error, ValidationError) else error) from None
    return service, await authenticate(service, token, user), options


async def _given(request: Request) -> dict[str, Any]:
    """The body and the query string as one."""
    query = dict(request.query_params)
    if len(query) != len(request.query_params.multi_items()):
        raise Invalid("A parameter is given more than once. Make a call for each value.")
    raw = await read_body(request)
    body = await parse_json(raw) if raw.strip() else {}
    if not isinstance(body, dict):
        raise Invalid("The body must be a JSON object.")
    for name in ("filters", "metadata"):
        if name in query:
            query[name] = await parse_json(_as_json(name, query[name]))
    return body | {clean(name): clean(value) if isinstance(value, str) else value for name, value in query.items()}


def _as_json(name: str, printed: str) -> bytes:
    """The client puts a dictionary into a query string as Python prints it."""
    try:
        return json.dumps(ast.literal_eval(printed)).encode()
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise Invalid(f"`{name}` must be a dictionary of plain values.") from None


def _own(given: str) -> str:
    return clean(split_id(given)[0])


@router.get("/v1/ping/")
async def ping(request: Request) -> Any:
    await authenticate(service_of(request), _token(request), None)
    return {"status": "ok", "org_id": "trodden", "project_id": "trodden", "user_email": None}


@router.post("/v3/memories/add/")
async def add(request: Request) -> Any:
    return await adding.add(*await _enter(request, "write", requests.Add))


@router.get("/v1/event/{id}/")
async def get_event(id: str, request: Request) -> Any:
    service, caller, _ = await _enter(request, "read", requests.Options)
    return await adding.event(service, caller, _own(id))


@router.post("/v3/memories/search/")
async def search(request: Request) -> Any:
    return await reading.search(*await _enter(request, "read", requests.Search))


@router.post("/v3/memories/")
async def get_all(request: Request) -> Any:
    return await reading.get_all(*await _enter(request, "read", requests.GetAll), request.url)


@router.get("/v1/memories/{id}/")
async def get(id: str, request: Request) -> Any:
    service, caller, _ = await _enter(request, "read", requests.Options)
    return show(await reading.current(service, caller, _own(id)), caller)


@router.get("/v1/memories/{id}/history/")
async def history(id: str, request: Request) -> Any:
    service, caller, _ = await _enter(request, "read", requests.Options)
    return await reading.history(service, caller, _own(id))


@router.put("/v1/memories/{id}/")
async def update(id: str, request: Request) -> Any:
    service, caller, options = await _enter(request, "write", requests.Update)
    return await changing.update(service, caller, _own(id), options)


@router.delete("/v1/memories/{id}/")
async def delete(id: str, request: Request) -> Any:
    service, caller, options = await _enter(request, "govern", requests.Delete)
    return await changing.delete(service, caller, _own(id), options)


@router.delete("/v1/memories/")
async def delete_all(request: Request) -> Any:
    return await changing.delete_all(*await _enter(request, "govern", requests.DeleteAll))


@router.api_route("/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
async def unsupported(request: Request) -> Any:
    await authenticate(service_of(request), _token(request), None)
    raise Invalid(
        "Trodden does not support this part of Mem0. With version 2 of the client, it supports add, search, get, "
        "get_all, update, history, delete and delete_all."
    )
