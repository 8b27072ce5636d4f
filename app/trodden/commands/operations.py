"""The commands that run a deployment: `serve`, `work` and `migrate`."""

from pathlib import Path
from typing import Annotated

import typer

from trodden.commands.terminal import interrupt_on_signal, say

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for every network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 for any free one.")] = 8000,
    worker: Annotated[bool, typer.Option(help="Also run a worker. Without it, run `trodden work`.")] = True,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="How many API processes answer on the port; up to one a core.")
    ] = 1,
) -> None:
    """Run the API and a worker, with an embedded Postgres and Valkey unless their URLs are set."""
    interrupt_on_signal()
    from trodden.commands.serving import run_serve

    run_serve(host, port, processes=workers, with_worker=worker)


@commands.command(hidden=True)
def answer(listener: int, shared: Path) -> None:
    """One of the API processes of `serve --workers`."""
    interrupt_on_signal()
    from trodden.commands.api_process import run_supervised

    run_supervised(listener, shared)


@commands.command()
def work(supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run a worker alone. Any number may run at once."""
    interrupt_on_signal()
    from trodden.commands.worker_process import run_alone, run_supervised

    if supervised:
        run_supervised()
    else:
        run_alone()


@commands.command()
def migrate() -> None:
    """Bring the database's tables up to date, and exit. `serve` and `work` also do this when they start."""
    interrupt_on_signal()
    import asyncio

    from trodden.embedded.servers import open_database
    from trodden.settings import load_settings
    from trodden.store import migrate as migrations

    with open_database(load_settings(), say) as database_url:
        asyncio.run(migrations.migrate(database_url))
    say("The database is up to date.")
