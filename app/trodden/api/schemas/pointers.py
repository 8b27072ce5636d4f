import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from fastapi import Path
from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from trodden.api.schemas.base import Body, Label, NotBlank, PageOf, Reply, example
from trodden.domain import pointer
from trodden.domain.ids import LATEST
from trodden.domain.limits import MAX_REASON
from trodden.domain.memory import Effect, Status
from trodden.domain.pointer import ANY_AGE, ApprovalStatus, State, Tier
from trodden.pointers import resolver
from trodden.pointers.resolvers.http import CLIENTS_OWN, HEADER_NAME, HEADER_VALUE

_HOST = re.compile(r"(?:[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])(?::[0-9]{1,5})?")
_SHORTEST_SECRET = 4


def _an_age(seconds: float) -> float:
    if seconds < 0 and seconds != ANY_AGE:
        raise ValueError("must be 0 or more, or -1 for any age")
    return seconds


Staleness = Annotated[float, Field(le=10**10, allow_inf_nan=False), AfterValidator(_an_age)]
CredentialName = Annotated[
    str, Path(pattern=r"^[A-Za-z0-9_.-]{1,100}$", openapi_examples={"calendar": {"value": "calendar"}})
]


class Recipe(Body):
    model_config = example(
        {
            "resolver": "http",
            "args": {"url": "https://example.invalid/bookings", "method": "POST", "body": {"table": 4}},
            "description": "Book the usual table",
        }
    )

    resolver: Label = Field(description="GET /v1/resolvers lists them.")
    args: dict[str, Any] = Field({})
    description: Annotated[str, Field(max_length=2 * MAX_REASON), NotBlank] = Field(
        description="What it answers. Questions find it by this, and by its last value."
    )
    inputs: list[Label] = Field([], description="The keys, or ids, of the pointers that it is computed from.")
    max_stale_s: Staleness | None = Field(None, description="How old a value may be; -1 for any. Else its resolver's.")

    def record(self) -> pointer.Recipe:
        return pointer.Recipe(**{**dict(self), "inputs": tuple(self.inputs)})


class Resolved(Reply):
    value: Any
    tier: Tier | None = Field(description="Null when there is no value.")
    age_s: float | None = Field(description="Of its oldest input.")
    cost_cents: float
    stale: bool = Field(description="It is older than was asked for.")
    partial: bool = Field(description="Some of its inputs are missing.")
    error: str | None


class Step(Reply):
    id: str
    key: str
    resolver: str
    effect: Effect
    inputs: list[str]
    state: State = Field(
        description="`shared` is another caller's run. `revalidated`: the source said it is unchanged."
    )
    tier: Tier | None
    age_s: float | None
    cost_cents: float
    error: str | None


class Pointer(Reply):
    id: str
    key: str
    description: str
    status: Status
    resolver: str
    args: dict[str, Any] = Field(description="For a blob, only the form and size of its content.")
    inputs: list[str]
    effect: Effect
    max_stale_s: float | None
    created_at: datetime
    tier: Tier | None = Field(description="The nearest that holds its value, if any does.")
    age_s: float | None
    size_bytes: int
    cost_cents: float = Field(description="Of its last run.")
    uses: int
    error: str | None = Field(description="Why its last run failed.")
    approval: Literal["needed", "requested", "granted"] | None = Field(
        description="Null unless it writes. `requested`: a caller was refused for want of one."
    )


class Storage(Reply):
    used_bytes: int
    quota_bytes: int


class Pointers(PageOf[Pointer]):
    storage: Storage


class Resolver(Reply):
    name: str
    description: str
    args_schema: dict[str, Any] = Field(serialization_alias="schema", description="A JSON Schema of its `args`.")
    min_inputs: int
    max_inputs: int
    effect: Effect = Field(description="The usual one. A pointer's own depends on its arguments.")
    cost: str
    max_stale_s: float = Field(description="For a pointer that sets none.")
    lacks: str | None = Field(description="What the operator has yet to set.")

    @classmethod
    def of(cls, one: resolver.Resolver[Any]) -> Self:
        return cls(
            name=one.name,
            description=one.description,
            args_schema=one.args.model_json_schema(),
            min_inputs=one.inputs[0],
            max_inputs=one.inputs[1],
            effect=one.effect,
            cost=one.cost,
            max_stale_s=ANY_AGE if one.effect == "pure" else one.max_stale_s,
            lacks=one.lacks(),
        )


class ApprovalRequest(Body):
    model_config = example({"pointer": LATEST, "idempotency_key": "first-run"})

    pointer: Label = Field(description="An id or a key, or `latest` for the newest pointer that writes.")
    idempotency_key: Label = Field(description="Sending the same one again allows no second run.")


class Approval(Reply):
    id: str
    pointer: str = Field(validation_alias="pointer_id", description="Its id.")
    status: ApprovalStatus
    key_id: str
    created_at: datetime
    expires_at: datetime


class CredentialRequest(Body):
    model_config = example({"host": "example.invalid", "value": "Bearer not-a-real-token"})

    host: Label = Field(description="The one host that gets it, with a port to bind it to that too.")
    value: SecretStr = Field(description="The whole value, such as `Bearer …`.")
    header: str | None = Field(None, pattern=f"^{HEADER_NAME}$", description="By default, `Authorization`.")
    parameter: Label | None = Field(None, description="Send it as this query parameter instead.")

    @field_validator("host")
    @classmethod
    def _a_host(cls, host: str) -> str:
        if not _HOST.fullmatch(host := host.lower()):
            raise ValueError("must be a host such as api.example.com or api.example.com:8443, in ASCII")
        return host

    @model_validator(mode="after")
    def _sendable(self) -> Self:
        value = self.value.get_secret_value()
        if not re.fullmatch(HEADER_VALUE, value) or len(value.rpartition(" ")[2]) < _SHORTEST_SECRET:
            raise ValueError(f"`value` must be printable ASCII on one line, of {_SHORTEST_SECRET} characters or more")
        if self.header and (self.parameter or self.header.lower() in CLIENTS_OWN):
            raise ValueError("give `parameter`, or a `header` that the client does not set itself, and not both")
        return self

    def record(self, name: str, now: datetime) -> pointer.Credential:
        header = None if self.parameter else self.header or "Authorization"
        return pointer.Credential(name=name, host=self.host, header=header, parameter=self.parameter, created_at=now)


class Credential(Reply):
    name: str
    host: str
    header: str | None
    parameter: str | None
    created_at: datetime
