"""Encrypts the secrets that Trodden must be able to read again. Its key never lies in the database."""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from trodden.domain.errors import StartupError, Unavailable
from trodden.settings import Settings

KEY_FILE = "secret.key"
_NONCE_BYTES = 12


class Locked(Exception):
    """None of this process's keys opens it."""


class Vault:
    """Seals with the first key that it has, and opens with any, so that a key can be replaced.

    The order is `TRODDEN_SECRET_KEY`; then, on an outside database, `TRODDEN_ADMIN_KEY`, which replicas share already;
    then a file in the data folder, made when it is first needed.
    """

    def __init__(self, settings: Settings, folder: Callable[[], Path]) -> None:
        listed = settings.secret_key.get_secret_value().split(",") if settings.secret_key else []
        if settings.database_url and settings.admin_key:
            listed.append(settings.admin_key.get_secret_value())
        self._phrases = [phrase.strip() for phrase in listed if phrase.strip()]
        self._folder = folder

    def seal(self, plain: bytes, context: bytes) -> bytes:
        """`context` says whose it is and what for. The same must be given to open it."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce = secrets.token_bytes(_NONCE_BYTES)
        phrase = self._phrases[0] if self._phrases else self._kept_phrase()
        return nonce + AESGCM(_stretch(phrase)).encrypt(nonce, plain, context)

    def open(self, sealed: bytes, context: bytes) -> bytes:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        phrases = list(self._phrases)
        with suppress(OSError, StartupError):
            phrases.append((self._folder() / KEY_FILE).read_text("ascii").strip())
        for phrase in phrases:
            with suppress(InvalidTag):
                return AESGCM(_stretch(phrase)).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], context)
        raise Locked(
            "The secret was encrypted with a key that this process lacks. "
            "Give every replica and worker the same TRODDEN_SECRET_KEY, or store the secret again."
        )

    def _kept_phrase(self) -> str:
        try:
            path = self._folder() / KEY_FILE
            if not path.exists():
                # Linking a finished file into place lets the first of several processes win, with no half-written key.
                with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                    draft.write(secrets.token_hex(32))
                    draft.flush()
                    os.fsync(draft.fileno())
                    path.hardlink_to(draft.name)
            return path.read_text("ascii").strip()
        except (OSError, StartupError):
            raise Unavailable("No key for secrets can be kept in the data folder. Set TRODDEN_SECRET_KEY.") from None


@cache
def _stretch(phrase: str) -> bytes:
    # Slow on purpose, and done once: an operator's phrase may be short.
    return hashlib.scrypt(phrase.encode(), salt=b"trodden vault", n=2**13, r=8, p=1, dklen=32)
