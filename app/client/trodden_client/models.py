"""What the API replies with, and the parts of what it takes.

Generated from the OpenAPI document by `python app/client/generate.py`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal, Required, TypedDict

from pydantic import Field, SkipValidation

from trodden_client.calls import Model


class Affected(Model):
    id: str
    action: SkipValidation[
        Literal[
            "revoked", "restored", "masked", "unmasked", "corrected", "proposed", "deleted", "relinked", "reinstated"
        ]
    ]


class Answer(Model):
    recall_id: str
    results: list[Result]
    context: str
    """Text ready for a prompt."""
    tokens: int
    value: Any
    """Null for a query."""
    tier: SkipValidation[Literal["L1", "L2", "L3", "L4"]]
    """The deepest tier that supplied content."""
    age_s: float
    """Of the oldest part of any pointer's value."""
    cost_cents: float
    provenance: list[Step]
    """Each pointer that had a part, after its inputs."""
    degraded: list[str]
    """What could not be met."""
    pending: int
    """Turns that are not searchable yet."""
    withheld: dict[str, int]
    """Relevant memories that await consent, by category."""
    notice: str | None
    """How to allow what is withheld."""


class Approval(Model):
    id: str
    pointer: str
    """Its id."""
    status: SkipValidation[Literal["granted", "running", "done", "failed", "expired"]]
    key_id: str
    created_at: datetime
    expires_at: datetime


class BaselineParam(TypedDict, total=False):
    recall_id: Required[str]
    reward: Required[float]


class Candidate(Model):
    id: str
    score: float


class Confirmation(Model):
    confirmed: list[str]


class Consent(Model):
    category: SkipValidation[
        Literal["health", "finance", "sexuality", "religion", "politics", "legal", "government_id"]
    ]
    mode: SkipValidation[Literal["allow", "ask", "deny"]]


class Consolidated(Model):
    expired: list[str]
    """Memories whose time ran out."""
    superseded: list[str]
    """Claims that gave way to another."""
    started: list[str]
    """Claims that have become true."""
    merged: list[str]
    """Duplicates, now `compressed`."""
    summaries: list[str]
    compressed: list[str]
    """The turns of those summaries' conversations. They stay searchable."""
    proposed: list[str]
    """Patterns and routines, for the person to confirm."""
    doubted: list[str]
    """Old, much-used inferences whose evidence has ended, now `proposed` again."""


class Correction(Model):
    memory: Memory | None
    """Null when it awaits consent and this key may not see it."""
    replaced: str
    affected: list[Affected]
    recalls: list[str]
    """The recalls that served the old belief."""


class Credential(Model):
    name: str
    host: str
    header: str | None
    parameter: str | None
    created_at: datetime


class Credit(Model):
    counted: bool
    reward: float
    """What was credited."""
    memories: list[str]
    links: list[list[str]]
    """Each step as [from, to]."""
    detail: str | None
    """Why it did not count, or taught little."""


class Delivery(Model):
    id: str
    event: str | None
    outcome: SkipValidation[Literal["stored", "edited", "deleted", "unchanged", "ignored", "invalid", "refused"]]
    received_at: datetime
    times: int
    """How often it arrived. All `refused` deliveries share a line, as do `invalid` ones."""
    write_id: str | None
    detail: str | None


class Disagreement(Model):
    memories: list[Memory]
    """The older claim, then the newer."""


class Entity(Model):
    id: str
    name: str
    kind: str
    """`person`, `place`, `organisation` or `thing`."""
    aliases: list[str]
    """Its other names."""
    relations: list[Relation]
    memory_count: int
    memory_ids: list[str]
    """The latest claims that mention it, up to 20."""


class Episode(Model):
    id: str
    ref: str | None


class FactParam(TypedDict, total=False):
    text: Required[str]
    layer: Literal["semantic", "procedural", "identity"] | None
    kind: Literal["fact", "preference", "event", "interpretation", "commitment", "procedure", "summary"] | None
    subject: str | None
    attribute: str | None
    value: str | None
    origin: Literal["stated", "observed", "inferred"] | None
    confidence: float | None
    derived_from: Sequence[str]
    valid_from: date | str | None
    valid_until: date | str | None
    sensitivity: Sequence[Literal["health", "finance", "sexuality", "religion", "politics", "legal", "government_id"]]


class ForgetRequest(Model):
    id: str
    """The turn that asked."""
    asked_at: datetime
    memories: list[Memory]
    """What it revoked. Delete these, or restore them."""


class HistoryEntry(Model):
    action: SkipValidation[
        Literal[
            "created",
            "confirmed",
            "proposed",
            "rejected",
            "started",
            "refined",
            "reinstated",
            "expired",
            "superseded",
            "compressed",
            "corrected",
            "revoked",
            "restored",
            "deleted",
        ]
    ]
    at: datetime
    memory_id: str
    """The version that this happened to."""
    text: str | None
    """That version's text; null once it is deleted."""
    key_id: str | None
    """The key that did it; null when Trodden did."""
    reason: str | None
    related_id: str | None
    """What replaced it, or what set this off."""


class Hook(Model):
    id: str
    url: str
    """Where the sender POSTs."""
    format: SkipValidation[Literal["standard", "github", "slack"]]
    label: str | None
    scope: str | None
    created_at: datetime
    rotated_at: datetime | None


class ImportProblem(Model):
    position: str
    detail: str


class Imported(Model):
    status: SkipValidation[Literal["running", "done", "failed"]]
    """Other than `done` only in lines of progress."""
    format: SkipValidation[Literal["trodden", "chatgpt", "claude", "mem0"]]
    progress: float
    """The share of the file that has been read, 0 to 1."""
    added: int
    """Memories that are new here."""
    skipped: int
    """Memories that were here already, or were deleted here."""
    rejected: int
    """Records that could not be read."""
    problems: list[ImportProblem]
    """The first 100 of those."""
    warnings: list[str]
    pending: int
    """Memories with work still to do. GET /v1/status follows it."""
    error: str | None


class Influence(Model):
    id: str
    derived: list[Memory]
    """All that leans on it: claims, inferences, plans and summaries."""
    turns: list[Memory]
    """The turns that it rests on."""
    replaced: list[Memory]
    """What it superseded, corrected or absorbed."""
    linked: list[Memory]
    """What a walk can reach from it in one step."""
    repeated_in: list[Memory]
    """Some other memories that hold the words of its value."""
    recalls: list[str]
    """The recalls that served it, or what leans on it."""


class Issued(Model):
    id: str
    key: str | None
    """Shown once. Null when an `Idempotency-Key` replays the request."""


class IssuedHook(Model):
    id: str
    url: str
    """Where the sender POSTs."""
    format: SkipValidation[Literal["standard", "github", "slack"]]
    label: str | None
    scope: str | None
    created_at: datetime
    rotated_at: datetime | None
    secret: str | None
    """Shown once. Null when an `Idempotency-Key` replays the request."""


class IssuedSubscription(Model):
    id: str
    url: str
    events: list[
        SkipValidation[
            Literal[
                "write.finished",
                "memory.proposed",
                "memory.superseded",
                "memory.corrected",
                "memory.revoked",
                "memory.deleted",
            ]
        ]
    ]
    created_at: datetime
    secret: str | None
    """Shown once. Null when an `Idempotency-Key` replays the request."""


class Key(Model):
    id: str
    label: str
    scopes: list[SkipValidation[Literal["read", "write", "govern"]]]
    any_user: bool
    admin: bool
    expires_at: datetime | None
    created_at: datetime | None


class Link(Model):
    from_: str = Field(alias="from")
    to: str
    relation: str
    confidence: float
    """Whether it is true. Only evidence moves it."""
    evidence: str
    path_value: list[PathValue]
    """Whether it is worth walking. Only outcomes move it."""
    other: Memory | None
    """In a memory's list, the memory at the other end."""


class Me(Model):
    id: str
    name: str | None
    timezone: str
    created_at: datetime | None
    """Null until the user's first write."""
    key: Key
    """The key that made this request."""


class Memory(Model):
    id: str
    layer: SkipValidation[Literal["episodic", "semantic", "procedural", "identity", "pointer"]]
    kind: SkipValidation[
        Literal[
            "turn",
            "document",
            "fact",
            "preference",
            "event",
            "interpretation",
            "commitment",
            "procedure",
            "summary",
            "pointer",
        ]
    ]
    text: str
    """A part of a turn that is hidden or erased reads `[…]`."""
    subject: str | None
    attribute: str | None
    value: str | None
    origin: SkipValidation[Literal["stated", "observed", "inferred"]]
    status: SkipValidation[Literal["proposed", "active", "superseded", "corrected", "expired", "compressed", "revoked"]]
    confidence: float
    authority: SkipValidation[Literal["context", "guidance"]]
    """No value grants permission to act."""
    scope: str | None
    sensitivity: list[
        SkipValidation[Literal["health", "finance", "sexuality", "religion", "politics", "legal", "government_id"]]
    ]
    metadata: dict[str, Any]
    captured_at: datetime
    occurred_at: datetime
    valid_from: datetime | None
    valid_until: datetime | None
    superseded_by: str | None
    conflicts_with: list[str]
    derived_from: list[str]
    sources: list[Source]
    conversation: str | None
    source: SkipValidation[Literal["user", "agent", "tool", "document"]]
    role: SkipValidation[Literal["user", "assistant", "system", "tool", "document"]] | None
    """Of a turn."""
    speaker: str | None
    key: str | None
    """Of a pointer: the SHA-256 of its recipe."""
    effect: SkipValidation[Literal["pure", "read", "write"]] | None
    """Of a pointer."""


class Notice(Model):
    id: str
    """Its `webhook-id`."""
    type: SkipValidation[
        Literal[
            "write.finished",
            "memory.proposed",
            "memory.superseded",
            "memory.corrected",
            "memory.revoked",
            "memory.deleted",
        ]
    ]
    data: dict[str, Any]
    occurred_at: datetime
    status: SkipValidation[Literal["waiting", "pending", "delivered", "failed"]]
    """`waiting` until its write has finished; `failed` once given up."""
    attempts: int
    due_at: datetime | None
    """When it will next be tried."""
    error: str | None


class PathValue(Model):
    kind: str
    """A kind of question, named by the id of the recall that first had feedback for it."""
    towards: str
    """The end that the step led to."""
    value: float
    """From -1 to 1, faded to the present."""
    uses: int
    updated_at: datetime


class Pointer(Model):
    id: str
    key: str
    description: str
    status: SkipValidation[Literal["proposed", "active", "superseded", "corrected", "expired", "compressed", "revoked"]]
    resolver: str
    args: dict[str, Any]
    """For a blob, only the form and size of its content."""
    inputs: list[str]
    effect: SkipValidation[Literal["pure", "read", "write"]]
    max_stale_s: float | None
    created_at: datetime
    tier: SkipValidation[Literal["L1", "L2", "L3", "L4"]] | None
    """The nearest that holds its value, if any does."""
    age_s: float | None
    size_bytes: int
    cost_cents: float
    """Of its last run."""
    uses: int
    error: str | None
    """Why its last run failed."""
    approval: SkipValidation[Literal["needed", "requested", "granted"]] | None
    """Null unless it writes. `requested`: a caller was refused for want of one."""


class Pointers(Model):
    items: list[Pointer]
    next_cursor: str | None
    storage: Storage


class Recall(Model):
    id: str
    created_at: datetime
    key_id: str
    tier: str
    query: str | None
    """Null once a memory that it served is deleted, or hidden from this key."""
    options: dict[str, Any] | None
    results: list[Served]
    stages: list[Stage]
    left_out: dict[str, str]
    """Why each strong candidate was not returned."""
    degraded: list[str]
    why_not: str | None
    """Why the memory named by `?memory=` was not returned."""


class Receipt(Model):
    id: str
    ids: list[str]
    """The memories that are gone."""
    cut: list[str]
    """The turns that lost a span and kept the rest."""
    repeated_in: list[str]
    """Some memories that stay, and hold the words of a deleted value."""
    reinstated: list[str]
    """The claims that a deleted one had ended, and that now hold again."""
    deleted: dict[str, int]
    """The memories that are gone, counted by kind."""
    dry_run: bool
    not_reached: list[str]
    """What the service cannot erase."""


class RecipeParam(TypedDict, total=False):
    resolver: Required[str]
    args: Mapping[str, Any]
    description: Required[str]
    inputs: Sequence[str]
    max_stale_s: float | None


class Rejection(Model):
    rejected: list[str]
    """Those that were proposed."""
    affected: list[Affected]


class Relation(Model):
    relation: str
    owner: str | None


class Resolved(Model):
    value: Any
    tier: SkipValidation[Literal["L1", "L2", "L3", "L4"]] | None
    """Null when there is no value."""
    age_s: float | None
    """Of its oldest input."""
    cost_cents: float
    stale: bool
    """It is older than was asked for."""
    partial: bool
    """Some of its inputs are missing."""
    error: str | None


class Resolver(Model):
    name: str
    description: str
    schema_: dict[str, Any] = Field(alias="schema")
    """A JSON Schema of its `args`."""
    min_inputs: int
    max_inputs: int
    effect: SkipValidation[Literal["pure", "read", "write"]]
    """The usual one. A pointer's own depends on its arguments."""
    cost: str
    max_stale_s: float
    """For a pointer that sets none."""
    lacks: str | None
    """What the operator has yet to set."""


class Restoration(Model):
    restored: list[str]
    """Those that had been revoked by name."""
    affected: list[Affected]


class Result(Model):
    id: str
    layer: SkipValidation[Literal["episodic", "semantic", "procedural", "identity", "pointer"]]
    kind: SkipValidation[
        Literal[
            "turn",
            "document",
            "fact",
            "preference",
            "event",
            "interpretation",
            "commitment",
            "procedure",
            "summary",
            "pointer",
        ]
    ]
    text: str
    """A part of a turn that is hidden or erased reads `[…]`."""
    subject: str | None
    attribute: str | None
    value: str | None
    origin: SkipValidation[Literal["stated", "observed", "inferred"]]
    status: SkipValidation[Literal["proposed", "active", "superseded", "corrected", "expired", "compressed", "revoked"]]
    confidence: float
    authority: SkipValidation[Literal["context", "guidance"]]
    """No value grants permission to act."""
    scope: str | None
    sensitivity: list[
        SkipValidation[Literal["health", "finance", "sexuality", "religion", "politics", "legal", "government_id"]]
    ]
    metadata: dict[str, Any]
    captured_at: datetime
    occurred_at: datetime
    valid_from: datetime | None
    valid_until: datetime | None
    superseded_by: str | None
    conflicts_with: list[str]
    derived_from: list[str]
    sources: list[Source]
    conversation: str | None
    source: SkipValidation[Literal["user", "agent", "tool", "document"]]
    role: SkipValidation[Literal["user", "assistant", "system", "tool", "document"]] | None
    """Of a turn."""
    speaker: str | None
    key: str | None
    """Of a pointer: the SHA-256 of its recipe."""
    effect: SkipValidation[Literal["pure", "read", "write"]] | None
    """Of a pointer."""
    score: float
    relevance: float
    """From 0 to 1. It means the same in a store of any size."""
    reason: str
    signals: dict[str, float]
    """The numbers behind the score."""
    path: list[dict[str, str | float]]
    """The links walked to reach it."""
    in_context: bool
    outdated: bool
    """A turn whose claim is no longer current."""
    resolved: Resolved | None
    """What this call made of a pointer."""


class Revocation(Model):
    revoked: list[str]
    affected: list[Affected]


class Served(Model):
    id: str
    score: float
    relevance: float
    reason: str | None
    signals: dict[str, float]
    in_context: bool


class Source(Model):
    episode_id: str
    ref: str | None
    conversation: str | None
    quote: str


class Span(Model):
    start: int
    end: int


class Split(Model):
    entities: list[Entity]
    """What is left of the old entity, and then the new one. Only the old, if all of it was named."""


class Stage(Model):
    name: str
    ms: float
    candidates: list[Candidate]


class Standing(Model):
    pending: int
    """Memories with work still to do."""
    failed: int
    error: str | None
    """Why one of them failed."""
    counts: dict[str, int]
    """Active memories, by layer."""
    counts_by_status: dict[str, int]


class Step(Model):
    id: str
    key: str
    resolver: str
    effect: SkipValidation[Literal["pure", "read", "write"]]
    inputs: list[str]
    state: SkipValidation[Literal["ran", "revalidated", "shared", "cached", "stale", "partial", "missing"]]
    """`shared` is another caller's run. `revalidated`: the source said it is unchanged."""
    tier: SkipValidation[Literal["L1", "L2", "L3", "L4"]] | None
    age_s: float | None
    cost_cents: float
    error: str | None


class Storage(Model):
    used_bytes: int
    quota_bytes: int


class Subject(Model):
    subject: str | None
    """Null gathers the claims that have none."""
    count: int
    memories: list[Memory]
    """The newest, up to 6."""


class Subscription(Model):
    id: str
    url: str
    events: list[
        SkipValidation[
            Literal[
                "write.finished",
                "memory.proposed",
                "memory.superseded",
                "memory.corrected",
                "memory.revoked",
                "memory.deleted",
            ]
        ]
    ]
    created_at: datetime


class Trace(Model):
    episode: Memory
    extractor: str | None
    """`local`, or the provider and model."""
    input_tokens: int
    """This turn's share of the language model's calls."""
    output_tokens: int
    stages: list[TraceStage]


class TraceStage(Model):
    name: SkipValidation[Literal["capture", "index", "extract", "reconcile", "evolve"]]
    status: SkipValidation[Literal["done", "pending", "failed", "skipped"]]
    detail: str
    steps: list[TraceStep]


class TraceStep(Model):
    span: Span
    """Characters of the turn as it was stored."""
    quote: str
    outcome: str
    """`sensitive`, `claim`, `dropped`, `stored` or `cited`."""
    why: str | None
    memory_id: str | None
    text: str | None
    """Of that memory."""
    status: (
        SkipValidation[Literal["proposed", "active", "superseded", "corrected", "expired", "compressed", "revoked"]]
        | None
    )
    """Of that memory, now."""
    related: list[str]
    """The claims that it replaced, refined, gave way to or disagrees with."""


class User(Model):
    id: str
    name: str | None
    timezone: str
    created_at: datetime


class Write(Model):
    id: str
    status: SkipValidation[Literal["pending", "done", "failed"]]
    error: str | None
    """Why it failed. Failed work is still tried again, now and then."""
    episodes: list[Episode]
    memories: list[Memory]
    """The claims, never the turns."""
    withheld: dict[str, int]
    forgotten: list[str]
    """What a request to forget in it revoked, and listed for deletion."""
    notice: str | None
    """Why something is held back or was not stored, in a sentence."""
