from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from trodden.api.access import Keyed, keyed_router, needs
from trodden.service.health import queue_standing
from trodden.telemetry import measured

router = keyed_router("Operations", prefix="")


@router.get("/metrics", response_class=PlainTextResponse, openapi_extra=needs("admin"))
async def get_metrics(call: Keyed) -> PlainTextResponse:
    """In Prometheus's format: this process's latencies and costs, and the whole deployment's queue."""
    now = CollectorRegistry()
    jobs = Gauge("trodden_jobs_due", "Jobs that are due or running.", ["kind"], registry=now)
    age = Gauge("trodden_job_age_seconds", "How long the oldest due job has waited.", ["kind"], registry=now)
    failing = Gauge("trodden_jobs_failing", "Jobs whose last run failed.", ["kind"], registry=now)
    work = Gauge("trodden_work", "Memories that have yet to pass a stage.", ["stage", "state"], registry=now)
    standing = await queue_standing(call.service.database)
    for kind in standing.jobs:
        jobs.labels(kind.kind).set(kind.due)
        age.labels(kind.kind).set(kind.age_s)
        failing.labels(kind.kind).set(kind.failing)
    for stage in standing.work:
        work.labels(stage.stage, "pending").set(stage.pending)
        work.labels(stage.stage, "failed").set(stage.failed)
    return PlainTextResponse(measured() + generate_latest(now), media_type=CONTENT_TYPE_LATEST)
