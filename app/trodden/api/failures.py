"""The last resort for a bug: a 500 that can be traced, and a log line that holds no remembered text."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trodden.api.problems import problem
from trodden.domain.ids import new_id
from trodden.logs import log_failure


def report_bug(error: Exception) -> str:
    """Logs it, and gives what to tell the caller."""
    failure = new_id("err")
    log_failure("request_failed", error, failure=failure)
    return f"Trodden hit a bug. Its log has the place, under {failure}."


class CatchFailures:
    """The server would log the exception's message, which can quote a row or a request."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = False

        async def watched(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except Exception as error:  # noqa: BLE001
            detail = report_bug(error)
            # A reply that has begun is left unfinished, so the server drops the connection and the caller knows.
            if not started:
                await problem(500, "internal", "Trodden hit a bug", detail)(scope, receive, send)
