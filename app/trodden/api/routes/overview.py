from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.body import parse_json
from trodden.api.schemas.base import Paged, PageOf, Reply
from trodden.api.schemas.memory import Memory
from trodden.domain.filters import And, OneOf, parse_filter
from trodden.domain.limits import MAX_REASON
from trodden.domain.memory import Status
from trodden.service import overview

router = keyed_router("Memories")


class Subject(Reply):
    subject: str | None = Field(description="Null gathers the claims that have none.")
    count: int
    memories: list[Memory] = Field(description=f"The newest, up to {overview.NEWEST}.")


class Disagreement(Reply):
    memories: list[Memory] = Field(description="The older claim, then the newer.")


@router.get("/subjects", openapi_extra=needs("read"))
async def list_subjects(
    call: Keyed,
    paging: Paged,
    status: Literal[Status, "all"] = "active",
    q: Annotated[str, Query(max_length=MAX_REASON, description="Words that the text must all hold.")] = "",
    filter: Annotated[str | None, Query(description="A filter as `resolve` takes it, written as JSON.")] = None,
) -> PageOf[Subject]:
    """Claims grouped by what they are about: the user first, then the subjects with the most."""
    parts = [parse_filter(await parse_json(filter.encode()), call.caller.user.zone)] if filter else []
    if status != "all":
        parts.append(OneOf("status", (status,)))
    page = await overview.list_subjects(call.service, call.caller, And(tuple(parts)), q, paging)
    return PageOf[Subject].model_validate(page)


@router.get("/conflicts", openapi_extra=needs("govern"))
async def list_conflicts(call: Keyed, paging: Paged) -> PageOf[Disagreement]:
    """Pairs of active claims that disagree, where no rule can tell which holds. Revoke or correct one of each."""
    return PageOf[Disagreement].model_validate(await overview.list_conflicts(call.service, call.caller, paging))
