"""The two clocks: when a memory was true, and when Trodden believed it."""

import math
from datetime import datetime
from typing import NamedTuple

from trodden.domain.memory import Memory


class Lifetime(NamedTuple):
    """Seconds since the epoch; infinite where there is no bound."""

    start: float
    end: float
    captured: float
    retired: float
    end_as_believed: float
    """The end as it stood before the memory was retired."""


def _seconds(moment: datetime | None, otherwise: float) -> float:
    return moment.timestamp() if moment else otherwise


def is_void(memory: Memory) -> bool:
    merged = memory.status == "compressed" and memory.layer != "episodic"
    return merged or memory.status in ("corrected", "revoked")


def lifetime(memory: Memory) -> Lifetime:
    captured, occurred = memory.captured_at.timestamp(), memory.occurred_at.timestamp()
    # A time after its capture is a plan or a fast clock, and is no reason to hide the memory until then.
    start = _seconds(memory.valid_from, occurred if occurred <= captured else -math.inf)
    end = believed = _seconds(memory.valid_until, math.inf)
    retired = _seconds(memory.retired_at, -math.inf)
    if memory.status in ("superseded", "expired"):
        end = _seconds(memory.valid_until, retired)
    if memory.status == "superseded":
        believed = math.inf
    return Lifetime(start, end, captured, retired, believed)
