"""Programs and data from conda-forge, downloaded once into the cache folder."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from trodden.domain.errors import StartupError
from trodden.embedded.folders import cache_dir
from trodden.embedded.locks import locked
from trodden.settings import load_settings

Progress = Callable[[str], None]

# A data folder can be opened only by the major version that made it.
POSTGRES_MAJOR = 18

_PARSER_VERSION = "3.8.0"
_PARSER_FILE = f"noarch/spacy-model-en_core_web_sm-{_PARSER_VERSION}-pyhd8ed1ab_0.conda"
_PARSER_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def postgres_programs(progress: Progress) -> Path:
    """The folder that holds `postgres`, `initdb`, `psql` and `pg_dump`."""
    specs = [f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8,<1"]
    return install(f"postgres-{POSTGRES_MAJOR}", "PostgreSQL with pgvector", [specs], progress) / "bin"


def valkey_program(progress: Progress) -> Path:
    """`valkey-server`, or `redis-server` on a platform for which Valkey is not built."""
    programs = install("valkey", "Valkey", [["valkey-server >=8"], ["redis-server >=7"]], progress) / "bin"
    return programs / ("valkey-server" if (programs / "valkey-server").exists() else "redis-server")


def parser_model(progress: Progress) -> Path:
    """The folder that `spacy.load` opens."""
    name = f"en_core_web_sm-{_PARSER_VERSION}"
    folder = _cached(name, "the English parser", {"file": _PARSER_FILE, "sha256": _PARSER_SHA256}, progress)
    return folder / "site-packages" / "en_core_web_sm" / name


def install(name: str, title: str, choices: list[list[str]], progress: Progress) -> Path:
    """Install the first of `choices` that this platform has, with its dependencies, and give the folder."""
    return _cached(name, title, {"choices": choices}, progress)


def _cached(name: str, title: str, order: dict[str, object], progress: Progress) -> Path:
    # An install has its own path written into it, so it is made in place, and made again if it has been moved.
    folder = cache_dir() / name
    marker = folder / ".complete"

    def is_complete() -> bool:
        return marker.exists() and marker.read_bytes() == bytes(folder)

    try:
        if is_complete():
            return folder
        with locked(folder.with_name(f"{name}.lock")) as lock:
            if not is_complete():
                progress(f"Downloading {title} (first start only)")
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                _fetch(title, order, folder, lock)
                _make_readable(folder)
                marker.write_bytes(bytes(folder))
                marker.chmod(0o644)
    except OSError as error:
        raise StartupError(
            f"Cannot install {title} in {folder}: {error.strerror}. Set TRODDEN_CACHE_DIR to a writable folder."
        ) from None
    return folder


def _fetch(title: str, order: dict[str, object], folder: Path, lock: int) -> None:
    order = order | {"channel": load_settings().conda_channel, "folder": str(folder)}
    # The child shares the lock, so that no later start clears the folder while it still writes there.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "trodden.embedded.downloads"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        pass_fds=[lock],
        start_new_session=True,
        text=True,
        errors="replace",
    ) as child:
        assert child.stdin and child.stderr
        print(json.dumps(order), file=child.stdin, flush=True)
        complaints = child.stderr.read().strip().splitlines() or ["the download was stopped"]
        child.wait()  # before its input closes
    if child.returncode != 0:
        raise StartupError(
            f"Cannot download {title}: {complaints[-1]}. "
            "Check the network and HTTPS_PROXY, or set TRODDEN_CONDA_CHANNEL to a mirror of conda-forge."
        )


def _make_readable(folder: Path) -> None:
    """Undo a strict umask on what was just installed: root's servers run as another user."""
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            mode = path.stat().st_mode
            path.chmod(mode | (0o055 if mode & 0o100 else 0o044))
