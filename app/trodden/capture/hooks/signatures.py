"""Checks a delivery's signature against its raw body."""

import base64
import hmac
import secrets
import time
from collections.abc import Callable, Mapping, Sequence

from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook, WebhookVerificationError

from trodden.domain.errors import BadSignature, Invalid
from trodden.domain.hook import HookFormat

Headers = Mapping[str, str]
"""With names in lower case."""

_TOLERANCE_S = 300


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def check_secret(secret: str, format: HookFormat = "standard") -> str:
    if format == "standard":
        try:
            Webhook(secret)
        except (ValueError, EmptyWebhookSecretError):
            raise Invalid("secret must be `whsec_` and then base64. Leave it out to have one made.") from None
    return secret


def verify(format: HookFormat, accepted: Sequence[str], headers: Headers, body: bytes) -> None:
    if not any(_CHECKS[format](secret, headers, body) for secret in accepted):
        raise BadSignature("The signature does not match the body. Give the sender this hook's current secret.")


def _standard(secret: str, headers: Headers, body: bytes) -> bool:
    # Svix, which many senders use, signs in the same way under its own prefix.
    prefix = "svix" if "svix-id" in headers and "webhook-id" not in headers else "webhook"
    signed = {f"webhook-{name}": _header(headers, f"{prefix}-{name}") for name in ("id", "signature")}
    signed["webhook-timestamp"] = _recent(headers, f"{prefix}-timestamp")
    try:
        Webhook(secret).verify(body, signed, json_parse=False)
    except WebhookVerificationError:
        return False
    return True


def _github(secret: str, headers: Headers, body: bytes) -> bool:
    return _matches(_header(headers, "x-hub-signature-256"), "sha256=", secret, body)


def _slack(secret: str, headers: Headers, body: bytes) -> bool:
    signed = f"v0:{_recent(headers, 'x-slack-request-timestamp')}:".encode() + body
    return _matches(_header(headers, "x-slack-signature"), "v0=", secret, signed)


def _matches(signature: str, prefix: str, secret: str, signed: bytes) -> bool:
    expected = prefix + hmac.digest(secret.encode(), signed, "sha256").hex()
    return hmac.compare_digest(expected.encode(), signature.encode())


def _header(headers: Headers, name: str) -> str:
    if not (value := headers.get(name)):
        raise BadSignature(f"The header {name} is missing. Give the sender the secret, and check the hook's format.")
    return value


def _recent(headers: Headers, name: str) -> str:
    stamp = _header(headers, name)
    if not (stamp.isascii() and stamp.isdigit() and len(stamp) <= 12 and abs(time.time() - int(stamp)) <= _TOLERANCE_S):
        raise BadSignature(f"{name} is not within 5 minutes of now. Sign each attempt anew, and check the clocks.")
    return stamp


_CHECKS: dict[HookFormat, Callable[[str, Headers, bytes], bool]] = {
    "standard": _standard,
    "github": _github,
    "slack": _slack,
}
