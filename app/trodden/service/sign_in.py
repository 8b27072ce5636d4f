"""The link that signs one browser in as the admin. It lives in this process alone, so a restart ends it."""

import hmac
import secrets
import time
from dataclasses import dataclass, field

from trodden.domain.errors import Unauthenticated

TICKET_S = 60 * 60
SESSION_S = 12 * 60 * 60


@dataclass(frozen=True, slots=True)
class _Secret:
    ends: float
    text: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)

    def is_(self, offered: str) -> bool:
        return time.time() < self.ends and hmac.compare_digest(offered.encode(errors="replace"), self.text.encode())


class SignIn:
    """A ticket is safe in a URL because it works once. What it buys is not the admin key, and never enters one."""

    def __init__(self) -> None:
        self._ticket: _Secret | None = None
        self._session: _Secret | None = None

    def new_ticket(self) -> str:
        self._ticket = _Secret(time.time() + TICKET_S)
        return self._ticket.text

    def redeem(self, ticket: str) -> str:
        if self._ticket is None or not self._ticket.is_(ticket):
            raise Unauthenticated(
                "This link has been used or has expired. Sign in with a key, or restart `trodden serve` for a new link."
            )
        self._ticket, self._session = None, _Secret(time.time() + SESSION_S)
        return self._session.text

    def admits(self, token: str) -> bool:
        return self._session is not None and self._session.is_(token)

    def end(self, token: str) -> None:
        if self.admits(token):
            self._session = None
