"""`trodden doctor`, `failures`, `reembed`, `backup` and `restore`. They open the servers themselves."""

import asyncio
import shutil
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trodden.commands.terminal import interrupt_on_signal, say
from trodden.domain.errors import StartupError

if TYPE_CHECKING:
    from trodden.embedded.servers import Servers
    from trodden.settings import Settings

commands = typer.Typer()
_LOW_DISK = 1_000_000_000


@contextmanager
def _opened(*, exclusive: bool = False, embedded_only: bool = False) -> Iterator[tuple["Settings", "Servers"]]:
    from trodden.embedded.servers import open_servers
    from trodden.logs import configure_logs
    from trodden.settings import load_settings

    interrupt_on_signal()
    configure_logs()
    settings = load_settings()
    if embedded_only and settings.database_url:
        raise StartupError("This is for the embedded database. Use pg_dump and pg_restore on a server of your own.")
    try:
        with open_servers(settings, exclusive=exclusive, progress=say) as servers:
            yield settings, servers
    except OSError as error:
        raise StartupError(f"{error.strerror}: {error.filename}. Check the path, and that the disk has room.") from None


@commands.command()
def doctor() -> None:
    """Check the servers, the tables, the vectors, the queue and the disk. Exits with 1 if something needs mending."""
    from trodden.embedded.folders import cache_dir, data_dir
    from trodden.providers.embedders import name_of_vectors
    from trodden.service.diagnosis import Finding, diagnose
    from trodden.store.cache import Cache
    from trodden.store.database import Database

    async def examine() -> list[Finding]:
        async with AsyncExitStack() as stack:
            database, cache = Database(servers.database_url, settings.direct_url), Cache(servers.redis_url)
            stack.push_async_callback(database.close)
            stack.push_async_callback(cache.close)
            return [finding async for finding in diagnose(database, cache, vectors)]

    with _opened() as (settings, servers):
        vectors = name_of_vectors(settings, cache_dir())
        findings, folder = asyncio.run(examine()), data_dir(settings)
    free = shutil.disk_usage(folder).free
    findings.append(Finding("Disk", free > _LOW_DISK, f"{free / 1e9:.1f} GB free for {folder}"))
    for finding in findings:
        say(f"{'ok' if finding.sound else 'MEND':<6}{finding.subject:<10}{finding.detail}")
    raise typer.Exit(0 if all(finding.sound for finding in findings) else 1)


@commands.command()
def failures(
    user: Annotated[str | None, typer.Option(help="Only this user's.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Have the workers try them again now.")] = False,
) -> None:
    """List the work and jobs that keep failing. They block nothing, and are tried again by themselves in time."""
    from trodden.commands.display import show_table
    from trodden.service import failures as set_aside
    from trodden.store.database import Database
    from trodden.store.migrate import migrate

    async def run() -> None:
        await migrate(servers.database_url)
        async with AsyncExitStack() as stack:
            database = Database(servers.database_url)
            stack.push_async_callback(database.close)
            found = await set_aside.list_failures(database, user)
            rows = [
                (
                    one.user,
                    one.kind,
                    one.count,
                    one.attempts,
                    _moment(one.next_try),
                    one.error or "See the worker's log.",
                )
                for one in found
            ]
            show_table(("user", "kind", "count", "tries", "next try", "cause"), rows, "Nothing is failing.")
            if retry and found:
                await set_aside.retry(database, found)
                say("They are due now, and stay on this list until a try succeeds.")

    with _opened() as (_, servers):
        asyncio.run(run())


def _moment(at: datetime | None) -> str:
    return at.isoformat(timespec="seconds") if at else "now"


@commands.command()
def reembed() -> None:
    """Embed every memory again with TRODDEN_EMBEDDING_MODEL. Stop Trodden first. If interrupted, run it again."""
    from rich.progress import Progress

    from trodden.embedded.folders import cache_dir
    from trodden.providers.embedders import open_embedder
    from trodden.service.reembedding import begin_reembedding, finish_reembedding
    from trodden.store.database import Database
    from trodden.store.migrate import migrate
    from trodden.wiring import open_service

    async def run() -> None:
        await migrate(servers.database_url)
        database = Database(settings.direct_url or servers.database_url)  # a pooler would hide who else is connected
        try:
            await begin_reembedding(database, embedder.name)
        finally:
            await database.close()
        async with open_service(settings, servers.database_url, servers.redis_url, role="api", progress=say) as service:
            with Progress() as progress:
                task = progress.add_task("Embedding", total=None)

                def show(left: int) -> None:
                    total = progress.tasks[0].total or left
                    progress.update(task, total=total, completed=total - left)

                await finish_reembedding(service, show)

    with _opened(exclusive=True) as (settings, servers):
        embedder = open_embedder(settings, cache_dir(), say)  # first, so that a misspelt name discards nothing
        embedder.close()
        asyncio.run(run())
    say(f"Every memory is embedded with {embedder.name}.")


@commands.command()
def backup(file: Annotated[Path, typer.Argument(help="Where to write it.", dir_okay=False)]) -> None:
    """Write the embedded database, stored values and key for secrets to one file. Trodden may be running."""
    from trodden.embedded.backups import write_backup
    from trodden.embedded.folders import data_dir

    with _opened(embedded_only=True) as (settings, servers):
        write_backup(servers.database_url, data_dir(settings), file, say)
    say(f"Wrote {file}. It holds every user's memories, so keep it safe.")


@commands.command()
def restore(file: Annotated[Path, typer.Argument(help="From `trodden backup`.", exists=True, dir_okay=False)]) -> None:
    """Load a backup into a new data folder. It never overwrites one that is in use."""
    from trodden.embedded.backups import read_backup
    from trodden.embedded.folders import data_dir
    from trodden.store.migrate import is_empty

    with _opened(exclusive=True, embedded_only=True) as (settings, servers):
        if not asyncio.run(is_empty(servers.database_url)):
            raise StartupError(f"{data_dir(settings)} holds a database already. Set TRODDEN_DATA_DIR to a new folder.")
        read_backup(servers.database_url, data_dir(settings), file, say)
    say(f"Restored into {data_dir(settings)}. Start it with `trodden serve`.")
