import os
import subprocess
import sys
from pathlib import Path


def test_the_example_runs(me):
    script = Path(__file__).parents[2] / "examples/pointers.py"
    settings = {**os.environ, "TRODDEN_URL": me.url, "TRODDEN_API_KEY": me.key}
    done = subprocess.run([sys.executable, script], env=settings, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    fresh, hurried, asked = done.stdout.strip().split("\n\n")
    assert "tier L4" in fresh and "closes at 18:00" in fresh and "Friday 17:30" in fresh
    assert "http stale" in hurried and "closes at 18:00" in hurried
    assert "<trodden-memory>" in asked and "closes at 20:00" in asked and "Friday 17:30" in asked
    assert me.get("/v1/pointers")["items"] == []
