"""Speaks MCP on stdio, and passes each call on to `/mcp`."""

import asyncio
import sys
from dataclasses import dataclass
from typing import Any

from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams, TextContent

from trodden import __version__
from trodden.api.mcp.catalog import INSTRUCTIONS, tools_for
from trodden.commands.remote import find_remote
from trodden.domain.errors import StartupError
from trodden.domain.user import Scope


@dataclass(frozen=True, slots=True)
class Bridge:
    user: str | None
    scopes: tuple[Scope, ...]

    async def serve(self) -> None:
        server = Server(
            "trodden",
            version=__version__,
            title="Trodden",
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _list_tools(self, _: ServerRequestContext[Any], __: PaginatedRequestParams | None) -> ListToolsResult:
        try:
            return ListToolsResult.model_validate(await asyncio.to_thread(self._forward, "tools/list", {}))
        except StartupError as error:
            # A desktop client asks once, often before Trodden is up. Each call will say what is wrong until it is.
            print(f"trodden: {error}", file=sys.stderr)
            return ListToolsResult(tools=tools_for(self.scopes))

    async def _call_tool(self, _: ServerRequestContext[Any], params: CallToolRequestParams) -> CallToolResult:
        call = {"name": params.name, "arguments": params.arguments or {}}
        try:
            return CallToolResult.model_validate(await asyncio.to_thread(self._forward, "tools/call", call))
        except StartupError as error:
            return CallToolResult(content=[TextContent(text=str(error))], is_error=True)

    def _forward(self, method: str, params: dict[str, Any]) -> Any:
        # Found afresh each time: a restart changes the local key, and perhaps the port.
        reply = find_remote(self.user).call(
            "POST",
            "/mcp",
            json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
            headers={"Accept": "application/json", "Trodden-Scopes": ",".join(self.scopes)},
        )
        if "error" in reply:
            raise MCPError(reply["error"]["code"], reply["error"]["message"])
        return reply["result"]
