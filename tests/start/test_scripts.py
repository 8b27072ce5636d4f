"""The scripts, run on a tiny project in place of Trodden, so that an install is quick and needs no network."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.start.harness import REPOSITORY

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""

BACKEND = """
import os, zipfile

def build_editable(folder, *_, **__):
    name = "trodden-1-py3-none-any.whl"
    files = {
        "trodden.pth": os.getcwd(),
        "trodden-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: trodden\\nVersion: 1\\nProvides-Extra: dev\\n",
        "trodden-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
        "trodden-1.dist-info/entry_points.txt": "[console_scripts]\\ntrodden = trodden:main\\n",
        "trodden-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name
"""

ECHO = """
import os, sys

def main():
    print(os.path.basename(__file__), sys.argv[1:])
    sys.exit(os.environ.get("FAILING") == os.path.basename(__file__))

if __name__ == "__main__":
    main()
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("scripts") / "a clone"
    shutil.copytree(REPOSITORY / "scripts", root / "scripts")
    (root / "benchmarks").mkdir()
    files = {"pyproject.toml": PROJECT, "backend.py": BACKEND, "constraints.txt": ""}
    files |= {f"{name}.py": ECHO for name in ("trodden", "ruff", "mypy", "pytest", "benchmarks/speed")}
    for name, text in files.items():
        (root / name).write_text(text)
    assert script(root, "test").returncode == 0
    return root


def script(root, name, *arguments, **variables):
    environment = os.environ | {"PYTHON": sys.executable, "PIP_NO_INDEX": "1"} | variables
    command = [root / "scripts" / name, *arguments]
    return subprocess.run(command, cwd=root.parent, env=environment, capture_output=True, text=True)


def test_serve_passes_its_arguments_and_installs_again_only_after_a_change(checkout):
    done = script(checkout, "serve", "--host", "a b")
    assert (done.stdout, done.stderr) == ("trodden.py ['serve', '--host', 'a b']\n", "")

    (checkout / "pyproject.toml").write_text(PROJECT.replace("requires = []", 'requires = ["not a requirement!"]'))
    failed = script(checkout, "serve")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "Cannot install the Python packages: " in failed.stderr.splitlines()[-1]
    assert "invalid" in failed.stderr.splitlines()[-1].lower()

    (checkout / "pyproject.toml").write_text(PROJECT)
    assert "Installing" in script(checkout, "serve").stderr
    (checkout / "constraints.txt").write_text("# changed")
    assert "Installing" in script(checkout, "bench", "speed").stderr
    assert script(checkout, "serve").stderr == ""


@pytest.mark.parametrize("failing", ["ruff.py", "mypy.py", "pytest.py"])
def test_the_test_script_runs_every_check_and_fails_if_one_does(checkout, failing):
    done = script(checkout, "test", "-k", "a and b", FAILING=failing)
    assert done.returncode == 1
    assert [line for line in done.stdout.splitlines() if not line.startswith("==")] == [
        "ruff.py ['check']",
        "ruff.py ['format', '--check']",
        "mypy.py []",
        "pytest.py ['-k', 'a and b']",
    ]


def test_bench_runs_a_benchmark_by_name_and_lists_them_otherwise(checkout):
    assert script(checkout, "bench", "speed", "some folder").stdout == "speed.py ['some folder']\n"
    unknown = script(checkout, "bench", "sped")
    assert unknown.returncode == 2
    assert "speed" in unknown.stderr


def test_a_missing_python_is_named(checkout):
    done = script(checkout, "serve", PYTHON="false")
    assert done.returncode == 1
    assert "Python 3.11 or later" in done.stderr
