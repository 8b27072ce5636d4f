"""The official SDK's server, answering one request that `endpoint` has let in."""

from typing import Any

from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    ListToolsResult,
    PaginatedRequestParams,
    TextContent,
)
from pydantic import ValidationError
from starlette.requests import Request
from starlette.types import Message, Send

from trodden import __version__
from trodden.api.access import Call
from trodden.api.mcp.catalog import CATALOG, INSTRUCTIONS, tools_for
from trodden.api.mcp.tools import run_tool
from trodden.api.problems import invalid
from trodden.domain.errors import RequestError
from trodden.logs import log_failure


def _call_of(context: ServerRequestContext[Any]) -> Call:
    assert isinstance(context.request, Request)
    return Call(context.request)


async def _list_tools(context: ServerRequestContext[Any], _: PaginatedRequestParams | None) -> ListToolsResult:
    return ListToolsResult(tools=tools_for(_call_of(context).caller.key.scopes))


async def _call_tool(context: ServerRequestContext[Any], params: CallToolRequestParams) -> CallToolResult:
    if params.name not in CATALOG:
        raise MCPError(INVALID_PARAMS, "There is no tool of that name. tools/list gives them.")
    try:
        text = await run_tool(params.name, params.arguments or {}, _call_of(context))
        return CallToolResult(content=[TextContent(text=text)])
    except ValidationError as error:
        text = invalid(error).detail
    except RequestError as error:
        text = error.detail
    except Exception as error:  # noqa: BLE001 - the SDK would log its message, which can quote remembered text
        log_failure("tool_failed", error, tool=params.name)
        text = "Trodden hit a bug. Its log has the place, under tool_failed."
    return CallToolResult(content=[TextContent(text=text)], is_error=True)


_SERVER = Server(
    "trodden",
    version=__version__,
    title="Trodden",
    instructions=INSTRUCTIONS,
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
)


async def answer(request: Request, body: bytes, send: Send) -> None:
    """Nothing outlives the request, so any replica can take the next one."""
    unread = [body]

    async def receive() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await request.receive()

    headers = [(name, value) for name, value in request.scope["headers"] if name != b"content-length"]
    manager = StreamableHTTPSessionManager(
        _SERVER, json_response=True, stateless=True, max_request_body_size=len(body) + 1
    )
    async with manager.run():
        await manager.handle_request({**request.scope, "headers": headers}, receive, send)
