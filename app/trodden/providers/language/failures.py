"""A provider's failures in our own words. Its error bodies can quote the prompt, so they are never passed on."""

import math
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from trodden.domain.errors import StageError
from trodden.domain.times import utcnow
from trodden.providers.language.model import BadReply, Transient

_LONGEST_WAIT_S = 3600.0


def unreachable() -> StageError:
    return Transient("The language model could not be reached, or took too long. Check TRODDEN_LLM_BASE_URL.")


def foreign() -> StageError:
    return Transient(
        "The language model's server did not answer in its provider's format. "
        "Check TRODDEN_LLM_PROVIDER and TRODDEN_LLM_BASE_URL."
    )


def rejected(status: int, headers: Mapping[str, str]) -> StageError:
    said = f"The language model answered HTTP {status}."
    if status == 429:
        return Transient(f"{said} Wait, or raise the provider's rate limit.", retry_after_s=retry_after(headers))
    if status in (408, 409) or status >= 500:
        return Transient(f"{said} Wait for the provider to recover.", retry_after_s=retry_after(headers))
    if status in (401, 402, 403):
        return StageError(f"{said} Check TRODDEN_LLM_API_KEY and its account.")
    if status == 404:
        return StageError(f"{said} Check TRODDEN_LLM_MODEL and TRODDEN_LLM_BASE_URL.")
    # Providers answer a prompt that is too long, or that a content filter stops, with a plain 400.
    return BadReply(f"{said} Check that the model takes structured output and a prompt of this length.")


def retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            moment = parsedate_to_datetime(value)
        except ValueError:
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - utcnow()).total_seconds()
    return min(max(seconds, 0.0), _LONGEST_WAIT_S) if math.isfinite(seconds) else None
