import json
import os

import pytest
from typer.testing import CliRunner

from trodden.cli import app
from trodden.domain.errors import StartupError


class Terminal:
    def __call__(self, *words, **options):
        result = self._run(words, options)
        assert result.exit_code == 0, (result.output, result.exception)
        return result.stdout

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def refusal(self, *words, **options):
        """What a command that must fail printed, and then its one line."""
        result = self._run(words, options)
        assert result.exit_code == 1 and isinstance(result.exception, StartupError | SystemExit), result.exception
        return result.output + str(result.exception)

    def _run(self, words, options):
        return CliRunner().invoke(app, [str(word) for word in words], **options)


@pytest.fixture
def bare(monkeypatch, tmp_path):
    """The command, with an empty data folder and no other setting."""
    for name in [name for name in os.environ if name.startswith("TRODDEN_") and name != "TRODDEN_CACHE_DIR"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TRODDEN_DATA_DIR", str(tmp_path))
    return Terminal()


@pytest.fixture
def trodden(bare, person, monkeypatch):
    """The command, with `person`'s key."""
    monkeypatch.setenv("TRODDEN_URL", person.url)
    monkeypatch.setenv("TRODDEN_API_KEY", person.key)
    return bare
