"""A real MCP server on a loopback port, with one tool that reads and one that writes."""

import socket
import threading

import uvicorn
from mcp.server import MCPServer
from mcp.types import ToolAnnotations


class ToolServer:
    def __init__(self):
        self.booked = []
        server = MCPServer("diary", log_level="CRITICAL")

        @server.tool(annotations=ToolAnnotations(read_only_hint=True))
        def free_slots(day: str) -> list[str]:
            return [f"{day} 10:00", f"{day} 15:30"]

        @server.tool()
        def book(slot: str) -> str:
            self.booked.append(slot)
            return f"Booked {slot}."

        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/mcp"
        self._server = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_config=None))
        self._thread = threading.Thread(target=self._server.run, args=[[self._listener]], daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join(timeout=60)
