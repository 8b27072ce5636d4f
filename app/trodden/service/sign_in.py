"""The link that signs one browser in as the admin. It lives in one `serve` alone, so a restart ends it."""

import hashlib
import hmac
import mmap
import secrets
import struct
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from trodden.domain.errors import Unauthenticated
from trodden.embedded.locks import locked

TICKET_S = 60 * 60
SESSION_S = 12 * 60 * 60

_SECRET = struct.Struct("d32s")
"""When it ends, and its hash. All zeros is no secret."""
_TICKET, _SESSION = 0, _SECRET.size
_SIZE = 2 * _SECRET.size


class SignIn:
    """A ticket is safe in a URL because it works once. What it buys is not the admin key, and never enters one."""

    def __init__(self, shared: Path | None = None) -> None:
        """Processes that name the same file have one ticket and one session between them."""
        self._alone = nullcontext if shared is None else partial(locked, shared)
        if shared is None:
            self._memory = mmap.mmap(-1, _SIZE)
        else:
            with shared.open("a+b") as file:
                file.truncate(_SIZE)
                self._memory = mmap.mmap(file.fileno(), _SIZE)

    def new_ticket(self) -> str:
        return self._make(_TICKET, TICKET_S)

    def redeem(self, ticket: str) -> str:
        if not self._spend(_TICKET, ticket):
            raise Unauthenticated(
                "This link has been used or has expired. Sign in with a key, or restart `trodden serve` for a new link."
            )
        return self._make(_SESSION, SESSION_S)

    def admits(self, token: str) -> bool:
        return self._is(_SESSION, token)

    def end(self, token: str) -> None:
        self._spend(_SESSION, token)

    def _make(self, place: int, lasts_s: float) -> str:
        secret = secrets.token_urlsafe(24)
        _SECRET.pack_into(self._memory, place, time.time() + lasts_s, _digest(secret))
        return secret

    def _is(self, place: int, offered: str) -> bool:
        ends, digest = _SECRET.unpack_from(self._memory, place)
        return time.time() < ends and hmac.compare_digest(_digest(offered), digest)

    def _spend(self, place: int, offered: str) -> bool:
        with self._alone():
            if spent := self._is(place, offered):
                _SECRET.pack_into(self._memory, place, 0, b"")
            return spent


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
