from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, computed_field, model_validator

from trodden.api.schemas.base import Body, Label, NotBlank, Reply, When, example, time_in
from trodden.api.schemas.memory import Memory, consent_notice
from trodden.api.schemas.pointers import Recipe
from trodden.capture.metadata import storable
from trodden.domain import write
from trodden.domain.limits import MAX_FACT, MAX_MESSAGES, MAX_TEXT
from trodden.domain.memory import Category, Channel, Origin

Metadata = Annotated[dict[str, Any], AfterValidator(storable)]
FactText = Annotated[str, Field(max_length=MAX_FACT), NotBlank]
ChatMessage = Annotated[
    dict[str, Any],
    Field(description="In OpenAI's or Anthropic's shape, with optional `name`, `ref` and `occurred_at`."),
]


class Fact(Body):
    text: FactText
    layer: Literal["semantic", "procedural", "identity"] | None = None
    kind: Literal["fact", "preference", "event", "interpretation", "commitment", "procedure", "summary"] | None = None
    subject: Label | None = None
    attribute: Label | None = None
    value: Annotated[str, Field(max_length=MAX_FACT, coerce_numbers_to_str=True)] | None = None
    origin: Origin | None = Field(None, description="By default it follows `source`.")
    confidence: float | None = Field(None, ge=0, le=1)
    derived_from: list[Label] = Field([], max_length=1000)
    valid_from: When | None = None
    valid_until: When | None = None
    sensitivity: list[Category] = Field([], max_length=32)

    def record(self, zone: ZoneInfo) -> write.Fact:
        return write.Fact(
            **self.model_dump(exclude={"derived_from", "sensitivity", "valid_from", "valid_until"}),
            derived_from=tuple(self.derived_from),
            sensitivity=tuple(self.sensitivity),
            valid_from=time_in(zone, self.valid_from, "fact.valid_from"),
            valid_until=time_in(zone, self.valid_until, "fact.valid_until"),
        )


class RememberRequest(Body):
    """Exactly one of `text`, `messages`, `fact` and `pointer`."""

    model_config = example(
        {"text": "I work at Northwind. I prefer calls after lunch.", "conversation": "example", "wait": True}
    )

    text: Annotated[str, Field(max_length=MAX_TEXT), NotBlank] | None = Field(
        None, description="One turn by the user, or a document when `source` is `document`."
    )
    messages: list[ChatMessage] | None = Field(
        None, min_length=1, max_length=MAX_MESSAGES, description="Sending a history again adds only its new turns."
    )
    fact: Fact | None = Field(None, description="One memory, stored as it is worded.")
    pointer: Recipe | None = Field(
        None, description="A question to the world, to be asked on demand. Nothing runs yet."
    )
    conversation: Label | None = None
    occurred_at: When | None = None
    source: Channel = "user"
    scope: Label | None = Field(None, description="A label such as `work`. Without one, it applies everywhere.")
    metadata: Metadata | None = None
    expires_at: When | None = None
    extract: bool = Field(True, description="Whether to make claims from the turns.")
    wait: bool = Field(False, description="Wait, for up to 30 seconds, until the work is done.")

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        self.exactly_one("text", "messages", "fact", "pointer")
        return self

    def envelope(self, zone: ZoneInfo) -> write.Envelope:
        return write.Envelope(
            conversation=self.conversation,
            occurred_at=time_in(zone, self.occurred_at, "occurred_at"),
            source=self.source,
            scope=self.scope,
            metadata=self.metadata or {},
            expires_at=time_in(zone, self.expires_at, "expires_at"),
            extract=self.extract,
        )


class Episode(Reply):
    id: str
    ref: str | None


class Write(Reply):
    id: str
    status: Literal["pending", "done", "failed"]
    error: str | None = Field(description="Why it failed. Failed work is still tried again, now and then.")
    episodes: list[Episode]
    memories: list[Memory] = Field(description="The claims, never the turns.")
    withheld: dict[Category, int]
    forgotten: list[str] = Field(description="What a request to forget in it revoked, and listed for deletion.")

    @computed_field(description="Why something is held back or was not stored, in a sentence.")  # type: ignore[prop-decorator]
    @property
    def notice(self) -> str | None:
        if not (self.episodes or self.memories or self.withheld):
            return (
                "Nothing of this write is stored or visible: it held no text but Trodden's own context, "
                "its category of consent is denied, or it has been revoked or deleted."
            )
        return consent_notice(self.withheld)


class Standing(Reply):
    pending: int = Field(description="Memories with work still to do.")
    failed: int
    error: str | None = Field(description="Why one of them failed.")
    counts: dict[str, int] = Field(description="Active memories, by layer.")
    counts_by_status: dict[str, int]
