"""Who the embedded servers run as. Postgres refuses root, so root lends them an id that no account has.

`nobody` would not do: whatever else runs as `nobody` could then reach the data.
"""

import grp
import os
import pwd
import stat
import sys
from pathlib import Path

from trodden.domain.errors import StartupError

# Neither Debian nor systemd hands these out, and a container's usual 65,536 ids include them.
_SPARE_IDS = range(65529, 65519, -1)
_INSTEAD = "Run Trodden as an ordinary user, or set TRODDEN_DATABASE_URL and TRODDEN_REDIS_URL."


def server_account() -> int | None:
    """The user and group id to run a server as, or None to stay as we are."""
    if os.geteuid() != 0:
        return None
    if sys.platform != "linux":
        raise StartupError(f"Only on Linux can root run the embedded servers. {_INSTEAD}")
    taken = {user.pw_uid for user in pwd.getpwall()} | {group.gr_gid for group in grp.getgrall()}
    for spare in _SPARE_IDS:
        if spare not in taken:
            return spare
    raise StartupError(f"The embedded servers need a free user id from 65520 to 65529. {_INSTEAD}")


def setup_account() -> int | None:
    """The id for `initdb`, which insists on an account with a name."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("nobody").pw_uid
    except KeyError:
        raise StartupError(f"There is no user `nobody` to run initdb as. {_INSTEAD}") from None


def hand_over(folder: Path, account: int | None) -> None:
    """Make one of Trodden's own folders private to the account that will run in it."""
    if account is not None and folder.stat().st_uid != account:
        try:
            # The folder itself comes last, so that an interrupted change is taken up again.
            for path in (*folder.rglob("*"), folder):
                os.chown(path, account, account, follow_symlinks=False)
        except OSError as error:
            raise StartupError(f"Cannot give {folder} to an unprivileged user: {error.strerror}. {_INSTEAD}") from None
    folder.chmod(0o700)


def seen_from_inside(folder: Path, account: int | None) -> str:
    """The path by which a process that was started in `folder` can name it.

    The account may not be allowed through the folder's parents, such as root's home. This link skips them.
    """
    return str(folder) if account is None else "/proc/self/cwd"


def check_runnable(program: Path, account: int | None) -> None:
    if account is None:
        return
    for parent in program.parents:
        if not parent.stat().st_mode & stat.S_IXOTH:
            raise StartupError(
                f"As root, the embedded servers run unprivileged and cannot load their programs through {parent}. "
                "Set TRODDEN_CACHE_DIR to a folder that every user may enter, or leave it unset."
            )
