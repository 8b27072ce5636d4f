"""How much memory this process may use."""

import os
from contextlib import suppress
from pathlib import Path

_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}
"""By controller, which version 2 of control groups leaves unnamed."""


def memory_bytes(root: Path = Path("/")) -> int:
    """The machine's, or less if a container or a service manager sets a limit."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in _limit_files(root):
        with suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files(root: Path) -> list[Path]:
    """Those of this process's group, and of each group above it."""
    try:
        groups = [line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines()]
    except OSError:
        return []
    return [
        root / "sys/fs/cgroup" / controller / group.relative_to("/") / _LIMIT_FILES[controller]
        for _, controller, path in groups
        if controller in _LIMIT_FILES
        for group in (Path(path), *Path(path).parents)
    ]
