"""The five verbs, for a person at a terminal."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from trodden.commands.display import printable, show_json, show_table
from trodden.commands.remote import AsJson, AsUser, CommandError, find_remote, given

commands = typer.Typer()

Ids = Annotated[list[str] | None, typer.Argument(help="Ids of memories, or `latest`.", show_default=False)]
Filter = Annotated[str | None, typer.Option("--filter", help="""JSON, such as '{"scope": "work"}'.""")]
Reason = Annotated[str | None, typer.Option(help="Kept in the memory's history.")]
Scope = Annotated[str | None, typer.Option(help="A label such as `work`.")]


@commands.command()
def remember(
    text: Annotated[str | None, typer.Argument(help="What was said; `-` reads standard input.")] = None,
    file: Annotated[Path | None, typer.Option(help="Store this text file as a document instead.")] = None,
    fact: Annotated[bool, typer.Option("--fact", help="Store it as worded, with no extraction.")] = False,
    scope: Scope = None,
    conversation: Annotated[str | None, typer.Option(help="The conversation that it belongs to.")] = None,
    at: Annotated[str | None, typer.Option(help="When it was said, such as 2026-03-01.")] = None,
    wait: Annotated[bool, typer.Option(help="Wait for its claims.")] = True,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Store a turn, a fact or a document."""
    if (text is None) == (file is None):
        raise CommandError("Give either the text, in quotes, or --file.")
    words = text if text is not None and text != "-" else _read(file)
    body = given(scope=scope, conversation=conversation, occurred_at=at, source="document" if file else None)
    content = {"fact": {"text": words}} if fact else {"text": words}
    write = find_remote(user).post("/v1/remember", {**content, **body, "wait": wait})
    if as_json:
        show_json(write)
    else:
        turns = [(turn["id"], "document" if file else "turn", "", "") for turn in write["episodes"]]
        claims = [(one["id"], one["kind"], one["status"], one["text"]) for one in write["memories"]]
        show_table(("id", "kind", "status", "text"), turns + claims, "Nothing was stored.")
        _show_withheld(write)
        if write["status"] == "pending":
            print("Stored. Its claims are still being made.")
    if write["status"] == "failed":
        raise CommandError(f"It is stored, but its work failed and will be tried again: {write['error']}")


@commands.command()
def resolve(
    query: Annotated[str, typer.Argument(help="A question, in quotes.")],
    limit: Annotated[int, typer.Option(help="How many results.")] = 10,
    scope: Scope = None,
    where: Filter = None,
    history: Annotated[bool, typer.Option("--history", help="Also what is no longer true.")] = False,
    as_of: Annotated[str | None, typer.Option(help="What was true at that time.")] = None,
    deep: Annotated[bool, typer.Option("--deep", help="Rank with the cross-encoder too.")] = False,
    context: Annotated[bool, typer.Option("--context", help="Print only the text for a prompt.")] = False,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Ask what is remembered, and why it matches."""
    options = given(scope=scope, filter=_parsed(where), as_of=as_of, effort="deep" if deep else None)
    recall = find_remote(user).post("/v1/resolve", {"query": query, "limit": limit, "history": history, **options})
    if as_json:
        show_json(recall)
    elif context:
        print(printable(recall["context"]))
    else:
        rows = [
            (hit["id"], f"{hit['relevance']:.2f}", f"{_summary(hit)}\n{hit['reason']}") for hit in recall["results"]
        ]
        show_table(("id", "match", "memory"), rows, "Nothing relevant is remembered.")
        _show_withheld(recall)
        if recall["pending"]:
            print(f"Not searchable yet: {recall['pending']}.")


@commands.command()
def correct(
    memory_id: Annotated[str, typer.Argument(metavar="ID", help="The memory that is wrong, or `latest`.")],
    text: Annotated[str, typer.Argument(help="What is right.")],
    reason: Reason = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Replace a memory that never was true."""
    done = find_remote(user).post("/v1/correct", given(id=memory_id, text=text, reason=reason))
    new = [(done["memory"]["id"], "added")] if done["memory"] else []
    _show_changes(done, [*new, (done["replaced"], "corrected")], as_json)


@commands.command()
def revoke(
    ids: Ids = None, where: Filter = None, reason: Reason = None, user: AsUser = None, as_json: AsJson = False
) -> None:
    """Hide memories from every agent. `unrevoke` undoes it."""
    done = find_remote(user).post("/v1/revoke", _selection(ids, where) | given(reason=reason))
    _show_changes(done, [(one, "revoked") for one in done["revoked"]], as_json)


@commands.command()
def unrevoke(
    ids: Annotated[list[str], typer.Argument(help="Ids of revoked memories, or `latest`.")],
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Undo a revocation."""
    done = find_remote(user).post("/v1/restore", {"ids": ids})
    _show_changes(done, [(one, "restored") for one in done["restored"]], as_json)


@commands.command()
def delete(
    ids: Ids = None,
    where: Filter = None,
    everything: Annotated[bool, typer.Option("--everything", help="All of the user's memories.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Erase memories for good, with all that was derived from them."""
    if everything and (ids or where):
        raise CommandError("Give only one of ids, --filter and --everything.")
    remote, selection = find_remote(user), {"everything": True} if everything else _selection(ids, where)
    if not (ids or dry_run or yes):
        rehearsal = remote.post("/v1/delete", {**selection, "dry_run": True})
        typer.confirm(f"Erase for good ({_counts(rehearsal['deleted'])})?", abort=True, err=True)
    receipt = remote.post("/v1/delete", {**selection, "dry_run": dry_run})
    if as_json:
        show_json(receipt)
        return
    print(f"{'Would delete' if dry_run else 'Deleted'}: {_counts(receipt['deleted'])}.")
    for label, field in (("Words erased from", "cut"), ("Also mentioned in", "repeated_in")):
        if receipt[field]:
            print(f"{label}: {' '.join(receipt[field])}")
    print("Not reached:", *receipt["not_reached"], sep="\n  ")


def _read(file: Path | None) -> str:
    try:
        raw = file.read_bytes() if file else sys.stdin.buffer.read()
        return raw.decode(json.detect_encoding(raw))
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise CommandError(f"{file or 'The input'} is not UTF-8 text (see byte {error.start}). Convert it.") from None


def _parsed(where: str | None) -> Any:
    try:
        return None if where is None else json.loads(where)
    except ValueError:
        raise CommandError("""--filter is not JSON. Write it like '{"scope": "work"}', with the quotes.""") from None


def _selection(ids: list[str] | None, where: str | None) -> dict[str, Any]:
    if bool(ids) == (where is not None):
        raise CommandError("Give either ids or --filter.")
    return {"ids": ids} if ids else {"filter": _parsed(where)}


def _summary(hit: Any) -> str:
    marks = [hit["kind"], hit["occurred_at"][:10], *sorted({hit["status"], hit["origin"]} - {"active", "stated"})]
    text = " ".join(hit["text"].split())
    return f"{text if len(text) <= 400 else text[:400] + '…'} ({', '.join(marks)})"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in counts.items()) or "nothing"


def _show_withheld(reply: Any) -> None:
    if reply["withheld"]:
        print(f"Withheld from agents without consent: {_counts(reply['withheld'])}. See PUT /v1/consents/<category>.")


def _show_changes(reply: Any, named: list[tuple[str, str]], as_json: bool) -> None:
    if as_json:
        show_json(reply)
    else:
        show_table(("id", "change"), named + [(one["id"], one["action"]) for one in reply["affected"]], "No change.")
