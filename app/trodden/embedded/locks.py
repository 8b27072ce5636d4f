"""File locks. The kernel drops them when their holder dies, so none is ever stale."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[int]:
    """Hold a lock and give its descriptor. A child that inherits the descriptor goes on holding the lock."""
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, mode)
        yield descriptor
    finally:
        os.close(descriptor)


def is_free(path: Path, mode: int = fcntl.LOCK_SH) -> bool:
    """Whether the lock could be taken in this mode just now."""
    try:
        with locked(path, mode | fcntl.LOCK_NB):
            return True
    except BlockingIOError:
        return False
