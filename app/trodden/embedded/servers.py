"""The Postgres and Redis that a command works with: those named in the settings, or else the embedded ones."""

import fcntl
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from trodden.domain.errors import StartupError
from trodden.embedded import postgres, valkey
from trodden.embedded.folders import data_dir
from trodden.embedded.locks import locked
from trodden.embedded.packages import Progress
from trodden.embedded.process import Server, running
from trodden.settings import Settings

# A socket's path ends at 103 bytes on macOS and 107 on Linux, and ours add up to 23 to the data folder's.
_LONGEST_FOLDER = 80


@dataclass(frozen=True)
class Servers:
    database_url: str = field(repr=False)
    redis_url: str = field(repr=False)


@contextmanager
def open_servers(settings: Settings, *, exclusive: bool, progress: Progress) -> Iterator[Servers]:
    """Give both URLs. An embedded server runs for as long as any command on its data folder is inside this block.

    `exclusive` is for `serve`, of which a data folder has one at a time.
    """
    with ExitStack() as stack:
        if exclusive:
            stack.enter_context(_sole_serve(settings))
        yield Servers(
            stack.enter_context(open_database(settings, progress)),
            stack.enter_context(_open_redis(settings, progress)),
        )


def refuse_second_serve(settings: Settings) -> None:
    """Raise now what an exclusive `open_servers` would."""
    with _sole_serve(settings):
        pass


def open_database(settings: Settings, progress: Progress) -> AbstractContextManager[str]:
    """Give the database's URL alone, for a command that needs no Redis."""
    if settings.database_url:
        return nullcontext(settings.database_url.get_secret_value())
    return _embedded(data_dir(settings) / "postgres", postgres.server, postgres.url, progress)


def _open_redis(settings: Settings, progress: Progress) -> AbstractContextManager[str]:
    if settings.redis_url:
        return nullcontext(settings.redis_url.get_secret_value())
    return _embedded(data_dir(settings) / "valkey", valkey.server, valkey.url, progress)


@contextmanager
def _embedded(
    folder: Path, server: Callable[[Path, Path, Progress], Server], url: Callable[[Path], str], progress: Progress
) -> Iterator[str]:
    with ExitStack() as stack:
        with _explained(folder.parent):
            sockets = stack.enter_context(_short_path(folder.parent)) / folder.name
            stack.enter_context(running(server(folder, sockets, progress)))
        yield url(sockets)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    """Check that the data folder is this user's, and put what goes wrong in it into one line."""
    try:
        run = folder / "run"
        run.mkdir(0o700, exist_ok=True)
        if (owner := run.stat().st_uid) != os.geteuid():
            raise StartupError(
                f"The data in {folder} belongs to the user with id {owner}. "
                "Run as that user, or set TRODDEN_DATA_DIR to another folder."
            )
        yield
    except OSError as error:
        raise StartupError(
            f"Cannot run the embedded servers in {folder}: {error}. Mend that, or set another TRODDEN_DATA_DIR."
        ) from None


@contextmanager
def _sole_serve(settings: Settings) -> Iterator[None]:
    if settings.database_url and settings.redis_url:
        yield  # replicas on outside servers may share a machine
        return
    folder = data_dir(settings)
    lock = folder / "run" / "serve.pid"
    with ExitStack() as stack:
        with _explained(folder):
            try:
                stack.enter_context(locked(lock, fcntl.LOCK_EX | fcntl.LOCK_NB))
            except BlockingIOError:
                raise StartupError(
                    f"Another `trodden serve` (process {lock.read_text() or 'starting'}) is already running on the "
                    f"data folder {folder}. Stop it, or set TRODDEN_DATA_DIR to another folder."
                ) from None
            lock.write_text(str(os.getpid()))
        yield


@contextmanager
def _short_path(folder: Path) -> Iterator[Path]:
    """A name for the data folder by which a client can reach the sockets in it."""
    # Postgres's clients read a comma as the start of a second host.
    if len(bytes(folder)) <= _LONGEST_FOLDER and "," not in str(folder) and str(folder).isprintable():
        yield folder
        return
    parent = None if len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_FOLDER - 25 else "/tmp"
    with tempfile.TemporaryDirectory(prefix="trodden-", dir=parent) as private:
        link = Path(private, "data")
        link.symlink_to(folder)
        descriptor = os.open(private, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH)  # systemd's cleaner of old temporary files spares a locked folder
            yield link
        finally:
            os.close(descriptor)
