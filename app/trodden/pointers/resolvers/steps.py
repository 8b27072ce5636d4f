"""Pure steps: a part of one input, and several inputs as one."""

import re
from typing import Any

from pydantic import Field, field_validator

from trodden.domain.errors import Invalid
from trodden.domain.pointer import MAX_INPUTS
from trodden.pointers.readable import json_or_text
from trodden.pointers.resolver import Args, Resolver, Result, Run, RunFailed, example
from trodden.pointers.values import as_text

_PART = re.compile(r"""\.([^.\[\]]+)|\[(-?\d+|\*)\]|\['([^']*)'\]|\["([^"]*)"\]""")
_INDEX = re.compile(r"-?[0-9]{1,9}")


class SelectArgs(Args):
    model_config = example({"path": "$.items[*].name"})

    path: str = Field(max_length=500, description="`$.items[0].name`, `$.items[*].name`, or `/items/0/name`.")

    @field_validator("path")
    @classmethod
    def _readable(cls, path: str) -> str:
        _parts(path)
        return path


class Select(Resolver[SelectArgs]):
    name = "select"
    description = "A part of a JSON input. A path with `*` gives a list."
    args = SelectArgs
    effect = "pure"
    inputs = (1, 1)
    runs = "inline"

    async def run(self, args: SelectArgs, run: Run) -> Result:
        [whole], parts = run.inputs, _parts(args.path)
        found = [json_or_text(whole) if isinstance(whole, str) else whole]
        for position, part in enumerate(parts, 1):
            inner = [item for each in found for item in _within(each, part)]
            if found and not inner and part != "*":
                raise RunFailed(f"The input has nothing at part {position} of the path.")
            found = inner
        return Result(value=found if "*" in parts else found[0])


class JoinArgs(Args):
    model_config = example({"names": ["hours", "slots"]})

    names: list[str] | None = Field(None, description="One for each input, to give an object.")
    separator: str | None = Field(None, max_length=100, description="To give text.")


class Join(Resolver[JoinArgs]):
    name = "join"
    description = "Its inputs as a list, an object or one text. Under `partial`, one that is missing is null."
    args = JoinArgs
    effect = "pure"
    inputs = (1, MAX_INPUTS)
    runs = "inline"

    def check(self, args: JoinArgs, inputs: int) -> None:
        if args.names is not None and args.separator is not None:
            raise Invalid("pointer.args: give `names` or `separator`, and not both.")
        if args.names is not None and not len(args.names) == len(set(args.names)) == inputs:
            raise Invalid(f"pointer.args.names must hold {inputs} different names, one for each input.")

    async def run(self, args: JoinArgs, run: Run) -> Result:
        if args.separator is not None:
            return Result(value=args.separator.join(as_text(value) for value in run.inputs if value is not None))
        return Result(value=dict(zip(args.names, run.inputs, strict=True)) if args.names else list(run.inputs))


def _parts(path: str) -> list[str]:
    """A subset of JSONPath, or a JSON Pointer. Filters and descent are left out: their cost has no bound."""
    if path.startswith("/"):
        return [part.replace("~1", "/").replace("~0", "~") for part in path[1:].split("/")]
    rest = path[1:] if path.startswith("$") else path if path.startswith((".", "[")) else f".{path}"
    matches = list(_PART.finditer(rest))
    if sum(len(match[0]) for match in matches) != len(rest):
        raise ValueError("use names, indexes and `*`, as in `$.items[0].name`")
    return [match[match.lastindex or 0] for match in matches]


def _within(data: Any, part: str) -> list[Any]:
    if isinstance(data, dict):
        return list(data.values()) if part == "*" else [data[part]] if part in data else []
    if not isinstance(data, list):
        return []
    if part == "*":
        return data
    return [data[int(part)]] if _INDEX.fullmatch(part) and -len(data) <= int(part) < len(data) else []
