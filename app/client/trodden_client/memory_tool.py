"""Anthropic's memory tool, with its files kept in Trodden."""

import posixpath
from collections.abc import Mapping
from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam

from trodden_client.calls import Flow
from trodden_client.clients import AsyncTrodden, Trodden
from trodden_client.errors import TroddenError
from trodden_client.shelf import GAP, Held, Shelf

ROOT = "/memories"
_DEPTH = 2


class _Files:
    """The commands, worded as Anthropic's own implementation words them, since the model has learnt that."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def run(self, command: Any) -> Flow[str]:
        given = dict(command)
        try:
            match given:
                case {"command": "view", "path": str(path)}:
                    return (yield from self._view(_normal(path), given.get("view_range")))
                case {"command": "create", "path": str(path), "file_text": str(text)}:
                    return (yield from self._create(_normal(path), text))
                case {"command": "str_replace", "path": str(path), "old_str": str(old), "new_str": str() | None as new}:
                    return (yield from self._replace(_normal(path), old, new or ""))
                case {"command": "insert", "path": str(path), "insert_line": int(line), "insert_text": str(text)}:
                    return (yield from self._insert(_normal(path), line, text))
                case {"command": "delete", "path": str(path)}:
                    return (yield from self._delete(_normal(path)))
                case {"command": "rename", "old_path": str(old), "new_path": str(new)}:
                    return (yield from self._rename(_normal(old), _normal(new)))
        except TroddenError as error:
            raise ToolError(error.detail) from error
        raise ToolError("The command lacks a parameter, or has one of the wrong type.")

    def clear(self) -> Flow[str]:
        for file in (yield from self._shelf.under(f"{ROOT}/")):
            yield from self._shelf.remove(file.name)
        return "All memory cleared"

    def _at(self, path: str) -> Flow[list[Held]]:
        """The file, or all those in the directory."""
        file = yield from self._shelf.get(path)
        return [file] if file else (yield from self._shelf.under(f"{path}/"))

    def _file(self, path: str) -> Flow[Held]:
        if file := (yield from self._shelf.get(path)):
            return file
        raise ToolError(f"The file {path} does not exist. Please provide a valid path.")

    def _vacant(self, path: str) -> Flow[None]:
        if path == ROOT or (yield from self._at(path)):
            raise ToolError(f"The path {path} already exists.")
        while (path := posixpath.dirname(path)) != ROOT:
            if (yield from self._shelf.get(path)):
                raise ToolError(f"{path} is a file, not a directory.")

    def _write(self, path: str, text: str, old: Held | None) -> Flow[str]:
        """Gives what the model should know of how it was stored."""
        written = yield from self._shelf.put(path, text, old)
        if not written.withheld:
            return ""
        return f"\nPart of it ({', '.join(written.withheld)}) will show as {GAP} until the user consents to its use."

    def _view(self, path: str, view_range: object) -> Flow[str]:
        files = yield from self._at(path)
        if not files and path != ROOT:
            raise ToolError(f"The path {path} does not exist. Please provide a valid path.")
        if not files or files[0].name != path:
            return _listing(path, {file.name: len(file.text.encode()) for file in files})
        lines = files[0].text.split("\n")
        match view_range:
            case None:
                first, last = 1, len(lines)
            case [int(first), int(last)]:
                first, last = max(first, 1), len(lines) if last == -1 else last
            case _:
                raise ToolError("`view_range` must be two line numbers, such as [1, 20].")
        return f"Here's the content of {path} with line numbers:\n{_numbered(lines, first, last)}"

    def _create(self, path: str, text: str) -> Flow[str]:
        yield from self._vacant(path)
        return f"File created successfully at: {path}" + (yield from self._write(path, text, None))

    def _replace(self, path: str, old: str, new: str) -> Flow[str]:
        file = yield from self._file(path)
        if (count := file.text.count(old)) != 1:
            found = f"appears {count} times in" if count else "did not appear verbatim in"
            raise ToolError(f"No replacement was performed: old_str {found} {path}. It must appear exactly once.")
        text, line = file.text.replace(old, new), file.text.count("\n", 0, file.text.find(old)) + 1
        remark = yield from self._write(path, text, file)
        snippet = _numbered(text.split("\n"), max(line - 2, 1), line + 2)
        return f"The memory file has been edited. Here is the snippet showing the change:\n{snippet}{remark}"

    def _insert(self, path: str, line: int, text: str) -> Flow[str]:
        file = yield from self._file(path)
        lines = file.text.removesuffix("\n").split("\n") if file.text else []
        if not 0 <= line <= len(lines):
            raise ToolError(f"Invalid `insert_line` parameter: {line}. It should be within [0, {len(lines)}].")
        lines.insert(line, text.rstrip("\n"))
        return f"The file {path} has been edited." + (yield from self._write(path, "\n".join(lines) + "\n", file))

    def _existing(self, path: str) -> Flow[list[Held]]:
        if path == ROOT:
            raise ToolError(f"{ROOT} itself cannot be deleted or renamed.")
        if files := (yield from self._at(path)):
            return files
        raise ToolError(f"The path {path} does not exist.")

    def _delete(self, path: str) -> Flow[str]:
        for file in (yield from self._existing(path)):
            yield from self._shelf.remove(file.name)
        return f"Successfully deleted {path}"

    def _rename(self, old: str, new: str) -> Flow[str]:
        files = yield from self._existing(old)
        yield from self._vacant(new)
        if new.startswith(f"{old}/"):
            raise ToolError(f"{old} cannot be moved into itself.")
        if any(file.veiled for file in files):
            raise ToolError(f"Part of {old} is withheld or erased, and moving it would lose that part.")
        # Every copy before any removal, so that a failure halfway loses nothing.
        for file in files:
            yield from self._shelf.put(new + file.name.removeprefix(old), file.text, None)
        for file in files:
            yield from self._shelf.remove(file.name)
        return f"Successfully renamed {old} to {new}"


def _normal(path: str) -> str:
    normal = posixpath.normpath(path)
    if not f"{normal}/".startswith(f"{ROOT}/") or not normal.isprintable():
        raise ToolError(f"The path must be printable text, and lie within {ROOT}.")
    return normal


def _numbered(lines: list[str], first: int, last: int) -> str:
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : max(last, 0)], first))


def _listing(directory: str, sizes: Mapping[str, int]) -> str:
    totals = {directory: 0}
    for path, size in sizes.items():
        steps = path.removeprefix(f"{directory}/").split("/")
        totals[directory] += size
        for depth, step in enumerate(steps[:_DEPTH], 1):
            if step.startswith("."):
                break
            entry = "/".join([directory, *steps[:depth]]) + ("/" if depth < len(steps) else "")
            totals[entry] = totals.get(entry, 0) + size
    lines = [
        f"{f'{size / 1024:.1f}K' if size >= 1024 else f'{size}B'}\t{path}" for path, size in sorted(totals.items())
    ]
    heading = f"Here're the files and directories up to {_DEPTH} levels deep in {directory}, excluding hidden items:"
    return "\n".join([heading, *lines])


class MemoryTool(BetaAbstractMemoryTool):
    """With `erase`, which needs the `govern` scope, deleting a file erases it. Otherwise it is revoked."""

    def __init__(
        self, trodden: Trodden, *, erase: bool = False, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._trodden, self._files = trodden, _Files(Shelf(trodden._flows, "file", erase=erase))

    def execute(self, command: Any) -> str:
        return self._trodden._run(self._files.run(command))

    view = create = str_replace = insert = delete = rename = execute

    def clear_all_memory(self) -> str:
        return self._trodden._run(self._files.clear())


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool` for the async tool runner."""

    def __init__(
        self, trodden: AsyncTrodden, *, erase: bool = False, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._trodden, self._files = trodden, _Files(Shelf(trodden._flows, "file", erase=erase))

    async def execute(self, command: Any) -> str:
        return await self._trodden._run(self._files.run(command))

    view = create = str_replace = insert = delete = rename = execute

    async def clear_all_memory(self) -> str:
        return await self._trodden._run(self._files.clear())
