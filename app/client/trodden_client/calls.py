"""A call, written once with no I/O in it. It yields each request or pause, and a client carries that out."""

import copy
import json
import random
import uuid
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Generic, Self, TypeAlias, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from trodden_client.errors import RateLimited, TroddenError, Unavailable, error_of, origin, unreachable

T = TypeVar("T")
Flow: TypeAlias = Generator[httpx.Request | float, Any, T]
"""Yields a request and is sent its response or its `httpx.RequestError`, or yields seconds to wait."""

SINK = "trodden_sink"
"""The extension of a request that names a file for its reply's body."""

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.25, 60
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Model(BaseModel):
    """Keeps the fields that a newer server adds."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True, serialize_by_alias=True)


class Page(Model, Generic[T]):
    items: list[T]
    next_cursor: str | None


@dataclass(frozen=True, slots=True)
class Listing(Generic[T]):
    page: Callable[[str | None], Flow[Page[T]]]

    def everything(self) -> Flow[list[T]]:
        page = yield from self.page(None)
        items = list(page.items)
        while page.next_cursor:
            page = yield from self.page(page.next_cursor)
            items += page.items
        return items


@dataclass(frozen=True, slots=True, kw_only=True)
class Connection:
    url: str
    key: str = field(repr=False)
    user: str | None
    timeout: float
    retries: int
    scopes: tuple[str, ...] | None = None


class Api:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def as_user(self, user: str) -> Self:
        """A view that acts as that user, over the same connections. It needs the admin key or an `any_user` key."""
        if not user:  # which would otherwise act as the key's own user
            raise ValueError("as_user needs a user's id.")
        return self._with(user=user)

    def as_agent(self) -> Self:
        """A view with no scope but `read` and `write`, whatever else the key has."""
        return self._with(scopes=("read", "write"))

    def with_options(self, *, timeout: float | None = None, retries: int | None = None) -> Self:
        options = {"timeout": timeout, "retries": retries}
        return self._with(**{name: value for name, value in options.items() if value is not None})

    def _with(self, **changes: Any) -> Self:
        view = copy.copy(self)
        view._connection = replace(self._connection, **changes)
        return view

    def _run(self, flow: Flow[Any]) -> Any:
        """A client carries the flow out. Anything else hands it on, to be part of a larger one."""
        return flow

    def _iterate(self, listing: Listing[Any]) -> Any:
        return listing.everything()

    @staticmethod
    def _new_key() -> str:
        return str(uuid.uuid4())

    def _request(
        self, method: str, path: str, *, headers: Mapping[str, str | None] | None = None, **options: Any
    ) -> httpx.Request:
        connection = self._connection
        every = {
            "Authorization": f"Bearer {connection.key}",
            "Trodden-User": connection.user,
            "Trodden-Scopes": connection.scopes and ",".join(connection.scopes),
            **(headers or {}),
        }
        return httpx.Request(
            method,
            connection.url + path,
            headers={name.encode(): _header(name, str(value)) for name, value in every.items() if value is not None},
            extensions={"timeout": httpx.Timeout(connection.timeout).as_dict()},
            **options,
        )

    def _call(
        self,
        method: str,
        route: str,
        gives: type[T],
        *,
        path: Mapping[str, object] | None = None,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
        only_reads: bool = False,
    ) -> Flow[T]:
        unset = ... if method == "PATCH" else None
        given = None if body is None else {name: value for name, value in body.items() if value is not unset}
        request = self._request(
            method,
            route.format_map({name: _segment(name, value) for name, value in (path or {}).items()}),
            headers={"Idempotency-Key": idempotency_key, "Content-Type": None if body is None else "application/json"},
            params={name: _parameter(value) for name, value in (query or {}).items() if value is not None},
            content=None if given is None else json.dumps(given, default=_plain).encode(),
        )
        repeatable = method != "POST" or only_reads or idempotency_key is not None
        return self._parse((yield from self._send(request, repeatable=repeatable)), gives)

    def _list(
        self, method: str, route: str, gives: type[T], *, page_size: int, **places: Mapping[str, Any]
    ) -> Listing[T]:
        def page(cursor: str | None) -> Flow[Page[T]]:
            query = {**places.get("query", {}), "limit": page_size, "cursor": cursor}
            return self._call(method, route, Page[gives], path=places.get("path"), query=query)  # type: ignore[valid-type]

        return Listing(page)

    def _send(self, request: httpx.Request, *, repeatable: bool) -> Flow[httpx.Response]:
        """Every attempt is the same request, with the same idempotency key."""
        attempt = 0
        while True:
            outcome = yield request
            if isinstance(outcome, httpx.Response) and outcome.is_success:
                return outcome
            error = error_of(outcome) if isinstance(outcome, httpx.Response) else unreachable(request.url, outcome)
            untouched = isinstance(error, RateLimited) or isinstance(outcome, _NEVER_SENT)
            pause = (error.retry_after_s or 0) + min(_FIRST_PAUSE_S * 2**attempt, 8) * random.uniform(0.5, 1)
            passing = untouched or (repeatable and isinstance(error, Unavailable))
            if not passing or attempt >= self._connection.retries or (error.retry_after_s or 0) > _LONGEST_PAUSE_S:
                raise error
            yield pause
            attempt += 1

    @staticmethod
    def _parse(response: httpx.Response, gives: type[T]) -> T:
        if not issubclass(gives, BaseModel):
            return gives()
        try:
            return gives.model_validate_json(response.content)
        except ValidationError:
            detail = f"{origin(response.url)} did not answer as this version of Trodden does. Check the URL."
            raise TroddenError(detail, response.status_code) from None


def _header(name: str, value: str) -> bytes:
    if not value or not value.isprintable() or value != value.strip():
        raise ValueError(f"The value for {name} must be printable text, with no space at either end.")
    return value.encode()


def _segment(name: str, value: object) -> str:
    if not str(value).strip("."):
        raise ValueError(f"`{name}` is empty.")
    return quote(str(value), safe="")


def _parameter(value: Any) -> Any:
    if isinstance(value, Mapping):
        return json.dumps(value, default=_plain)
    return value.isoformat() if isinstance(value, date) else value


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, BaseModel):  # such as a message that a provider's SDK gave
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
