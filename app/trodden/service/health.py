"""Whether this process can serve."""

from trodden.service.core import Service
from trodden.store.installation import ping


async def redis_answers(service: Service) -> bool:
    """Raises `Unavailable` when Postgres does not answer. Without Redis the service is slower, and still right."""
    async with service.database.statements() as connection:
        await ping(connection)
    return await service.cache.ping()
