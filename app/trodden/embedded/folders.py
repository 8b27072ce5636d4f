"""Where Trodden keeps a deployment's data, and the downloads that all deployments on a machine share."""

import os
import sys
from pathlib import Path

from trodden.domain.errors import StartupError
from trodden.settings import Settings, load_settings

# Root's servers run unprivileged, and could not load their programs from inside root's home.
ROOT_CACHE = Path("/var/cache/trodden")


def data_dir(settings: Settings) -> Path:
    """The data folder, made if it is missing. One that exists keeps its permissions."""
    folder = settings.data_dir or _user_folder("XDG_DATA_HOME", ".local/share", mac="Library/Application Support")
    return _writable(folder, 0o700, "TRODDEN_DATA_DIR")


def cache_dir() -> Path:
    """The folder of programs and models, made if it is missing. It need not be writable once it is filled."""
    folder = load_settings().cache_dir
    if folder is None:
        folder = ROOT_CACHE if os.geteuid() == 0 else _user_folder("XDG_CACHE_HOME", ".cache", mac="Library/Caches")
    return _made(folder, 0o755, "TRODDEN_CACHE_DIR")


def _user_folder(variable: str, usual: str, *, mac: str) -> Path:
    return Path(os.environ.get(variable) or Path("~", mac if sys.platform == "darwin" else usual), "trodden")


def _writable(folder: Path, mode: int, setting: str) -> Path:
    folder = _made(folder, mode, setting)
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise StartupError(f"This user cannot write to {folder}. Run as its owner, or set {setting} to another folder.")
    return folder


def _made(folder: Path, mode: int, setting: str) -> Path:
    try:
        folder = folder.expanduser().resolve()
        for step in (*reversed(folder.parents), folder):
            if not step.is_dir():
                step.mkdir(mode, exist_ok=True)
                step.chmod(mode)  # whatever the umask
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise StartupError(f"Cannot make the folder {folder}: {cause}. Set {setting} to a writable folder.") from None
    return folder
