"""What commands print: tables for people, JSON for programs."""

import json
import re
from collections.abc import Iterable, Sequence

# Remembered text comes from outside, and must not drive the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    return "" if value is None else _CONTROLS.sub("", str(value))


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]], if_empty: str = "") -> None:
    """A column named `id` is never wrapped or cut, so that it can be copied."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for name in columns:
        table.add_column(name, no_wrap=name == "id", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if if_empty and not table.row_count:
        print(if_empty)
        return
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print(table)
