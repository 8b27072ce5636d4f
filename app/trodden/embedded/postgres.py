"""The embedded PostgreSQL: its settings, its first set-up, and clearing up after a crash."""

import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

from trodden.domain.errors import StartupError
from trodden.embedded import accounts
from trodden.embedded.packages import POSTGRES_MAJOR, Progress, postgres_programs
from trodden.embedded.process import Server, answers, complaint

NAME = "trodden"
SOCKET = ".s.PGSQL.5432"

# Given on the command line, so that a data folder made by an older Trodden gets today's.
_SETTINGS = {
    # The only way in is a socket inside the cluster's own mode-700 folder.
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "fsync": "on",
    "jit": "off",
    "timezone": "UTC",
    # Plans made for an empty table last until it is analysed.
    "autovacuum_naptime": "15s",
    # Fewer idle processes.
    "io_method": "sync",
    "max_logical_replication_workers": "0",
    # An ERROR's first line can quote a value, and its detail a whole row. LOG ranks above ERROR here.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_statement": "none",
    "log_parameter_max_length": "0",
    "log_checkpoints": "off",
}


def url(socket_folder: Path) -> str:
    return f"postgresql://{NAME}@/{NAME}?host={quote(str(socket_folder), safe='')}&port=5432&sslmode=disable"


def server(folder: Path, socket_folder: Path, progress: Progress) -> Server:
    programs = postgres_programs(progress)
    account = accounts.server_account()
    accounts.check_runnable(programs / "postgres", account)

    def prepare() -> None:
        if not folder.exists():
            progress(f"Creating the database in {folder}")
            _create(folder, programs)
        _check_version(folder)
        accounts.hand_over(folder, account)
        # Postgres would trust the process id in these, which may be another program's by now.
        for leftover in ("postmaster.pid", f"{SOCKET}.lock", SOCKET):
            (folder / leftover).unlink(missing_ok=True)

    command = [str(programs / "postgres"), "-D", accounts.seen_from_inside(folder, account)]
    return Server(
        title="PostgreSQL",
        folder=folder,
        command=command + [f"--{name}={value}" for name, value in _SETTINGS.items()],
        account=account,
        stop_signal=signal.SIGINT,  # a fast shutdown: it does not wait for clients
        prepare=prepare,
        is_ready=lambda: _says_ready(folder) and answers(socket_folder / SOCKET),
    )


def _says_ready(folder: Path) -> bool:
    try:
        return (folder / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
    except FileNotFoundError:
        return False


def _create(folder: Path, programs: Path) -> None:
    """Build the cluster aside and move it in, so that `folder` is never half made and never made twice."""
    for abandoned in folder.parent.glob(".initdb-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # A new name each time, because the initdb of a killed start may still be writing to the last one.
    draft = Path(tempfile.mkdtemp(prefix=".initdb-", dir=folder.parent))
    account = accounts.setup_account()
    accounts.hand_over(draft, account)
    place = accounts.seen_from_inside(draft, account)

    def run(program: str, *arguments: str, script: str = "") -> None:
        done = subprocess.run(
            [programs / program, *arguments],
            input=script,
            cwd=draft,
            env={"LC_ALL": "C", "TZ": "UTC", "PGDATA": place},
            user=account,
            group=account,
            extra_groups=None if account is None else [],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode != 0:
            raise StartupError(
                f"Cannot create the database in {folder}: {complaint(done.stderr)}. "
                "Set TRODDEN_DATA_DIR to a folder on a local disk with free space."
            )

    locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    run(
        "initdb", f"--username={NAME}", "--auth-local=trust", "--auth-host=reject", "--set=shared_buffers=64MB", *locale
    )
    run("postgres", "--single", "-c", "exit_on_error=on", "postgres", script=f"CREATE DATABASE {NAME}\n")
    draft.rename(folder)


def _check_version(folder: Path) -> None:
    try:
        version = (folder / "PG_VERSION").read_text().strip()
    except (FileNotFoundError, NotADirectoryError):
        raise StartupError(
            f"{folder} is not a whole database: PG_VERSION is missing. "
            "Restore it from a backup, or move it away to start empty."
        ) from None
    if version != str(POSTGRES_MAJOR):
        raise StartupError(
            f"{folder} was made by PostgreSQL {version}, and this Trodden runs {POSTGRES_MAJOR}. "
            "Upgrade it with pg_upgrade, or run it yourself and set TRODDEN_DATABASE_URL."
        )
