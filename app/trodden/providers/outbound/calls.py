"""What is sent out, what comes back, and how it can fail."""

from collections.abc import Mapping
from dataclasses import dataclass, field


class OutboundError(Exception):
    """A call gave no reply that can be used. The message may be shown and stored: it holds no URL, header or body."""


class Refused(OutboundError):
    """The URL or its address is not allowed, so nothing was sent to it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Caps:
    seconds: float = 30.0
    """For the whole call, redirects and body included."""
    redirects: int = 5
    """With 0, a redirect is given back as the reply."""
    sent_bytes: int = 10 * 2**20
    """Of the reply's body, as its server sent it."""
    decoded_bytes: int = 20 * 2**20


@dataclass(frozen=True, slots=True, kw_only=True)
class Secret:
    """A header or a query parameter that only one host may see."""

    host: str
    """A name or an address, with a port if it is bound to one."""
    name: str
    value: str = field(repr=False)
    in_query: bool = False

    def is_for(self, host: str, port: int) -> bool:
        name = f"[{host}]" if ":" in host else host.rstrip(".")
        return self.host in (name, f"{name}:{port}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    secret: Secret | None = None
    """Sent with the first request only, and never with one that a redirect asks for."""
    caps: Caps = field(default_factory=Caps)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """Any status is a reply."""

    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    redirected: bool = False
