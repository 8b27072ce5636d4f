"""What `serve` prints when it is ready, and the key file that makes its `curl` line work on every start."""

import json
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from trodden.domain.errors import StartupError
from trodden.embedded.folders import data_dir
from trodden.embedded.locks import locked
from trodden.settings import Settings


@contextmanager
def local_key_file(settings: Settings, url: str, key: str) -> Iterator[Path | None]:
    """Leave the key that only this process accepts where only its owner can read it, with the URL beside it.

    The URL's file is locked while this runs, so commands can tell it from one that a killed process left.
    Gives None on a read-only disk, which is no reason not to serve from outside servers.
    """
    with ExitStack() as stack:
        try:
            path = data_dir(settings) / "run" / f"port-{urlsplit(url).port}.key"
            path.parent.mkdir(0o700, exist_ok=True)
            for file, text in ((path, key), (path.with_suffix(".url"), url)):
                file.unlink(missing_ok=True)
                file.touch(0o600, exist_ok=False)
                stack.callback(_remove, file)
                file.write_text(text)
            stack.enter_context(locked(path.with_suffix(".url")))
        except (OSError, StartupError):
            path = None
        yield path


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def welcome(url: str, new_admin_key: str | None, key_file: Path | None, ticket: str | None) -> str:
    lines = ["", f"Trodden is ready at {url} (API docs: {url}/docs). Ctrl-C stops it.", ""]
    if ticket:
        # After the `#`, which a browser sends to no server or proxy.
        lines += ["See what it remembers. This link signs in once, within the hour:", f"{url}/ui/#ticket={ticket}", ""]
    else:
        lines += [f"See what it remembers: {url}/ui/", ""]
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
