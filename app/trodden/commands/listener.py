"""The API's socket. It is bound before the slow steps of a start, so that a taken port is found at once."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from trodden.domain.errors import StartupError

BACKLOG = 2048


@contextmanager
def bound(host: str, port: int) -> Iterator[socket.socket]:
    """A socket that has the address and still refuses connections."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise StartupError(f"The host {host!r} is not known. Give --host an address of this machine.") from None
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    with _explained(host, port):
        listener = socket.socket(family, kind, protocol)
    with listener:
        with _explained(host, port):
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
        yield listener


def listen(listener: socket.socket) -> None:
    with _explained(*listener.getsockname()[:2]):
        listener.listen(BACKLOG)


def local_url(listener: socket.socket) -> str:
    """Where a client on this machine finds the socket."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} on {host} is already in use. Stop what uses it, or choose another with --port."
        elif error.errno == errno.EACCES:
            message = f"This user may not listen on port {port}. Choose one above 1023 with --port."
        else:
            message = f"Cannot listen on {host}: {error.strerror}. Give --host an address of this machine."
        raise StartupError(message) from None
