"""`trodden users` and `trodden keys`."""

from typing import Annotated, Any
from urllib.parse import quote

import typer

from trodden.commands.display import show_json, show_table
from trodden.commands.remote import AsJson, AsUser, CommandError, find_remote, given

users = typer.Typer(help="List, make and remove users. Needs the admin key.")
keys = typer.Typer(help="List, make and revoke keys, and replace a lost admin key.")
commands = typer.Typer()
commands.add_typer(users, name="users")
commands.add_typer(keys, name="keys")


@users.callback(invoke_without_command=True)
def _users(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_users(as_json)
    context.default_map = {name: {"as_json": as_json} for name in ("list", "create", "delete")}


@users.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users."""
    found = sorted(find_remote().items("/v1/users"), key=lambda user: user["id"])
    if as_json:
        show_json(found)
    else:
        rows = [(user["id"], user["name"], user["timezone"], user["created_at"][:10]) for user in found]
        show_table(("id", "name", "time zone", "created"), rows, "There are no users yet.")


@users.command("create")
def create_user(
    handle: Annotated[str, typer.Argument(metavar="ID")],
    name: Annotated[str | None, typer.Option(help="What they are called.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Such as Europe/London.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a user, and a key of theirs with all three scopes."""
    _show_issued(find_remote().post("/v1/users", given(id=handle, name=name, timezone=timezone)), as_json)


@users.command("delete")
def delete_user(
    handle: Annotated[str, typer.Argument(metavar="ID")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove a user, with all their memories and keys."""
    if not yes:
        typer.confirm(f"Erase {handle} and all their memories for good?", abort=True, err=True)
    find_remote().call("DELETE", f"/v1/users/{_segment(handle)}")
    _show_done("deleted", handle, as_json)


@keys.callback(invoke_without_command=True)
def _keys(context: typer.Context, user: AsUser = None, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_keys(user, as_json)
    # Options given before the subcommand count too: a key made for the wrong user would be a nasty surprise.
    chosen = {"user": user, "as_json": as_json}
    context.default_map = dict.fromkeys(("list", "create", "revoke", "reset-admin"), chosen)


@keys.command("list")
def list_keys(user: AsUser = None, as_json: AsJson = False) -> None:
    """List a user's keys."""
    found = find_remote(user).items("/v1/keys")
    if as_json:
        show_json(found)
    else:
        rows = [
            (key["id"], key["label"], ",".join(key["scopes"]) + " (any user)" * key["any_user"], key["expires_at"])
            for key in found
        ]
        show_table(("id", "label", "scopes", "expires"), rows, "This user has no keys.")


@keys.command("create")
def create_key(
    label: Annotated[str, typer.Argument(help="What the key is for.")],
    scopes: Annotated[str, typer.Option(help="Any of read, write and govern.")] = "read,write",
    expires: Annotated[str | None, typer.Option(help="When it stops working, such as 2030-01-01.")] = None,
    any_user: Annotated[bool, typer.Option("--any-user", help="For a back end that serves many users.")] = False,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Make a key. By default it is one for an agent."""
    body = given(label=label, scopes=scopes.replace(",", " ").split(), expires_at=expires, any_user=any_user)
    _show_issued(find_remote(user).post("/v1/keys", body), as_json)


@keys.command("revoke")
def revoke_key(
    key_id: Annotated[str, typer.Argument(metavar="ID")], user: AsUser = None, as_json: AsJson = False
) -> None:
    """Stop a key from working."""
    if key_id.startswith("trd_"):
        raise CommandError("That is the key itself. Give its id, which `trodden keys list` shows.")
    find_remote(user).call("DELETE", f"/v1/keys/{_segment(key_id)}")
    _show_done("revoked", key_id, as_json)


@keys.command("reset-admin")
def reset_admin_key(as_json: AsJson = False) -> None:
    """Replace a lost admin key. It opens the database itself, so run it with the server's settings."""
    import asyncio

    from trodden.embedded.servers import open_database
    from trodden.service.admin import replace_admin_key
    from trodden.settings import load_settings
    from trodden.store.migrate import migrate

    settings = load_settings()
    if settings.admin_key is not None:
        raise CommandError("The admin key is TRODDEN_ADMIN_KEY. To replace it, change that and restart Trodden.")
    with open_database(settings, lambda line: typer.echo(line, err=True)) as database_url:
        asyncio.run(migrate(database_url))
        _show_issued({"id": "admin", "key": asyncio.run(replace_admin_key(database_url))}, as_json)


def _segment(name: str) -> str:
    return quote(name, safe="", errors="replace").replace(".", "%2E")


def _show_issued(issued: Any, as_json: bool) -> None:
    if as_json:
        show_json(issued)
    else:
        print(f"id:  {issued['id']}\nkey: {issued['key']}\nThe key is shown only this once, so keep it.")


def _show_done(what: str, name: str, as_json: bool) -> None:
    if as_json:
        show_json({what: name})
    else:
        print(f"{what.capitalize()} {name}.")
