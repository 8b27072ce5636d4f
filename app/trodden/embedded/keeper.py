"""The small process that runs one server for as long as any command uses it.

Each command holds a shared lock on one file. When the keeper can lock that file alone, they have all ended, by
whatever means, and it stops the server. It runs as a script and imports nothing of Trodden's, to stay small.
"""

import ctypes
import fcntl
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

PR_SET_PDEATHSIG = 1
STOP_TIMEOUT_S = 60


class Orders(TypedDict):
    command: list[str]
    folder: str
    account: int | None
    stop_signal: int
    users_lock: str
    pid_file: str
    keeper_descriptor: int
    alive_descriptor: int


def keep(orders: Orders) -> None:
    server = _spawn(orders)
    os.close(orders["alive_descriptor"])
    Path(orders["pid_file"]).write_text(str(server.pid))
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: server.send_signal(orders["stop_signal"]))

    users = os.open(orders["users_lock"], os.O_RDONLY)
    while server.poll() is None and _in_use(users):
        time.sleep(0.1)
    server.send_signal(orders["stop_signal"])
    with suppress(subprocess.TimeoutExpired):
        server.wait(STOP_TIMEOUT_S)
    server.kill()
    server.wait()
    # Before `users` closes, so that a command waiting on that lock finds no keeper and starts its own.
    os.close(orders["keeper_descriptor"])


def _in_use(users: int) -> bool:
    try:
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _spawn(orders: Orders) -> "subprocess.Popen[bytes]":
    def die_with_keeper() -> None:
        # This runs after the change of user, which would clear it. Elsewhere the next start ends an orphan.
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, orders["stop_signal"])

    account = orders["account"]
    return subprocess.Popen(
        orders["command"],
        cwd=orders["folder"],
        env={"LC_ALL": "C"},
        user=account,
        group=account,
        extra_groups=None if account is None else [],
        umask=0o077,
        pass_fds=[orders["alive_descriptor"]],
        preexec_fn=die_with_keeper,
    )


if __name__ == "__main__":
    try:
        keep(json.loads(sys.argv[1]))
    except OSError as error:
        sys.exit(f"FATAL: {error}")
