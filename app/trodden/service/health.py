"""Whether this process can serve, and how the queue stands."""

from dataclasses import dataclass

from trodden.service.core import Service
from trodden.store.database import Database
from trodden.store.installation import ping
from trodden.store.upkeep import JobsOfKind, Upkeep, WorkOfStage


@dataclass(frozen=True, slots=True)
class QueueStanding:
    jobs: list[JobsOfKind]
    work: list[WorkOfStage]


async def redis_answers(service: Service) -> bool:
    """Raises `Unavailable` when Postgres does not answer. Without Redis the service is slower, and still right."""
    async with service.database.statements() as connection:
        await ping(connection)
    return await service.cache.ping()


async def queue_standing(database: Database) -> QueueStanding:
    async with database.snapshot() as connection:
        return QueueStanding(await Upkeep(connection).jobs(), await Upkeep(connection).work())
