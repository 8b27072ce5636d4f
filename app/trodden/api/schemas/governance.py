from datetime import datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from trodden.api.schemas.base import Body, Ids, Label, RawFilter, Reason, Reply, example
from trodden.api.schemas.memory import Memory
from trodden.api.schemas.remember import FactText
from trodden.domain.filters import parse_filter
from trodden.domain.memory import Category
from trodden.domain.user import Mode
from trodden.service.affected import Effect
from trodden.service.lookup import Selection


class Affected(Reply):
    id: str
    action: Effect


class CorrectRequest(Body):
    model_config = example({"id": "latest", "text": "I prefer calls before lunch.", "reason": "misheard"})

    id: Label
    text: FactText
    reason: Reason | None = None


class Correction(Reply):
    memory: Memory | None = Field(description="Null when it awaits consent and this key may not see it.")
    replaced: str
    affected: list[Affected]
    recalls: list[str] = Field(description="The recalls that served the old belief.")


class Selecting(Body):
    ids: Ids | None = None
    filter: RawFilter | None = None

    def selection(self, zone: ZoneInfo) -> Selection:
        return Selection(self.ids or (), None if self.filter is None else parse_filter(self.filter, zone))


class RevokeRequest(Selecting):
    """Exactly one of `ids` and `filter`. A filter needs the `govern` scope."""

    model_config = example({"ids": ["latest"], "reason": "not for agents"})

    reason: Reason | None = None

    @model_validator(mode="after")
    def _one_selection(self) -> Self:
        self.exactly_one("ids", "filter")
        return self


class Revocation(Reply):
    revoked: list[str]
    affected: list[Affected]


class IdsRequest(Body):
    model_config = example({"ids": ["latest"]})

    ids: Ids


class DecisionRequest(IdsRequest):
    reason: Reason | None = None


class Restoration(Reply):
    restored: list[str] = Field(description="Those that had been revoked by name.")
    affected: list[Affected]


class DeleteRequest(Selecting):
    """Exactly one of `ids`, `filter` and `everything`."""

    model_config = example({"filter": {"conversation": "example"}, "dry_run": True})

    everything: Literal[True] | None = None
    dry_run: bool = Field(False, description="Show the reach, and delete nothing.")

    @model_validator(mode="after")
    def _one_selection(self) -> Self:
        self.exactly_one("ids", "filter", "everything")
        return self


class Receipt(Reply):
    id: str
    ids: list[str] = Field(description="The memories that are gone.")
    cut: list[str] = Field(description="The turns that lost a span and kept the rest.")
    repeated_in: list[str] = Field(description="Some memories that stay, and hold the words of a deleted value.")
    reinstated: list[str] = Field(description="The claims that a deleted one had ended, and that now hold again.")
    deleted: dict[str, int] = Field(description="The memories that are gone, counted by kind.")
    dry_run: bool
    not_reached: list[str] = Field(description="What the service cannot erase.")


class Confirmation(Reply):
    confirmed: list[str]


class Rejection(Reply):
    rejected: list[str] = Field(description="Those that were proposed.")
    affected: list[Affected]


class Influence(Reply):
    id: str
    derived: list[Memory] = Field(description="All that leans on it: claims, inferences, plans and summaries.")
    turns: list[Memory] = Field(description="The turns that it rests on.")
    replaced: list[Memory] = Field(description="What it superseded, corrected or absorbed.")
    linked: list[Memory] = Field(description="What a walk can reach from it in one step.")
    repeated_in: list[Memory] = Field(description="Some other memories that hold the words of its value.")
    recalls: list[str] = Field(description="The recalls that served it, or what leans on it.")


class ForgetRequest(Reply):
    id: str = Field(description="The turn that asked.")
    asked_at: datetime
    memories: list[Memory] = Field(description="What it revoked. Delete these, or restore them.")


class ConsentRequest(Body):
    model_config = example({"mode": "ask"})

    mode: Mode


class Consent(Reply):
    category: Category
    mode: Mode
