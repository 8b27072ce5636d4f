from typing import Literal

from fastapi import APIRouter, Request

from trodden import __version__
from trodden.api.access import service_of
from trodden.api.problems import documented
from trodden.api.schemas.base import Reply
from trodden.domain.errors import Unavailable
from trodden.service.health import redis_answers

router = APIRouter(tags=["Operations"])


class Health(Reply):
    status: Literal["ok"] = "ok"
    version: str = __version__


class Readiness(Health):
    redis: bool


@router.get("/healthz")
async def get_health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/readyz", responses=documented(Unavailable))
async def get_readiness(request: Request) -> Readiness:
    """Migrations and models are ready, and Postgres answers. Redis is reported, and not required."""
    return Readiness(redis=await redis_answers(service_of(request)))
