"""The SDK, pointed at a test's replica."""

import socket
import ssl
from contextlib import contextmanager

import httpx

from trodden_client import AsyncTrodden, Trodden

# Loading the system's certificates for each client would take longer than most tests.
NO_CERTIFICATES = {"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "trust_env": False}


def sdk_of(client, **options):
    return Trodden(client.url, client.key, **{"http": httpx.Client(**NO_CERTIFICATES), **options})


def async_sdk_of(client, **options):
    return AsyncTrodden(client.url, client.key, **{"http": httpx.AsyncClient(**NO_CERTIFICATES), **options})


@contextmanager
def closed_port():
    """The URL of a loopback port that is ours, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
