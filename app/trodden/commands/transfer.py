"""`trodden export` and `trodden import`."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from trodden.commands.display import show_json, show_table
from trodden.commands.remote import AsJson, AsUser, CommandError, Remote, find_remote, given

commands = typer.Typer()

_CHUNK_BYTES = 2**20
_STANDARD_STREAM = Path("-")
_RESUME = "Run the same command again to go on from where it stopped."


@commands.command("export")
def export_memories(
    file: Annotated[Path, typer.Argument(help="Where to write it; `-` is standard output.")] = _STANDARD_STREAM,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Write everything about a user as JSON Lines."""
    with find_remote(user).stream("GET", "/v1/export") as reply:
        if file == _STANDARD_STREAM:
            sys.stdout.buffer.writelines(reply.iter_bytes())
            return
        try:
            size = _save(reply.iter_bytes(), file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
    if as_json:
        show_json({"file": str(file), "bytes": size})
    else:
        print(f"Wrote {size:,} bytes to {file}.")


def _save(chunks: Iterator[bytes], file: Path) -> int:
    """Only its owner can read it, and a broken download leaves an earlier export as it was."""
    if file.exists() and not file.is_file():
        with file.open("wb") as device:
            return sum(map(device.write, chunks))
    with tempfile.TemporaryDirectory(dir=file.resolve().parent) as folder:
        draft = Path(folder, file.name)
        draft.touch(0o600)
        with draft.open("wb") as output:
            size = sum(map(output.write, chunks))
        draft.replace(file.resolve())
    return size


@commands.command("import")
def import_memories(
    file: Annotated[Path, typer.Argument(help="A zip, JSON or JSON Lines file; `-` is standard input.")],
    encoding: Annotated[str | None, typer.Option(help="For a file that is not Unicode, such as windows-1251.")] = None,
    mem0_user: Annotated[str | None, typer.Option(help="Whose memories to take from a Mem0 dump.")] = None,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Import an export of ChatGPT, Claude, Mem0 or Trodden. Running it again adds only what is missing."""
    remote = find_remote(user)
    with ExitStack() as stack:
        try:
            source = sys.stdin.buffer if file == _STANDARD_STREAM else stack.enter_context(file.open("rb"))
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}. Give the export's zip or JSON file.") from None
        report = _send(remote, source, given(encoding=encoding, mem0_user=mem0_user))
    if as_json:
        show_json(report)
    else:
        _show(report)
    if report["status"] != "done":
        raise CommandError(f"{report['error'] or 'The import was broken off.'} {_RESUME}")
    if report["rejected"]:
        raise CommandError(f"Could not import {report['rejected']:,} of the records. The rest is stored.")


def _send(remote: Remote, source: IO[bytes], query: dict[str, Any]) -> Any:
    """The last report."""
    from rich.console import Console
    from rich.progress import Progress

    console, report = Console(stderr=True), None
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        sending = bars.add_task("Sending", total=os.fstat(source.fileno()).st_size or None)
        importing = bars.add_task("Importing", total=1)

        def chunks() -> Iterator[bytes]:
            while chunk := source.read(_CHUNK_BYTES):
                yield chunk
                bars.advance(sending, len(chunk))

        # Trodden's own export is one transaction, so there is no telling how long its first report takes.
        options = {"params": query, "headers": {"Accept": "application/x-ndjson"}, "timeout": (10, None, 300, 10)}
        try:
            with remote.stream("POST", "/v1/import", content=chunks(), **options) as reply:
                for line in reply.iter_lines():
                    report = json.loads(line)
                    bars.update(importing, completed=report["progress"], description=f"{report['added']:,} added")
        except CommandError:
            if report is None:
                raise
    return report


def _show(report: Any) -> None:
    print(f"{report['format']}: {report['added']:,} added, {report['skipped']:,} skipped as known already.")
    if report["pending"]:
        print(f"The worker is still reading {report['pending']:,}; they become searchable as it goes.")
    for warning in report["warnings"]:
        print(warning)
    if report["problems"]:
        show_table(("position", "problem"), [(one["position"], one["detail"]) for one in report["problems"]])
