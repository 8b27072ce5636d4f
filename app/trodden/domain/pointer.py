"""A pointer: a recipe that is run on demand, and what is known of its last run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from trodden.domain.memory import Category, Effect

Tier = Literal["L1", "L2", "L3", "L4"]
Place = Literal["postgres", "objects"]
Downgrade = Literal["error", "stale", "partial"]
State = Literal["ran", "revalidated", "shared", "cached", "stale", "partial", "missing"]
"""How a step got its value. `shared`: another caller's run. `revalidated`: a source's word that nothing changed."""
Cause = Literal["max_latency_ms", "budget_cents", "source", "approval"]

ANY_AGE = -1
MAX_INPUTS = 32
MAX_DEPTH = 8
MAX_STEPS = 128
MAX_ARGS_BYTES = 64 * 1024
MAX_VALUE_BYTES = 8 * 2**20


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """As a caller gives it."""

    resolver: str
    args: Mapping[str, Any]
    description: str
    inputs: tuple[str, ...] = ()
    max_stale_s: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Pointer:
    id: str
    """Its memory's."""
    key: str
    resolver: str
    args: Mapping[str, Any]
    effect: Effect
    input_ids: tuple[str, ...] = ()
    graph: tuple[str, ...] = ()
    """Itself and all that it is computed from, each after its own inputs."""
    depth: int = 1
    personal: bool = False
    """Its value comes from the user's own memories, directly or through an input."""
    pinned: bool = False
    """A blob: its value cannot be had again."""
    max_stale_s: float | None = None

    digest: bytes | None = None
    """Of the last value. It outlives eviction, so that a change is still noticed."""
    basis: bytes | None = None
    """Of the inputs that the last value was computed from."""
    fetched_at: datetime | None = None
    as_of: datetime | None = None
    """When the oldest part of the last value was fetched. None for what cannot age."""
    place: Place | None = None
    size: int = 0
    sensitive: Mapping[Category, int] = field(default_factory=dict)
    """How many sensitive spans the value has."""
    carries: tuple[Category, ...] = ()
    """The sensitive categories that its inputs showed it."""
    validators: Mapping[str, str] = field(default_factory=dict)
    cost_cents: float = 0
    run_s: float = 0

    runs: int = 0
    """Finished runs, good or bad. A caller who waits for another's run watches this."""
    error: str | None = None
    """Why the last run failed, if it did."""
    failed_at: datetime | None = None
    failed_basis: bytes | None = None
    known_write: bool = False
    """Its source has been asked, and did not call it safe."""
    requested: bool = False
    """A caller was refused for want of an approval."""
    uses: int = 0

    scope: str | None = None
    usable: bool = True
    """It is not revoked, withheld or expired."""
    running: bool = False
    granted: bool = False
    """An approval waits to be used."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """They hold across the whole graph."""

    deadline: float | None = None
    """On the clock of `time.monotonic`."""
    max_stale_s: float | None = None
    budget_cents: float = 0
    force: bool = False
    on_downgrade: Downgrade = "stale"


@dataclass(frozen=True, slots=True)
class Unmet:
    """Why a pointer has no value within the limits."""

    cause: Cause
    detail: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One line of provenance. It holds no content."""

    id: str
    key: str
    resolver: str
    effect: Effect
    inputs: tuple[str, ...]
    state: State
    tier: Tier | None
    age_s: float | None
    cost_cents: float
    error: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Resolved:
    """What one call made of one pointer. With no `tier`, there is no value."""

    value: Any = None
    tier: Tier | None = None
    age_s: float | None = None
    cost_cents: float = 0
    size_bytes: int = 0
    stale: bool = False
    partial: bool = False
    error: str | None = None


ApprovalStatus = Literal["granted", "running", "done", "failed", "expired"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    """Leave for one run of a pointer that writes."""

    id: str
    pointer_id: str
    status: ApprovalStatus
    key_id: str
    created_at: datetime
    expires_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Credential:
    """All but the secret itself."""

    name: str
    host: str
    header: str | None
    parameter: str | None
    created_at: datetime
