"""What the client may send. Anything else is refused by name, and never ignored."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, model_validator

from trodden.api.mem0.filters import translate, user_in
from trodden.api.mem0.labels import KEY, PARTS
from trodden.api.schemas.base import Body, Label, NotBlank, When
from trodden.api.schemas.remember import ChatMessage, FactText, Metadata
from trodden.domain.errors import Invalid
from trodden.domain.limits import MAX_MESSAGES, MAX_PAGE, MAX_QUERY, MAX_RESULTS
from trodden.domain.memory import Status
from trodden.domain.times import parse_time

_IDS = ("user_id", *PARTS)
Moment = Annotated[float, Field(ge=0, le=32_503_680_000)] | When
"""Seconds since 1970, or a time as text."""


def moment_of(value: float | str | None, zone: ZoneInfo, name: str) -> datetime | None:
    if value is None:
        return None
    return parse_time(value, zone, name) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)


class Options(Body):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Literal["v2", "v3"] | None = None
    output_format: Literal["v1.1"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _supported(cls, given: Any) -> Any:
        if isinstance(given, dict):
            if unknown := [name for name in given if name not in cls.model_fields]:
                raise Invalid(f"Trodden does not support Mem0's `{unknown[0][:80]}` here. Leave it out.")
            if isinstance(given.get("metadata"), dict) and KEY in given["metadata"]:
                raise Invalid(f"metadata: the key `{KEY}` is reserved. Give it another name.")
        return given

    @property
    def user(self) -> str | None:
        return None


class Addressed(Options):
    """The ids may come by themselves, or in `filters`."""

    user_id: Label | None = None
    agent_id: Label | None = None
    app_id: Label | None = None
    run_id: Label | None = None
    filters: dict[str, Any] = Field(default_factory=dict)

    def conditions(self) -> list[dict[str, Any]]:
        named = {name: value for name in _IDS if (value := getattr(self, name)) is not None}
        return [part for part in (named, self.filters) if part]

    @property
    def selection(self) -> dict[str, Any]:
        return {"AND": parts} if (parts := self.conditions()) else {}

    @property
    def user(self) -> str | None:
        return user_in(self.selection)


class Add(Addressed):
    messages: list[ChatMessage] = Field(min_length=1, max_length=MAX_MESSAGES)
    metadata: Metadata = Field(default_factory=dict)
    infer: bool = True
    async_mode: bool = False
    timestamp: Moment | None = None
    expiration_date: When | None = None

    @model_validator(mode="before")
    @classmethod
    def _ids_out_of_filters(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(filters := given.get("filters"), dict):
            return given
        if any(name not in _IDS or given.get(name, value) != value for name, value in filters.items()):
            raise Invalid(f"filters: `add` takes only {', '.join(_IDS)} here, each with one value.")
        return {**given, **filters, "filters": {}}


class Narrowed(Addressed):
    metadata: dict[str, Any] = Field(default_factory=dict)

    def conditions(self) -> list[dict[str, Any]]:
        return [*super().conditions(), *([{"metadata": self.metadata}] if self.metadata else [])]


class Reading(Narrowed):
    fields: list[str] | None = None
    latest_only: bool = True
    show_expired: bool = False

    @property
    def statuses(self) -> tuple[Status, ...]:
        superseded: tuple[Status, ...] = () if self.latest_only else ("superseded",)
        return ("active", *superseded, "expired") if self.show_expired else ("active", *superseded)


class Search(Reading):
    query: Annotated[str, Field(max_length=MAX_QUERY), NotBlank]
    top_k: int = Field(10, ge=1, le=MAX_RESULTS)
    limit: int | None = Field(None, ge=1, le=MAX_RESULTS)
    threshold: float | None = Field(None, ge=0, le=1)
    rerank: bool = False
    keyword_search: Literal[True] = True
    reference_date: Moment | None = None


class GetAll(Reading):
    page: int = Field(1, ge=1)
    page_size: int = Field(100, ge=1, le=MAX_PAGE)
    start_date: When | None = None
    end_date: When | None = None

    def conditions(self) -> list[dict[str, Any]]:
        bounds = {op: value for op, value in (("gte", self.start_date), ("lte", self.end_date)) if value}
        return [*super().conditions(), *([{"created_at": bounds}] if bounds else [])]


class Update(Options):
    text: FactText | None = None
    metadata: Metadata | None = None
    expiration_date: When | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.text is None and self.metadata is None and "expiration_date" not in self.model_fields_set:
            raise ValueError("give `text`, `metadata` or `expiration_date`")
        return self


class Delete(Options):
    delete_linked: bool = False


class DeleteAll(Narrowed):
    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.user is None and not translate(self.selection, ZoneInfo("UTC")):
            raise ValueError(f"give one of {', '.join(_IDS)}, or filters. Nothing was deleted")
        return self
