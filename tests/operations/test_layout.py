"""The layers in `pyproject.toml` hold."""

import subprocess
import sys
from pathlib import Path


def test_imports_point_down():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0 and "1 kept" in done.stdout, done.stdout
