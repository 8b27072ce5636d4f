"""Work and jobs that keep failing, for the operator to see and to have tried again."""

from collections.abc import Sequence
from contextlib import suppress

from trodden.domain.ids import user_id_of
from trodden.service.unit import UserGone, writing
from trodden.store.database import Database
from trodden.store.upkeep import Failure, Upkeep
from trodden.store.work import Work


async def list_failures(database: Database, handle: str | None) -> list[Failure]:
    async with database.snapshot() as connection:
        failures = await Upkeep(connection).failures(user_id_of(handle) if handle else None)
    return sorted(failures, key=lambda failure: (failure.user, failure.kind))


async def retry(database: Database, failures: Sequence[Failure]) -> None:
    """They go on showing as failed until a try succeeds."""
    for failure in failures:
        with suppress(UserGone):
            async with writing(database, user_id_of(failure.user)) as unit:
                await Work(unit.tenant).retry_now()
                unit.wake.add(failure.kind)
