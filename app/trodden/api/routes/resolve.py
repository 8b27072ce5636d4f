from trodden.api.access import Keyed, keyed_router, needs
from trodden.api.problems import documented
from trodden.api.schemas.resolve import Answer, ResolveRequest
from trodden.domain.errors import DeadlineMissed
from trodden.domain.times import utcnow
from trodden.service import resolve as resolving

router = keyed_router("Resolve")


@router.post("/resolve", responses=documented(DeadlineMissed), openapi_extra=needs("read"))
async def resolve(body: ResolveRequest, call: Keyed) -> Answer:
    """Find what matters to a question, say why, and give it as text for a prompt."""
    question = body.question(call.caller.user.zone, utcnow())
    return Answer.of(await resolving.resolve(call.service, call.caller, question, body.options()))
