import time

from fastapi import Response

from trodden.api.access import Call, DirectRoute, Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas.resolve import Answer, ResolveRequest, encode
from trodden.domain.errors import DeadlineMissed, NotFound, OverBudget, SourceFailed
from trodden.domain.times import utcnow
from trodden.service import resolve as resolving
from trodden.service.pointers.asking import resolve_pointer
from trodden.telemetry import COST_CENTS, RESOLVE_SECONDS

router = keyed_router("Resolve", route_class=DirectRoute)


@router.post(
    "/resolve",
    response_model=Answer,
    responses=documented(OverBudget, NotFound, SourceFailed, DeadlineMissed),
    openapi_extra=needs("read"),
)
async def resolve(body: ResolveRequest, call: Keyed) -> Response:
    """Find what matters to a question, say why, and give it as text for a prompt. Or give one pointer's value."""
    return Response(encode(await answer_to(body, call)), media_type="application/json")


async def answer_to(body: ResolveRequest, call: Call) -> resolving.Answer:
    began = time.perf_counter()
    if body.pointer is not None:
        answer = await resolve_pointer(call.service, call.caller, body.pointer, body.options())
    else:
        question = body.question(call.caller.user.zone, utcnow())
        answer = await resolving.resolve(call.service, call.caller, question, body.options())
    RESOLVE_SECONDS.labels(answer.tier).observe(time.perf_counter() - began)
    if cost := answer.pointers.cost_cents:
        COST_CENTS.inc(cost)
    return answer
