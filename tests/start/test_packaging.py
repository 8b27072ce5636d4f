"""Installs of the package itself. The dependencies are borrowed from the environment that runs the tests."""

import shutil
import site
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.start.harness import REPOSITORY


def run(*words, cwd=None):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_sources(folder):
    """Copy what the image's build is given, so that this also finds a file missing from `.dockerignore`."""
    folder.mkdir()
    for line in (REPOSITORY / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            source = REPOSITORY / line[1:]
            if source.is_dir():
                shutil.copytree(source, folder / line[1:], ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(source, folder)


def as_wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)  # by way of the source distribution
    return next(source.glob("dist/*.whl"))


def as_repository(source):
    run("git", "init", "--quiet", cwd=source)
    shutil.copy(REPOSITORY / ".gitignore", source)
    run("git", "add", ".", cwd=source)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    run("git", *author, "commit", "--quiet", "--message", "Test", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_repository])
def test_an_installed_package_serves_outside_the_checkout(package, tmp_path, launch):
    source, home = tmp_path / "source", tmp_path / "my environment"
    copy_sources(source)
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    # A folder named in a .pth file lends its packages but not its own .pth files, one of which leads to the checkout.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile")
    run(python, "-m", "pip", "install", *options, package(source))
    shutil.rmtree(source)
    assert Path(run(python, "-c", "import trodden; print(trodden.__file__)", cwd=home).strip()).is_relative_to(home)

    serve = launch(home / "bin" / "trodden", "serve", "--port", 0)
    key = serve.line(r"^Admin key: (\S+)\n")
    assert serve.post("remember", key, text="My bicycle is green.", wait=True)["status"] == "done"
    assert "green" in serve.post("resolve", key, query="What colour is my bicycle?")["context"]
    page, ticket = serve.line(r"^(http\S+#ticket=\S+)\n").split("#ticket=")
    assert all(httpx.get(page + file).is_success for file in ("", "views/home.js", "styles/base.css", "sample.json"))
    session = httpx.post(f"{page}session", headers={"Authorization": f"Bearer {ticket}"}).json()["key"]
    assert session != key and "green" in serve.post("resolve", session, query="My bicycle")["context"]
    assert serve.stop() == 0


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    lines = (REPOSITORY / "constraints.txt").read_text().splitlines()
    pairs = [line.split("==") for line in lines if not line.startswith("#")]
    pins = {canonicalize_name(name): version for name, version in pairs}
    for requirement in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["dev"]]):
        pin = pins.get(canonicalize_name(requirement.name))
        assert pin and pin in requirement.specifier, f"constraints.txt needs a version for {requirement}"
