"""Time from a clone to the first answer with empty caches, time of a later start, and idle memory. Linux only."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

REPOSITORY = Path(__file__).resolve().parents[1]
TURN = "My sister Ana lives in Leeds."
MB = 1_000_000


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    url: str
    admin_key: str | None


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench start", description=__doc__)
    parser.add_argument("--idle", type=float, default=10, help="seconds to rest before memory is read (default 10)")
    idle_s = parser.parse_args().idle
    if sys.platform != "linux":
        parser.error("proportional memory can be read only on Linux")

    with tempfile.TemporaryDirectory(prefix="trodden-start-") as name:
        folder = Path(name)
        folder.chmod(0o755)  # as root, the embedded servers load their programs from here as another user
        began = time.monotonic()
        subprocess.run(["git", "clone", "--quiet", REPOSITORY, folder / "clone"], check=True)
        with _serve(folder, began) as first:
            key = first.admin_key
            _post(first, key, "remember", {"text": TURN, "wait": True})
            _ask(first, key)
            first_s = time.monotonic() - began
            time.sleep(idle_s)
            first_memory = _memory(first.process)
        began = time.monotonic()
        with _serve(folder, began) as later:
            _ask(later, key)
            later_s = time.monotonic() - began
            _post(later, key, "remember", {"text": "I work at Northwind.", "wait": True})  # so every model is in use
            time.sleep(idle_s)
            later_memory = _memory(later.process)

    print(f"\nClone to first answer, empty caches: {first_s:.1f} s")
    print(f"Later start to first answer: {later_s:.1f} s")
    _show("after the first start", first_memory)
    _show("after a later start", later_memory)
    print("\nPSS divides a shared page among the processes that map it; RSS counts it in each.")


def _show(when: str, memory: dict[str, list[tuple[int, int]]]) -> None:
    print(f"\nIdle memory {when}")
    print(f"{'':<12}{'processes':>10}{'PSS MB':>9}{'RSS MB':>9}")
    total = [size for group in memory.values() for size in group]
    for role, sizes in {**memory, "all": total}.items():
        pss, rss = (sum(column) / MB for column in zip(*sizes, strict=True))
        print(f"{role:<12}{len(sizes):>10}{pss:>9.0f}{rss:>9.0f}")


@contextmanager
def _serve(folder: Path, began: float) -> Iterator[Running]:
    # The clone must find neither our settings, nor our code, nor any cache.
    ours = ("TRODDEN_", "PYTHONPATH", "HF_HUB_CACHE")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
        "TRODDEN_DATA_DIR": str(folder / "data"),
        "TRODDEN_CACHE_DIR": str(folder / "cache"),
        "HF_HOME": str(folder / "huggingface"),
        "PIP_NO_CACHE_DIR": "1",
    }
    command = [str(folder / "clone" / "scripts" / "serve"), "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            output = ""
            for line in run.stdout or ():
                output += line
                if line.startswith("curl "):
                    break
                if line.strip() and not line.startswith("Admin key"):
                    print(f"{time.monotonic() - began:6.1f} s  {line}", end="", flush=True)
            if not (url := re.search(r"ready at (\S+)", output)):
                sys.exit("Trodden did not start.")
            key = re.search(r"Admin key: (\S+)", output)
            yield Running(psutil.Process(run.pid), url[1], key[1] if key else None)
        finally:
            run.send_signal(signal.SIGINT)
            run.communicate()


def _post(running: Running, key: str | None, verb: str, body: dict[str, object]) -> httpx.Response:
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.post(f"{running.url}/v1/{verb}", json=body, headers=headers, timeout=60).raise_for_status()


def _ask(running: Running, key: str | None) -> None:
    if "Leeds" not in _post(running, key, "resolve", {"query": "Where does my sister live?"}).json()["context"]:
        sys.exit("Trodden started, but its answer lacks what it was told.")


def _memory(serve: psutil.Process) -> dict[str, list[tuple[int, int]]]:
    """The PSS and RSS of each process, by what it does."""
    sizes = defaultdict(list)
    for process in (serve, *serve.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            used = process.memory_full_info()
            sizes["API" if process == serve else _role(process)].append((used.pss, used.rss))
    return sizes


def _role(process: psutil.Process) -> str:
    words = process.cmdline()
    if "work" in words:
        return "worker"
    return "keepers" if any(word.endswith("keeper.py") for word in words) else process.name().removesuffix("-server")


if __name__ == "__main__":
    main()
