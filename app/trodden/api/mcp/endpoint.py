"""`/mcp`: the key, the rate limit and the bounds on a body, as on every route, and then the protocol."""

import asyncio
import importlib
import json
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from trodden.api.access import caller_of
from trodden.api.body import parse_json, read_body


class _Endpoint:
    def __init__(self) -> None:
        self._answer: Callable[[Request, bytes, Send], Awaitable[None]] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.caller = await caller_of(request)
        cleaned = json.dumps(await parse_json(await read_body(request)), ensure_ascii=False).encode()
        if self._answer is None:
            # The SDK is slow to import and large, and many deployments never use it.
            self._answer = (await asyncio.to_thread(importlib.import_module, "trodden.api.mcp.server")).answer
        await self._answer(request, cleaned, send)


_ENDPOINT = _Endpoint()
# With no sessions there is no stream to GET and nothing to DELETE, which the protocol says to answer with 405.
ROUTES = [Route(path, _ENDPOINT, methods=["POST"]) for path in ("/mcp", "/mcp/")]
