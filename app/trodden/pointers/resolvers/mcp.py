"""A tool on a remote MCP server."""

import asyncio
import importlib
from typing import Any

from pydantic import Field

from trodden.pointers.resolver import Args, Resolver, Result, Run, example
from trodden.pointers.resolvers.http import CredentialName


class McpArgs(Args):
    model_config = example(
        {"server": "https://example.invalid/mcp", "tool": "free_slots", "arguments": {"day": "Friday"}}
    )

    server: str = Field(description="The URL of its streamable HTTP endpoint.")
    tool: str = Field(min_length=1, max_length=256)
    arguments: dict[str, Any] = Field({})
    credential: CredentialName = None


class Mcp(Resolver[McpArgs]):
    name = "mcp"
    description = (
        "A tool on a remote MCP server. It is a write until the server lists it with `readOnlyHint`, "
        "which is checked before every call that has no approval."
    )
    args = McpArgs
    effect = "write"
    probes = True

    def url_of(self, args: McpArgs) -> str:
        return args.server

    async def run(self, args: McpArgs, run: Run) -> Result:
        await asyncio.to_thread(importlib.import_module, "trodden.pointers.resolvers.mcp_session")
        from trodden.pointers.resolvers.mcp_session import call_tool

        return await call_tool(args.server, args.tool, args.arguments, run)
