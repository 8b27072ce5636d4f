from datetime import datetime
from typing import Annotated, Self

from pydantic import ConfigDict, Field

from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas.base import Body, Label, Paged, PageOf, PathId, Reply, example
from trodden.api.schemas.memory import Memory
from trodden.domain.errors import NotFound
from trodden.domain.limits import MAX_RESULTS
from trodden.service import feedback, links

router = keyed_router("Links and learning")
_MISSING = documented(NotFound)
Reward = Annotated[float, Field(ge=-1, le=1)]


class UnlinkRequest(Body):
    model_config = example({"from": "latest", "to": "latest", "relation": "reminds_of"})

    from_: Label = Field(alias="from")
    to: Label
    relation: str = Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=64, description="Any snake_case label.")


class LinkRequest(UnlinkRequest):
    confidence: float = Field(1.0, ge=0, le=1)


class PathValue(Reply):
    kind: str = Field(description="A kind of question, named by the id of the recall that first had feedback for it.")
    towards: str = Field(description="The end that the step led to.")
    value: float = Field(description="From -1 to 1, faded to the present.")
    uses: int
    updated_at: datetime


class Link(Reply):
    model_config = ConfigDict(validate_by_name=True)

    from_: str = Field(alias="from")
    to: str
    relation: str
    confidence: float = Field(description="Whether it is true. Only evidence moves it.")
    evidence: str
    path_value: list[PathValue] = Field(description="Whether it is worth walking. Only outcomes move it.")
    other: Memory | None = Field(description="In a memory's list, the memory at the other end.")

    @classmethod
    def of(cls, drawn: links.Drawn) -> Self:
        link = drawn.link
        own = {"relation": link.relation, "confidence": link.confidence, "evidence": link.evidence}
        return cls.model_validate(
            {"from": link.from_id, "to": link.to_id, **own, "path_value": drawn.path_value, "other": drawn.other}
        )


class Baseline(Body):
    recall_id: Label = Field(description="The same question, asked `without` a branch.")
    reward: Reward


class FeedbackRequest(Body):
    model_config = example({"recall_id": "latest", "reward": 1})

    recall_id: Label
    reward: Reward
    used: list[Label] | None = Field(
        None,
        max_length=MAX_RESULTS,
        description="The results that mattered. Without it, only the links walked are credited, or a lone result.",
    )
    baseline: Baseline | None = Field(None, description="With it, only the difference is credited, to that branch.")
    judge: feedback.Judge = Field("user", description="`model` counts only with a `baseline`.")


class Credit(Reply):
    counted: bool
    reward: float = Field(description="What was credited.")
    memories: list[str]
    links: list[list[str]] = Field(description="Each step as [from, to].")
    detail: str | None = Field(description="Why it did not count, or taught little.")


@router.post("/links", status_code=201, responses=_MISSING, openapi_extra=needs("write", idempotent=True))
async def link(body: LinkRequest, call: Keyed) -> Link:
    """Join two memories. Walks go both ways, at once. Sending it again sets its confidence."""
    return Link.of(
        await links.draw_link(call.service, call.caller, body.from_, body.to, body.relation, body.confidence)
    )


@router.get("/memories/{id}/links", responses=_MISSING, openapi_extra=needs("read"))
async def list_links(id: PathId, call: Keyed, paging: Paged) -> PageOf[Link]:
    page = await links.list_links(call.service, call.caller, id, paging)
    return PageOf[Link](items=[Link.of(drawn) for drawn in page.items], next_cursor=page.next_cursor)


@router.post("/unlink", status_code=204, responses=_MISSING, openapi_extra=needs("write", idempotent=True))
async def unlink(body: UnlinkRequest, call: Keyed) -> None:
    await links.remove_link(call.service, call.caller, body.from_, body.to, body.relation)


@router.post("/feedback", responses=_MISSING, openapi_extra=needs("write", idempotent=True))
async def give_feedback(body: FeedbackRequest, call: Keyed) -> Credit:
    """Say how a recall turned out. One reward counts for each recall and judge."""
    given = feedback.Feedback(
        recall_id=body.recall_id,
        reward=body.reward,
        used=body.used,
        baseline=(body.baseline.recall_id, body.baseline.reward) if body.baseline else None,
        judge=body.judge,
    )
    return Credit.model_validate(await feedback.give_feedback(call.service, call.caller, given))
