"""A caller's metadata, within bounds and with its secrets gone."""

from typing import Any

import msgspec

from trodden.domain.limits import MAX_METADATA_BYTES
from trodden.govern.secrets import redact_json


def storable(metadata: dict[str, Any]) -> dict[str, Any]:
    values: list[Any] = [metadata]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        elif isinstance(value, int | float) and abs(value) >= 2**63:
            raise ValueError("holds a number that does not fit 64 bits. Send it as text")
    if len(msgspec.json.encode(metadata)) > MAX_METADATA_BYTES:
        raise ValueError(f"is over {MAX_METADATA_BYTES:,} bytes. Put long content in `text`")
    redacted: Any = redact_json(metadata)
    return dict(redacted)
