import hashlib
import importlib
import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.clients.models import ModelServer
from tests.clients.sdk import sdk_of

# Before either library is imported: each would otherwise report to its makers.
os.environ |= {"MEM0_TELEMETRY": "False", "LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}


@pytest.fixture(scope="session")
def mem0(tmp_path_factory):
    requirements = Path(__file__).with_name("mem0-requirements.txt")
    folder = Path(sys.prefix) / f"mem0-{hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=sys.prefix) as scratch:
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
            subprocess.run([*install, "--requirement", requirements, "--target", f"{scratch}/new"], check=True)
            Path(scratch, "new").rename(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEM0_DIR", str(tmp_path_factory.mktemp("mem0")))
        patch.setattr(sys, "path", [*sys.path, str(folder)])
        yield importlib.import_module("mem0")


@pytest.fixture
def sdk(person):
    """With all three scopes."""
    return sdk_of(person)


@pytest.fixture
def backend(admin):
    """An application's key, which acts as any user."""
    return admin.with_scopes("read", "write", "govern", any_user=True)


@pytest.fixture
def new_handle():
    return lambda: f"Zoë.{uuid.uuid4().hex}@example.com"


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server
