"""Caps the memory of a running Trodden's own processes, and watches that they live. It needs Linux."""

import re
import resource
from pathlib import Path

import psutil


class MemoryCap:
    def __init__(self, processes: list[psutil.Process], spare_bytes: int) -> None:
        """Each process may take `spare_bytes` more than it has now."""
        self._processes = processes
        for process in self._processes:
            most = _bytes(process, "VmData") + spare_bytes
            resource.prlimit(process.pid, resource.RLIMIT_DATA, (most, most))

    def all_alive(self) -> bool:
        return all(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in self._processes)

    def peak_bytes(self) -> int:
        """The most that any one of them has had resident since this was last asked."""
        peak = max(_bytes(process, "VmHWM") for process in self._processes)
        for process in self._processes:
            Path(f"/proc/{process.pid}/clear_refs").write_text("5")
        return peak


def _bytes(process: psutil.Process, field: str) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) * 1024
