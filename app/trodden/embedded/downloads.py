"""One download from conda-forge, run as a process of its own: rattler would leave 100 MB in the one that serves.

It reads its order from standard input, and gives up when that closes. A failure is one line on standard error.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import rattler
from rattler import exceptions
from rattler.package_streaming import download_and_extract

from trodden.embedded.children import end_with_parent

_FAILURES = (
    OSError,
    exceptions.ExtractError,
    exceptions.FetchRepoDataError,
    exceptions.GatewayError,
    exceptions.InstallerError,
    exceptions.InvalidChannelError,
    exceptions.IoError,
    exceptions.SolverError,
)


async def install(channel: str, folder: Path, choices: list[list[str]]) -> None:
    scratch = folder / ".downloads"
    gateway = rattler.Gateway(cache_dir=scratch / "index")
    machine = rattler.VirtualPackage.detect()
    for specs in choices:
        try:
            records = await rattler.solve([channel], specs, gateway=gateway, virtual_packages=machine)
            break
        except exceptions.SolverError:
            if specs is choices[-1]:
                raise
    await rattler.install(records, folder, cache_dir=scratch / "packages", show_progress=False)
    shutil.rmtree(scratch)


async def unpack(channel: str, folder: Path, file: str, sha256: str) -> None:
    url = f"{rattler.Channel(channel).base_url.rstrip('/')}/{file}"
    digest, _ = await download_and_extract(rattler.Client.default_client(), url, folder)
    if digest.hex() != sha256:
        raise OSError("the file's checksum is wrong")


def _gist(error: Exception) -> str:
    """What was tried and the deepest cause, out of rattler's chain of causes."""
    causes = [" ".join(cause.split())[:200].rstrip(".") for cause in str(error).split("Caused by:")]
    return ": ".join(dict.fromkeys([causes[0], causes[-1]]))


def main() -> None:
    order = json.loads(sys.stdin.readline())
    end_with_parent()
    channel, folder = order["channel"], Path(order["folder"])
    try:
        if "choices" in order:
            asyncio.run(install(channel, folder, order["choices"]))
        else:
            asyncio.run(unpack(channel, folder, order["file"], order["sha256"]))
    except _FAILURES as error:
        print(_gist(error), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # without waiting for rattler's threads


if __name__ == "__main__":
    main()
