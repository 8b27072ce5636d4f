"""The embedded Valkey. It is only a cache, so it saves nothing and forgets when it is full."""

import signal
from pathlib import Path
from urllib.parse import quote

from trodden.embedded import accounts
from trodden.embedded.packages import Progress, valkey_program
from trodden.embedded.process import Server, answers

SOCKET = "valkey.sock"

_SETTINGS = {
    "port": "0",
    "unixsocket": SOCKET,
    "unixsocketperm": "700",
    "save": "",
    "appendonly": "no",
    "maxmemory": "128mb",
    "maxmemory-policy": "allkeys-lru",
    "loglevel": "warning",
    # A crash report would quote the command being run, and with it cached text.
    "crash-log-enabled": "no",
}


def url(socket_folder: Path) -> str:
    return f"unix://{quote(str(socket_folder / SOCKET))}"


def server(folder: Path, socket_folder: Path, progress: Progress) -> Server:
    program = valkey_program(progress)
    account = accounts.server_account()
    accounts.check_runnable(program, account)

    def prepare() -> None:
        folder.mkdir(0o700, exist_ok=True)
        accounts.hand_over(folder, account)

    return Server(
        title="Valkey",
        folder=folder,
        command=[str(program), *(word for name, value in _SETTINGS.items() for word in (f"--{name}", value))],
        account=account,
        stop_signal=signal.SIGTERM,
        prepare=prepare,
        is_ready=lambda: answers(socket_folder / SOCKET),
    )
