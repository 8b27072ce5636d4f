"""A JSON object as lines of `path: value`.

Trodden may withhold a clause or redact a secret anywhere in a text. That would leave JSON unreadable, and here it
costs only the value on that line.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from trodden_client.shelf import GAP

_WORD = re.compile(r"\w+")
_STEP = re.compile(r'\.?(\w+)|\[(\d{1,7})\]|\[("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*")\]')


def write_value(value: Mapping[str, Any]) -> str:
    plain = json.loads(json.dumps(dict(value), allow_nan=False))
    return "\n".join(_lines("", plain)) if plain else ""


def _lines(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            step = f"{'.' if path else ''}{key}" if _WORD.fullmatch(key) else f"[{_json(key)}]"
            yield from _lines(path + step, inner)
    elif isinstance(value, list) and value:
        for place, inner in enumerate(value):
            yield from _lines(f"{path}[{place}]", inner)
    else:
        yield f"{path}: {_json(value)}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def read_value(text: str) -> dict[str, Any]:
    """A line whose path is lost shows as the key `[…]`."""
    value: dict[str, Any] = {}
    for line in filter(None, text.split("\n")):
        steps: list[str | int] = []
        at = 0
        while step := _STEP.match(line, at):
            steps.append(step[1] or (int(step[2]) if step[2] else json.loads(step[3], strict=False)))
            at = step.end()
        if not (steps and line.startswith(": ", at) and _set(value, steps, _leaf(line[at + 2 :]))):
            value[GAP] = GAP
    return value


def _leaf(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text.strip('"')


def _set(node: Any, steps: list[str | int], leaf: Any) -> bool:
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if not isinstance(node, list if isinstance(step, int) else dict):
            return False
        new = leaf if following is None else [] if isinstance(following, int) else {}
        if isinstance(node, dict):
            node = node.setdefault(step, new)
        elif isinstance(step, int):
            node += [*[GAP] * (step - len(node)), new] if step >= len(node) else []
            node = node[step]
    return True
