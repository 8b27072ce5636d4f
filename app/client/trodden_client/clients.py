"""The two clients. All that differs between them is here: how they wait."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from typing import IO, Any, Self, TypeVar

import httpx

from trodden_client.calls import SINK, Connection, Flow, Listing
from trodden_client.errors import Unauthenticated
from trodden_client.methods import Awaiting, Blocking
from trodden_client.operations import Operations
from trodden_client.transfers import Transfers

T = TypeVar("T")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class _Client(Operations, Transfers):
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        user: str | None = None,
        timeout: float = 60,
        retries: int = 3,
        http: httpx.Client | httpx.AsyncClient | None = None,
    ) -> None:
        """
        url: By default `TRODDEN_URL`, or else http://127.0.0.1:8000.
        key: By default `TRODDEN_API_KEY`.
        user: The user to act as, with the admin key or an `any_user` key.
        retries: How many more times to try when Trodden is unreachable, unavailable or rate-limiting.
        http: A client of your own, for proxies and certificates. It is yours to close.
        """
        url = (url or os.environ.get("TRODDEN_URL") or "http://127.0.0.1:8000").strip().rstrip("/")
        key = (key or os.environ.get("TRODDEN_API_KEY") or "").strip()
        if not url.startswith(("http://", "https://")):
            raise ValueError("Trodden's URL must begin with http:// or https://.")
        if not key:
            raise Unauthenticated("Pass a Trodden key as `key`, or set TRODDEN_API_KEY.")
        super().__init__(Connection(url=url, key=key, user=user, timeout=timeout, retries=retries))
        self._owns_http = http is None
        kind = httpx.Client if isinstance(self, Blocking) else httpx.AsyncClient
        if not isinstance(http, kind | None):
            raise TypeError(f"`http` must be an httpx.{kind.__name__}.")
        # A proxy cannot reach this machine's loopback.
        self._http: Any = http or kind(trust_env=httpx.URL(url).host not in _THIS_MACHINE)

    @property
    def _flows(self) -> Operations:
        """The same methods, as steps for code that serves both clients."""
        return Operations(self._connection)


def _sink(response: httpx.Response) -> IO[bytes] | None:
    """The file that this body goes to, emptied of any earlier attempt."""
    sink: IO[bytes] | None = response.request.extensions.get(SINK) if response.is_success else None
    if sink:
        sink.seek(0)
        sink.truncate()
    return sink


class Trodden(_Client, Blocking):
    """Safe to share between threads."""

    _http: httpx.Client

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, flow: Flow[T]) -> T:
        outcome: httpx.Response | httpx.RequestError | None = None
        while True:
            try:
                step, outcome = flow.send(outcome), None
            except StopIteration as finished:
                result: T = finished.value
                return result
            if not isinstance(step, httpx.Request):
                time.sleep(step)
                continue
            try:
                outcome = self._fetch(step)
            except httpx.RequestError as error:
                outcome = error

    def _fetch(self, request: httpx.Request) -> httpx.Response:
        with closing(self._http.send(request, stream=True)) as response:
            if sink := _sink(response):
                sink.writelines(response.iter_bytes())
            else:
                response.read()
        return response

    def _iterate(self, listing: Listing[T]) -> Iterator[T]:
        cursor = None
        while True:
            page = self._run(listing.page(cursor))
            yield from page.items
            if not (cursor := page.next_cursor):
                return


class AsyncTrodden(_Client, Awaiting):
    """For asyncio."""

    _http: httpx.AsyncClient

    async def close(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, flow: Flow[T]) -> T:
        outcome: httpx.Response | httpx.RequestError | None = None
        while True:
            try:
                step, outcome = flow.send(outcome), None
            except StopIteration as finished:
                result: T = finished.value
                return result
            if not isinstance(step, httpx.Request):
                await asyncio.sleep(step)
                continue
            try:
                outcome = await self._fetch(step)
            except httpx.RequestError as error:
                outcome = error

    async def _fetch(self, request: httpx.Request) -> httpx.Response:
        async with aclosing(await self._http.send(request, stream=True)) as response:
            if sink := _sink(response):
                async for chunk in response.aiter_bytes():
                    await asyncio.to_thread(sink.write, chunk)
            else:
                await response.aread()
        return response

    async def _iterate(self, listing: Listing[T]) -> AsyncIterator[T]:
        cursor = None
        while True:
            page = await self._run(listing.page(cursor))
            for item in page.items:
                yield item
            if not (cursor := page.next_cursor):
                return
