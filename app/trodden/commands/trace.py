"""`trodden trace`: what each stage did with a turn."""

from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import quote

import typer

from trodden.commands.display import printable, show_json
from trodden.commands.remote import AsJson, AsUser, find_remote
from trodden.domain.ids import LATEST

commands = typer.Typer()
_LONGEST_QUOTE = 100


@commands.command()
def trace(
    turn: Annotated[
        str, typer.Argument(help="A turn's id, from a write's `episodes` or a claim's `sources`.")
    ] = LATEST,
    user: AsUser = None,
    as_json: AsJson = False,
) -> None:
    """Show what each stage did with a turn, and why it dropped what it did."""
    report = find_remote(user).call("GET", f"/v1/episodes/{quote(turn, safe='')}/trace")
    if as_json:
        show_json(report)
    else:
        print(printable("\n".join(_lines(report))))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"{report['episode']['id']}  {_quoted(report['episode']['text'])}"
    for stage in report["stages"]:
        detail = stage["detail"]
        if stage["name"] == "extract" and report["extractor"]:
            tokens = f", {report['input_tokens']} tokens in and {report['output_tokens']} out"
            detail += f" By {report['extractor']}{tokens if report['input_tokens'] else ''}."
        yield f"{stage['name']:<10}{stage['status']:<9}{detail}"
        yield from (f"  {step['outcome']:<10}{_step(step)}" for step in stage["steps"])


def _step(step: dict[str, Any]) -> str:
    if step["outcome"] == "stored":
        return " ".join([f"{step['memory_id']} ({step['status']}): {step['why']}", *step["related"]])
    return f"{_quoted(step['quote'])} -> {step['why'] or ' '.join(step['text'].split())}"


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= _LONGEST_QUOTE else f'"{line[:_LONGEST_QUOTE]}..."'
