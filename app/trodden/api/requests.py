"""What every request passes through: an id, a bound on how much is in hand at once, and the last resort for a bug."""

import asyncio
import errno
import time

from opentelemetry.trace import StatusCode
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from trodden.api.problems import problem, reply_to
from trodden.domain.errors import Unavailable
from trodden.domain.ids import new_id
from trodden.domain.limits import MAX_BODY_BYTES
from trodden.logs import log_failure
from trodden.telemetry import REQUEST_SECONDS, is_tracing, span

MOST_REQUESTS = 512
MOST_BODY_BYTES = 8 * MAX_BODY_BYTES
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)


def _overloaded() -> Unavailable:
    return Unavailable("This replica has too much in hand. Try again shortly, or add replicas.", retry_after_s=1)


class Requests:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._in_hand = 0
        self._body_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, request_id = time.perf_counter(), new_id("req")
        bind_contextvars(request_id=request_id)
        status = held = 0

        async def counted() -> Message:
            nonlocal held
            message = await receive()
            # Only an import can be larger than one body, and it goes to disk.
            size = min(len(message.get("body", b"")), MAX_BODY_BYTES - held)
            held, self._body_bytes = held + size, self._body_bytes + size
            if size and self._body_bytes > MOST_BODY_BYTES:
                raise _overloaded()
            return message

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        self._in_hand += 1
        with span("request", Headers(scope=scope) if is_tracing() else None) as traced:
            try:
                # A busy process is still alive, and must not be restarted for it.
                refused = self._in_hand > MOST_REQUESTS and scope["path"] != "/healthz"
                await (reply_to(_overloaded()) if refused else self._app)(scope, counted, watched)
            except asyncio.CancelledError:
                # It outlasted the grace after SIGTERM. The server would answer 500, which callers do not retry.
                if status:
                    raise
                stopping = Unavailable("This replica is stopping. Try again.", retry_after_s=1)
                await reply_to(stopping)(scope, receive, watched)
            except Exception as error:  # noqa: BLE001 - the server would log its message, which can quote a row
                log_failure("request_failed", error)
                # A reply that has begun is left unfinished, so the server drops the connection and the caller knows.
                if not status and isinstance(error, OSError) and error.errno in _OUT_OF_ROOM:
                    full = Unavailable("This replica is out of disk or of open files. Try again.", retry_after_s=5)
                    await reply_to(full)(scope, receive, watched)
                elif not status:
                    detail = f"Trodden hit a bug. Its log has the place, under {request_id}."
                    await problem(500, "internal", "Trodden hit a bug", detail)(scope, receive, watched)
            finally:
                self._in_hand, self._body_bytes = self._in_hand - 1, self._body_bytes - held
                route = _route(scope)
                REQUEST_SECONDS.labels(route, status).observe(time.perf_counter() - began)
                if traced.is_recording():
                    traced.update_name(route)
                    traced.set_attributes({"http.response.status_code": status, "trodden.request_id": request_id})
                    traced.set_status(StatusCode.ERROR if status >= 500 else StatusCode.UNSET)


def _route(scope: Scope) -> str:
    """The pattern and not the path, which can hold a user's name and would make a series for each id."""
    route = scope.get("route")
    return (
        f"{scope['method']} {route.path}"
        if scope["method"] in (getattr(route, "methods", None) or ()) and route
        else "other"
    )
