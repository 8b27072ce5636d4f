"""Reads a JSON body within bounds, and cleans its strings before anything else sees them."""

import asyncio
import json
import math
from collections.abc import AsyncIterator
from typing import Any, NoReturn

from starlette.requests import ClientDisconnect, Request

from trodden.domain.errors import Invalid, TooLarge
from trodden.domain.json_size import has_more_values
from trodden.domain.limits import MAX_BODY_BYTES, MAX_NESTING, MAX_VALUES
from trodden.domain.text import clean

_INLINE_BYTES = 50_000
_TOO_DEEP = f"The body is nested more than {MAX_NESTING} levels deep. Flatten it."


async def read_body(request: Request, limit: int = MAX_BODY_BYTES) -> bytes:
    return b"".join([chunk async for chunk in stream_body(request, limit)])


async def stream_body(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = TooLarge(f"The body is over {limit:,} bytes. Send it in several requests.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    size = 0
    try:
        async for chunk in request.stream():
            size += len(chunk)
            if size > limit:
                raise too_large
            yield chunk
    except ClientDisconnect:
        raise Invalid("The connection closed before the body ended. Send it again.") from None


async def parse_json(raw: bytes) -> Any:
    return _parse(raw) if len(raw) <= _INLINE_BYTES else await asyncio.to_thread(_parse, raw)


def _parse(raw: bytes) -> Any:
    try:
        text = raw.decode(json.detect_encoding(raw), "surrogatepass")
    except UnicodeDecodeError as error:
        raise Invalid(f"The body is not UTF-8 (see byte {error.start}). Save it as UTF-8.") from None
    if has_more_values(text, MAX_VALUES):
        raise Invalid(f"The body holds more than {MAX_VALUES:,} values. Send it in several requests.")
    try:
        return _cleaned(json.loads(text, parse_constant=_refuse, strict=False), 0)
    except json.JSONDecodeError as error:
        raise Invalid(f"The body is not JSON: {error.msg} at line {error.lineno}, column {error.colno}.") from None
    except RecursionError:
        raise Invalid(_TOO_DEEP) from None
    except ValueError:
        raise Invalid("The body holds a number with too many digits. Send it as text.") from None


def _refuse(constant: str) -> NoReturn:
    raise Invalid(f"The body holds {constant}, which JSON does not allow. Send null or text.")


def _cleaned(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and not math.isfinite(value):
        _refuse("a number beyond a float's range")
    if isinstance(value, list | dict) and depth >= MAX_NESTING:
        raise Invalid(_TOO_DEEP)
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {clean(key): _cleaned(item, depth + 1) for key, item in value.items()}
    return value
