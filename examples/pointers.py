"""A page, a tool on an MCP server and a step that joins them, asked three ways.

Both sources start here, on loopback, so Trodden must be allowed to reach that:

    TRODDEN_FETCH_ALLOW=127.0.0.1 scripts/serve
    TRODDEN_URL=http://127.0.0.1:8000 TRODDEN_API_KEY=<your key> python examples/pointers.py
"""

import asyncio
import json
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import uvicorn
from mcp.server import MCPServer
from mcp.types import ToolAnnotations
from starlette.requests import Request
from starlette.responses import HTMLResponse

diary = MCPServer("diary", log_level="WARNING")
world = {"closes": "18:00", "delay_s": 0.0}


@diary.tool(annotations=ToolAnnotations(read_only_hint=True))
def free_slots(day: str) -> list[str]:
    """The times that are free on a day."""
    return [f"{day} 10:00", f"{day} 17:30"]


@diary.custom_route("/pool", methods=["GET"])
async def pool(_: Request) -> HTMLResponse:
    await asyncio.sleep(world["delay_s"])
    return HTMLResponse(f"<html><body><p>The pool closes at {world['closes']}.</p></body></html>")


@contextmanager
def sources() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(diary.streamable_http_app(), log_level="warning"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def main() -> None:
    key = {"Authorization": f"Bearer {os.environ['TRODDEN_API_KEY']}"}
    trodden = httpx.Client(base_url=os.environ["TRODDEN_URL"], headers=key, timeout=60, trust_env=False)

    def post(path: str, **body: Any) -> Any:
        reply = trodden.post(path, json=body)
        if reply.is_error:
            raise SystemExit(reply.json()["detail"])
        return reply.json()

    def remember(description: str, resolver: str, inputs: tuple[Any, ...] = (), **args: Any) -> Any:
        recipe = {"description": description, "resolver": resolver, "args": args, "inputs": [i["key"] for i in inputs]}
        return post("/v1/remember", pointer=recipe)["memories"][0]

    def show(title: str, answer: Any) -> None:
        print(f"\n{title}\n  tier {answer['tier']}, {answer['age_s']:.1f} s old, {answer['cost_cents']:g} cents")
        print("  " + ", ".join(f"{step['resolver']} {step['state']}" for step in answer["provenance"]))
        print(answer["context"] if answer["value"] is None else f"  {json.dumps(answer['value'])}")

    with sources() as url:
        hours = remember("The pool's opening hours", "http", url=f"{url}/pool")
        slots = remember(
            "Free slots on Friday", "mcp", server=f"{url}/mcp", tool="free_slots", arguments={"day": "Friday"}
        )
        swim = remember("When I can swim on Friday", "join", (hours, slots), names=["hours", "slots"])

        show("1. Fresh, however long it takes", post("/v1/resolve", pointer=swim["key"], max_stale_s=0))

        world.update(closes="20:00", delay_s=1.5)
        hurried = post("/v1/resolve", pointer=swim["key"], max_stale_s=0, max_latency_ms=100)
        show("2. Within 100 ms, now that the page has changed and is slow", hurried)

        asked = post("/v1/resolve", query="When can I swim on Friday?", max_stale_s=0, limit=1, layers=["pointer"])
        show("3. As a question", asked)

        # The sources end with this program, so their pointers go too. The join follows its inputs.
        post("/v1/delete", ids=[hours["id"], slots["id"]])


if __name__ == "__main__":
    main()
