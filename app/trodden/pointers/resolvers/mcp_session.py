"""One session of the official MCP client, over the guarded transport."""

import logging
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, EmbeddedResource, TextContent, TextResourceContents, Tool

from trodden.pointers.readable import json_or_text
from trodden.pointers.resolver import NeedsApproval, Result, Run, RunFailed
from trodden.providers.outbound import Caps, OutboundError

_MOST_PAGES = 20
# Their messages quote URLs, arguments and results.
for _name in ("mcp.client", "mcp.shared", "client", "httpx2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


async def call_tool(server: str, name: str, arguments: dict[str, Any], run: Run) -> Result:
    caps = Caps()
    transport = await run.outbound.transport(caps, run.secret)
    outcome: Result | Exception | None = None
    try:
        async with (
            httpx2.AsyncClient(transport=transport, trust_env=False, max_redirects=caps.redirects) as http,
            Client(
                streamable_http_client(server, http_client=http),
                read_timeout_seconds=caps.seconds,
                cache=None,
                # Checking runs the server's own patterns, and a further round would call the tool again.
                validate_tool_results=False,
                input_required_max_rounds=0,
            ) as client,
        ):
            outcome = await _call(client, name, arguments, approved=run.approval is not None)
    except Exception:  # noqa: BLE001 - the SDK fails with groups of many types, whose messages are the server's
        outcome = outcome or transport.failure
    if isinstance(outcome, Result):
        return outcome
    raise outcome or OutboundError("The server did not complete the call in MCP. Check its URL and its credential.")


async def _call(client: Client, name: str, arguments: dict[str, Any], *, approved: bool) -> Result | Exception:
    """A refusal is given back and not raised, since the SDK would wrap it."""
    tool = await _listed(client, name)
    if tool is None:
        return RunFailed("The server lists no tool of that name.")
    safe = bool(tool.annotations and tool.annotations.read_only_hint)
    if not (safe or approved):
        return NeedsApproval()
    result = await client.call_tool(name, arguments)
    if result.is_error:
        return RunFailed("The tool reported an error. Check its arguments against the server's schema.")
    return Result(value=_value(result), safe=safe)


async def _listed(client: Client, name: str) -> Tool | None:
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        if tool := next((tool for tool in page.tools if tool.name == name), None):
            return tool
        if not (cursor := page.next_cursor):
            break
    return None


def _value(result: CallToolResult) -> Any:
    if (structured := result.structured_content) is not None:
        # The SDKs wrap whatever is not an object.
        return structured["result"] if isinstance(structured, dict) and structured.keys() == {"result"} else structured
    parts = [part.resource if isinstance(part, EmbeddedResource) else part for part in result.content]
    texts = [part.text if isinstance(part, TextContent | TextResourceContents) else "[not text]" for part in parts]
    text = "\n".join(texts)
    return json_or_text(text) if text.startswith(("{", "[")) else text
