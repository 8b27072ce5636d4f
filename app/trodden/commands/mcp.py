"""`trodden mcp`: the tools of `/mcp` over standard input and output, for desktop clients."""

from typing import Annotated

import typer

from trodden.commands.remote import AsUser

commands = typer.Typer()


@commands.command()
def mcp(
    user: AsUser = None,
    scopes: Annotated[
        str, typer.Option(help="The most that the model may do, whatever the key allows. `govern` adds deleting.")
    ] = "read,write",
) -> None:
    """Serve MCP over stdio, for a client such as Claude Desktop to start. It calls the Trodden that is running."""
    import asyncio

    from trodden.domain.user import SCOPES

    named = scopes.replace(",", " ").split()
    if not named or not set(named) <= set(SCOPES):
        raise typer.BadParameter(f"Give one or more of {','.join(SCOPES)}.", param_hint="--scopes")

    from trodden.commands.mcp_bridge import Bridge

    asyncio.run(Bridge(user, tuple(scope for scope in SCOPES if scope in named)).serve())
