"""Programs and data from conda-forge, downloaded once into the cache folder."""

import asyncio
import shutil
import threading
from collections.abc import Callable, Coroutine
from pathlib import Path

from trodden.domain.errors import StartupError
from trodden.embedded.folders import cache_dir
from trodden.embedded.locks import locked
from trodden.settings import load_settings

Progress = Callable[[str], None]
_Download = Callable[[str, Path], Coroutine[None, None, None]]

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

    async def download(channel: str, folder: Path) -> None:
        from rattler import Channel, Client
        from rattler.package_streaming import download_and_extract

        url = f"{Channel(channel).base_url.rstrip('/')}/{_PARSER_FILE}"
        digest, _ = await download_and_extract(Client.default_client(), url, folder)
        if digest.hex() != _PARSER_SHA256:
            raise OSError("the file's checksum is wrong")

    return _cached(name, "the English parser", download, progress) / "site-packages" / "en_core_web_sm" / name


def install(name: str, title: str, choices: list[list[str]], progress: Progress) -> Path:
    """Install the first of `choices` that this platform has, with its dependencies, and give the folder."""

    async def download(channel: str, folder: Path) -> None:
        import rattler
        from rattler.exceptions import SolverError

        scratch = folder / ".downloads"
        gateway = rattler.Gateway(cache_dir=scratch / "index")
        machine = rattler.VirtualPackage.detect()
        for specs in choices:
            try:
                records = await rattler.solve([channel], specs, gateway=gateway, virtual_packages=machine)
                break
            except SolverError:
                if specs is choices[-1]:
                    raise
        await rattler.install(records, folder, cache_dir=scratch / "packages", show_progress=False)
        shutil.rmtree(scratch)

    return _cached(name, title, download, progress)


def _cached(name: str, title: str, download: _Download, progress: Progress) -> Path:
    # An install has its own path written into it, so it is made in place, and made again if it has been moved.
    folder = cache_dir() / name
    marker = folder / ".complete"

    def is_complete() -> bool:
        return marker.exists() and marker.read_bytes() == bytes(folder)

    try:
        if is_complete():
            return folder
        with locked(folder.with_name(f"{name}.lock")):
            if not is_complete():
                progress(f"Downloading {title} (first start only)")
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                _fetch(title, download, folder)
                _make_readable(folder)
                marker.write_bytes(bytes(folder))
                marker.chmod(0o644)
    except OSError as error:
        raise StartupError(
            f"Cannot install {title} in {folder}: {error.strerror}. Set TRODDEN_CACHE_DIR to a writable folder."
        ) from None
    return folder


def _fetch(title: str, download: _Download, folder: Path) -> None:
    from rattler import exceptions

    channel = load_settings().conda_channel

    # On a thread of its own, because the caller may be inside an event loop.
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(download(channel, folder), loop).result()
    except (
        OSError,
        exceptions.ExtractError,
        exceptions.FetchRepoDataError,
        exceptions.GatewayError,
        exceptions.InstallerError,
        exceptions.InvalidChannelError,
        exceptions.IoError,
        exceptions.SolverError,
    ) as error:
        raise StartupError(
            f"Cannot download {title}: {_gist(error)}. "
            "Check the network and HTTPS_PROXY, or set TRODDEN_CONDA_CHANNEL to a mirror of conda-forge."
        ) from None
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _gist(error: Exception) -> str:
    """What was tried and the deepest cause, out of rattler's chain of causes."""
    causes = [" ".join(cause.split())[:200].rstrip(".") for cause in str(error).split("Caused by:")]
    return ": ".join(dict.fromkeys([causes[0], causes[-1]]))


def _make_readable(folder: Path) -> None:
    """Undo a strict umask on what was just installed: root's servers run as another user."""
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            mode = path.stat().st_mode
            path.chmod(mode | (0o055 if mode & 0o100 else 0o044))
