"""Calls out under the address rule and the caps."""

import asyncio
import importlib
import ssl
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from trodden.providers.outbound.addresses import AddressRule, literal
from trodden.providers.outbound.calls import Call, Caps, OutboundError, Refused, Reply, Secret

if TYPE_CHECKING:
    from trodden.providers.outbound.transport import GuardedTransport

MAX_URL = 8_000
NOT_ALLOWED = "The address is private, loopback or link-local. The operator can allow it with TRODDEN_FETCH_ALLOW."


class Outbound:
    """It keeps no connection and no cookie between calls, so nothing passes from one user's call to another's."""

    def __init__(self, rule: AddressRule, certificates: ssl.SSLContext | None = None) -> None:
        self._rule = rule
        self._certificates = certificates

    def check(self, url: str) -> None:
        """Refuse a URL that can be judged without looking its host up. A name is judged at every call."""
        host, _ = host_and_port(url)
        if (address := literal(host)) and not self._rule.permits(host, address):
            raise Refused(NOT_ALLOWED)

    async def send(self, call: Call) -> Reply:
        """Sends once, and never retries. Only GET and HEAD follow redirects."""
        self.check(call.url)
        transport = await self.transport(call.caps)
        try:
            async with asyncio.timeout(call.caps.seconds), transport:
                return await transport.exchange(call)
        except TimeoutError:
            raise OutboundError(f"The server did not finish its reply within {call.caps.seconds:g} s.") from None

    async def transport(self, caps: Caps, secret: Secret | None = None) -> "GuardedTransport":
        """For an SDK that brings its own `httpx2` client. Its caller sets the limits on time and redirects."""
        if self._certificates is None:
            self._certificates = await asyncio.to_thread(_load_certificates)
        from trodden.providers.outbound.transport import GuardedTransport

        return GuardedTransport(self._rule, self._certificates, caps, secret)


def host_and_port(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise Refused("The URL is malformed. Write it as https://example.com/page.") from None
    if parts.scheme not in ("http", "https"):
        raise Refused("The URL must begin with http:// or https://.")
    if not parts.hostname or port == 0 or len(url) > MAX_URL or not url.isprintable() or " " in parts.netloc:
        raise Refused("The URL is malformed or too long. Write it as https://example.com/page.")
    if "@" in parts.netloc:
        raise Refused("The URL holds a user name or a password. Leave those out of it.")
    return parts.hostname, port or (443 if parts.scheme == "https" else 80)


def _load_certificates() -> ssl.SSLContext:
    # The HTTP stack loads here too: off the event loop, and only in a process that calls out.
    for module in ("httpcore2", "trodden.providers.outbound.transport"):
        importlib.import_module(module)
    import certifi

    certificates = ssl.create_default_context()
    certificates.load_verify_locations(certifi.where())
    return certificates
