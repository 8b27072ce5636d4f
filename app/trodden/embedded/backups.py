"""One file that holds an embedded deployment: a dump of its database, its stored values and its key for secrets."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import IO

from trodden.domain.errors import StartupError
from trodden.embedded.packages import Progress, postgres_programs
from trodden.embedded.process import complaint

_DUMP = "database.dump"
_BESIDE = ("objects", "secret.key")


def write_backup(database_url: str, folder: Path, target: Path, progress: Progress) -> None:
    """`target` appears whole or not at all, and only its owner can read it."""
    with tempfile.TemporaryFile(dir=target.parent) as dump, tempfile.NamedTemporaryFile(dir=target.parent) as draft:
        _run("pg_dump", ["--format=custom", database_url], progress, stdout=dump)
        with tarfile.open(fileobj=draft, mode="w") as archive:
            member = tarfile.TarInfo(_DUMP)
            member.size = dump.seek(0, os.SEEK_END)
            dump.seek(0)
            archive.addfile(member, dump)
            for name in _BESIDE:
                if (folder / name).exists():
                    archive.add(folder / name, name)
        draft.flush()
        os.fsync(draft.fileno())
        target.unlink(missing_ok=True)
        target.hardlink_to(draft.name)


def read_backup(database_url: str, folder: Path, source: Path, progress: Progress) -> None:
    """The database must be empty. It is restored in one transaction, last, so a failed restore can be run again."""
    try:
        with tarfile.open(source) as archive, tempfile.TemporaryFile(dir=folder) as dump:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    if member.name == _DUMP:
                        shutil.copyfileobj(content, dump)
                    elif (path := Path(member.name)).parts[0] in _BESIDE and ".." not in path.parts:
                        (folder / path).parent.mkdir(0o700, parents=True, exist_ok=True)
                        (folder / path).touch(0o600)
                        (folder / path).write_bytes(content.read())
            if not dump.tell():
                raise tarfile.ReadError("it holds no database")
            dump.seek(0)
            _run("pg_restore", ["--no-owner", "--single-transaction", f"--dbname={database_url}"], progress, stdin=dump)
    except tarfile.TarError as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise StartupError(
            f"{source} is not a whole backup ({cause}). Give a file that `trodden backup` wrote."
        ) from None


def _run(
    program: str,
    arguments: list[str],
    progress: Progress,
    *,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> None:
    command = [str(postgres_programs(progress) / program), *arguments]
    done = subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE)
    if done.returncode:
        raise StartupError(f"{program} failed: {complaint(done.stderr.decode(errors='replace'))}.")
