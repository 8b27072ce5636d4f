"""The Python SDK for Trodden. `memory_tool` and `langgraph` are imported by name, since each needs its library."""

from trodden_client.clients import AsyncTrodden, Trodden
from trodden_client.errors import (
    Conflict,
    DeadlineMissed,
    Forbidden,
    Invalid,
    NotFound,
    OverBudget,
    RateLimited,
    SourceFailed,
    TooLarge,
    TroddenError,
    TroddenWarning,
    Unapproved,
    Unauthenticated,
    Unavailable,
    Unreachable,
)
from trodden_client.wrapping import last_recall, with_memory

__all__ = [
    "AsyncTrodden",
    "Conflict",
    "DeadlineMissed",
    "Forbidden",
    "Invalid",
    "NotFound",
    "OverBudget",
    "RateLimited",
    "SourceFailed",
    "TooLarge",
    "Trodden",
    "TroddenError",
    "TroddenWarning",
    "Unapproved",
    "Unauthenticated",
    "Unavailable",
    "Unreachable",
    "last_recall",
    "with_memory",
]
