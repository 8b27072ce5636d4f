"""What the schemas share."""

from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from fastapi import Depends, Path, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from trodden.domain.ids import LATEST
from trodden.domain.limits import MAX_IDS, MAX_LABEL, MAX_PAGE, MAX_REASON
from trodden.domain.page import Paging
from trodden.domain.times import parse_time
from trodden.govern.secrets import redact

T = TypeVar("T")


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def exactly_one(self, *names: str) -> None:
        if sum(getattr(self, name) is not None for name in names) != 1:
            raise ValueError(f"give exactly one of {', '.join(f'`{name}`' for name in names)}")


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)


class PageOf(Reply, Generic[T]):
    items: list[T]
    next_cursor: str | None


def example(body: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


NotBlank = AfterValidator(_not_blank)
Label = Annotated[str, Field(min_length=1, max_length=MAX_LABEL)]
Ids = Annotated[list[Label], Field(min_length=1, max_length=MAX_IDS)]
Reason = Annotated[str, Field(max_length=MAX_REASON), AfterValidator(redact)]
When = Annotated[
    str,
    Field(description="RFC 3339. With no offset, or as a bare date, it is in the user's time zone.", max_length=64),
]
RawFilter = Annotated[
    dict[str, Any],
    Field(description='`{"field": value}` or `{"field": {"gte": value}}`, joined by `and`, `or` and `not`.'),
]
PathId = Annotated[
    str, Path(description="An id, or `latest` for the newest.", openapi_examples={LATEST: {"value": LATEST}})
]


def time_in(zone: ZoneInfo, value: str | None, name: str) -> datetime | None:
    return None if value is None else parse_time(value, zone, name)


async def _paging(
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    cursor: Annotated[str | None, Query(max_length=MAX_LABEL, description="`next_cursor` of the page before.")] = None,
) -> Paging:
    return Paging(limit, cursor or None)


Paged = Annotated[Paging, Depends(_paging)]
