"""The process that converts a model."""

import os
import subprocess
import sys

import psutil

from tests.start.harness import alive
from tests.support.client import eventually

FETCH = """
import pathlib, sys
from trodden.providers.bert import fetch_model
fetch_model(sys.argv[1], pathlib.Path(sys.argv[2]), print)
"""


def test_it_does_not_outlive_a_killed_start(tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    os.mkfifo(model / "config.json")
    # Opening the pipe waits for the conversion to open it, which then reads for as long as it stays open.
    with subprocess.Popen([sys.executable, "-c", FETCH, model, tmp_path]) as start, (model / "config.json").open("w"):
        converting = psutil.Process(start.pid).children()
        start.kill()
        assert converting
        eventually(lambda: not alive(converting))
