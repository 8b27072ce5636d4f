"""What `serve` prints when it is ready, and the key file that makes its `curl` line work on every start."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from trodden.domain.errors import StartupError
from trodden.embedded.folders import data_dir
from trodden.settings import Settings


@contextmanager
def local_key_file(settings: Settings, port: int, key: str) -> Iterator[Path | None]:
    """Leave the key that only this process accepts where only its owner can read it.

    Gives None on a read-only disk, which is no reason not to serve from outside servers.
    """
    try:
        path = data_dir(settings) / "run" / f"port-{port}.key"
        path.parent.mkdir(0o700, exist_ok=True)
        path.unlink(missing_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(key)
    except (OSError, StartupError):
        path = None
    try:
        yield path
    finally:
        if path:
            with suppress(OSError):
                path.unlink()


def welcome(url: str, new_admin_key: str | None, key_file: Path | None) -> str:
    lines = ["", f"Trodden is ready at {url} (API docs: {url}/docs). Ctrl-C stops it.", ""]
    if new_admin_key:
        lines += [f"Admin key: {new_admin_key}", "It is shown only this once, so keep it.", ""]
        example = _curl(f"{url}/v1/remember", new_admin_key, {"text": "I started using Trodden today.", "wait": True})
    else:
        key = f"$(cat {shlex.quote(str(key_file))})" if key_file else "$TRODDEN_ADMIN_KEY"
        example = _curl(f"{url}/v1/resolve", key, {"query": "When did I start using Trodden?"})
    return "\n".join([*lines, "Try it:", example, ""])


def _curl(url: str, key: str, body: dict[str, object]) -> str:
    headers = f"-H \"Authorization: Bearer {key}\" -H 'Content-Type: application/json'"
    return f"curl {shlex.quote(url)} {headers} -d {shlex.quote(json.dumps(body))}"
