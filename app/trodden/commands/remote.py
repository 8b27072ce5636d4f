"""How a command finds a running Trodden and calls it."""

import json
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import typer

from trodden.domain.errors import StartupError
from trodden.domain.limits import MAX_PAGE

if TYPE_CHECKING:
    import httpx

AsUser = Annotated[
    str | None,
    typer.Option("--user", envvar="TRODDEN_USER", help="Act as this user. Needs the admin key or an any-user key."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")]

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_PATIENCE_S = 300


class CommandError(StartupError):
    """A command cannot do what was asked. The message is one line, and is all that the person sees."""


@dataclass(frozen=True, slots=True)
class Remote:
    url: str
    key: str = field(repr=False)
    user: str | None = None

    @property
    def headers(self) -> dict[bytes, bytes]:
        acting_as = {b"Trodden-User": self.user.encode(errors="replace")} if self.user else {}
        return {b"Authorization": f"Bearer {self.key}".encode(errors="replace"), **acting_as}

    def call(self, method: str, path: str, **options: Any) -> Any:
        """The parsed reply. `options` are httpx's, such as `json` and `params`."""
        with self.stream(method, path, **options) as reply:
            try:
                return reply.json() if reply.read() else None
            except ValueError:
                raise CommandError(f"{self.url} does not answer like Trodden. Check TRODDEN_URL.") from None

    def post(self, path: str, body: object) -> Any:
        # Escaped to ASCII, since an argument can hold bytes that are not UTF-8.
        return self.call("POST", path, content=json.dumps(body), headers={"Content-Type": "application/json"})

    def items(self, path: str, **query: str) -> list[Any]:
        """Every page of a list."""
        items, cursor = [], ""
        while cursor is not None:
            page = self.call("GET", path, params={**query, "limit": MAX_PAGE, "cursor": cursor})
            items += page["items"]
            cursor = page["next_cursor"]
        return items

    @contextmanager
    def stream(self, method: str, path: str, **options: Any) -> Iterator["httpx.Response"]:
        """A successful reply whose body is not read yet."""
        import httpx

        place = urlsplit(self.url)
        try:
            with (
                httpx.Client(
                    base_url=self.url,
                    headers=self.headers,
                    timeout=httpx.Timeout(_PATIENCE_S, connect=10),
                    trust_env=place.hostname not in _THIS_MACHINE,  # a proxy cannot reach this machine's loopback
                    verify=place.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # loading roots is slow
                ) as client,
                client.stream(method, path, **options) as reply,
            ):
                if not reply.is_success:
                    raise CommandError(self._refusal(reply))
                yield reply
        except httpx.LocalProtocolError:
            raise CommandError("TRODDEN_API_KEY or the user's id holds a line break or stray space.") from None
        except (httpx.TransportError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            raise CommandError(
                f"No answer from Trodden at {self.url} ({cause}). Check that it runs, and check TRODDEN_URL."
            ) from None

    def _refusal(self, reply: "httpx.Response") -> str:
        reply.read()
        if reply.headers.get("content-type") == "application/problem+json":
            return str(reply.json()["detail"])
        return f"{self.url} answered {reply.status_code} {reply.reason_phrase}. Check TRODDEN_URL."


def given(**fields: Any) -> dict[str, Any]:
    """Those that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def find_remote(user: str | None = None) -> Remote:
    """From `TRODDEN_URL` and `TRODDEN_API_KEY`. What they leave open comes from the files that `serve` leaves."""
    url, key = os.environ.get("TRODDEN_URL", "").strip().rstrip("/"), os.environ.get("TRODDEN_API_KEY", "").strip()
    address = _address(url) if url else None
    if url and key:
        return Remote(url, key, user)
    folder, running = _local_servers()
    for own_url, own_key in running.items():
        # The local key goes to the process that made it, and nowhere else.
        if address in (None, _address(own_url)):
            return Remote(own_url, key or own_key, user)
    if url:
        raise CommandError("TRODDEN_URL is set, but TRODDEN_API_KEY is not. Set it to a key for that server.")
    raise CommandError(f"No Trodden runs from {folder}. Start `trodden serve`, or set TRODDEN_URL and TRODDEN_API_KEY.")


def _address(url: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        place = urlsplit(url)
        if place.scheme in ("http", "https") and place.hostname:
            return "localhost" if place.hostname in _THIS_MACHINE else place.hostname, place.port
    raise CommandError("TRODDEN_URL is not a URL. Write it like http://127.0.0.1:8000.")


def _local_servers() -> tuple[Path, dict[str, str]]:
    """The data folder, and the URL and local key of each `serve` that runs from it, newest first."""
    from trodden.embedded.folders import data_dir
    from trodden.embedded.locks import is_free
    from trodden.settings import load_settings

    folder = data_dir(load_settings())
    try:
        files = sorted(folder.glob("run/port-*.url"), key=lambda file: -file.stat().st_mtime)
        return folder, {file.read_text(): file.with_suffix(".key").read_text() for file in files if not is_free(file)}
    except OSError as error:
        raise CommandError(
            f"Cannot read the local key in {folder}: {error.strerror}. "
            "Run as the user who runs Trodden, or set TRODDEN_URL and TRODDEN_API_KEY."
        ) from None
