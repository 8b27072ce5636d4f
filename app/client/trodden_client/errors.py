"""One class for each `code` that the API gives."""

import httpx


class TroddenError(Exception):
    """Its message names the cause and the mend. `status` is None when no reply came."""

    def __init__(
        self, detail: str, status: int | None = None, code: str | None = None, retry_after_s: float | None = None
    ) -> None:
        super().__init__(detail)
        self.detail, self.status, self.code, self.retry_after_s = detail, status, code, retry_after_s


class Unauthenticated(TroddenError):
    """The key is missing, unknown, expired or revoked."""


class OverBudget(TroddenError):
    """The answer costs more than `budget_cents`."""


class Forbidden(TroddenError):
    """The key may not do this."""


class Unapproved(TroddenError):
    """A pointer that writes needs the person's approval first."""


class NotFound(TroddenError):
    """There is no such thing, or this key may not see it."""


class Conflict(TroddenError):
    """The request conflicts with what is stored."""


class TooLarge(TroddenError):
    """The request's body is too large."""


class Invalid(TroddenError):
    """The request is not valid."""


class RateLimited(TroddenError):
    """Too many requests. `retry_after_s` says how long to wait."""


class SourceFailed(TroddenError):
    """A pointer's outside source failed."""


class Unavailable(TroddenError):
    """The service cannot answer now."""


class Unreachable(Unavailable):
    """No reply came. A write may or may not have been stored."""


class DeadlineMissed(TroddenError):
    """The answer was not ready within `max_latency_ms`."""


class TroddenWarning(RuntimeWarning):
    """A model call went ahead without its memory, or was not remembered."""


_BY_CODE: dict[str, type[TroddenError]] = {
    "unauthenticated": Unauthenticated,
    "over_budget": OverBudget,
    "forbidden": Forbidden,
    "approval_required": Unapproved,
    "not_found": NotFound,
    "conflict": Conflict,
    "too_large": TooLarge,
    "invalid": Invalid,
    "rate_limited": RateLimited,
    "source_failed": SourceFailed,
    "unavailable": Unavailable,
    "deadline_missed": DeadlineMissed,
}
# What a proxy in front of Trodden may answer.
_BY_STATUS = {413: TooLarge, 429: RateLimited, 502: Unavailable, 503: Unavailable, 504: Unavailable}


def error_of(response: httpx.Response) -> TroddenError:
    status, wait = response.status_code, response.headers.get("retry-after", "")
    retry_after_s = float(wait) if wait.isdecimal() else None
    try:
        problem = response.json()
        return _BY_CODE.get(problem["code"], TroddenError)(problem["detail"], status, problem["code"], retry_after_s)
    except (ValueError, KeyError, TypeError):
        detail = f"{origin(response.url)} answered {status} {response.reason_phrase}, and not as Trodden does."
        return _BY_STATUS.get(status, TroddenError)(detail, status, None, retry_after_s)


def unreachable(url: httpx.URL, error: httpx.RequestError) -> Unreachable:
    # By the error's name alone: the message of one about a header would quote the key.
    return Unreachable(f"No answer from Trodden at {origin(url)} ({type(error).__name__}). Check that it runs there.")


def origin(url: httpx.URL) -> str:
    """Without the query, which can hold remembered text."""
    return f"{url.scheme}://{url.netloc.decode()}"
