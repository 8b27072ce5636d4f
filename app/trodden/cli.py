"""The `trodden` command. A group of commands is a module of `commands/` that imports what is heavy only when run."""

import os
import sys
from typing import Annotated

import typer

from trodden import __version__
from trodden.commands import access, mcp, memories, operations, trace, transfer, upkeep
from trodden.domain.errors import StartupError, Unavailable

app = typer.Typer(
    help="Trodden: a memory service for AI agents. Settings are read from TRODDEN_* variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(operations.commands)
app.add_typer(upkeep.commands)
app.add_typer(memories.commands)
app.add_typer(transfer.commands)
app.add_typer(access.commands)
app.add_typer(mcp.commands)
app.add_typer(trace.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"trodden {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    # Read when NumPy is first imported. Our products are small, and idle BLAS threads spin on cores that requests need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="trodden")
    except (StartupError, Unavailable) as error:
        sys.exit(f"trodden: {' '.join(str(error).splitlines())}")
