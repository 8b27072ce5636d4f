"""Every error that a caller or an operator is meant to read. The message names the cause and the mend."""

from typing import ClassVar


class StartupError(Exception):
    """Trodden cannot start. The message is one line, and is all that the operator sees."""


class StageError(Exception):
    """A stage could not finish a turn. The message is stored and shown, so it holds no remembered text."""

    def __init__(self, message: str, *, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class RequestError(Exception):
    """A request cannot be served. Each subclass gives both the reply and its OpenAPI entry."""

    status: ClassVar[int]
    code: ClassVar[str]
    title: ClassVar[str]

    def __init__(self, detail: str, *, retry_after_s: int | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after_s = retry_after_s


class Unauthenticated(RequestError):
    status, code, title = 401, "unauthenticated", "The key is missing, unknown, expired or revoked"


class BadSignature(RequestError):
    status, code, title = 401, "bad_signature", "The signature is missing, wrong or too old"


class OverBudget(RequestError):
    status, code, title = 402, "over_budget", "The answer costs more than the budget"


class Forbidden(RequestError):
    status, code, title = 403, "forbidden", "The key may not do this"


class Unapproved(RequestError):
    status, code, title = 403, "approval_required", "A pointer that writes needs an approval"


class NotFound(RequestError):
    status, code, title = 404, "not_found", "There is no such thing"


class Conflict(RequestError):
    status, code, title = 409, "conflict", "The request conflicts with what is stored"


class TooLarge(RequestError):
    status, code, title = 413, "too_large", "The request body is too large"


class Invalid(RequestError):
    status, code, title = 422, "invalid", "The request is not valid"


class RateLimited(RequestError):
    status, code, title = 429, "rate_limited", "Too many requests"


class SourceFailed(RequestError):
    status, code, title = 502, "source_failed", "An outside source failed"


class Unavailable(RequestError):
    status, code, title = 503, "unavailable", "The service cannot answer now"


class EmbeddingFailed(Unavailable):
    """The embedding endpoint failed. With no `retry_after_s`, waiting will not help."""


class DeadlineMissed(RequestError):
    status, code, title = 504, "deadline_missed", "The answer was not ready in time"
