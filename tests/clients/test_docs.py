"""The examples of docs/sdk.md, docs/mem0.md and docs/mcp.md, as they are written."""

import json
import re
import sys
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.clients.models import Uses
from tests.clients.sdk import NO_CERTIFICATES
from tests.support.replica import ADMIN_KEY
from trodden.commands.welcome import local_key_file
from trodden.settings import Settings


def examples(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture
def run(person, model, monkeypatch):
    def run(code, key=person.key):
        for name, value in {
            "TRODDEN_URL": person.url,
            "TRODDEN_API_KEY": key,
            "OPENAI_BASE_URL": f"{model.url}/v1",
            "OPENAI_API_KEY": "test-key",
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "test-key",
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, value)
        exec(code, {"__name__": "example"})

    return run


def test_the_sdks_examples_run(run, person, model, capsys):
    wrapping, verbs, memory_tool, langgraph = examples("sdk.md", "python")
    run(wrapping)
    assert "York" in json.dumps(model.asked[-1])
    run(verbs)
    assert re.search(r"(?s)after lunch.*before lunch.*No memory has", capsys.readouterr().out)
    model.script.append(Uses("memory", {"command": "create", "path": "/memories/van.md", "file_text": "Mill Lane"}))
    run(memory_tool)
    run(langgraph)
    assert len(person.texts(q="Mill Lane")) == 2


def test_the_mem0_example_runs(run, mem0, admin):
    [example] = examples("mem0.md", "python")
    run(example, admin.key)
    assert "York" in admin.call("GET", "/v1/memories", headers={"Trodden-User": "noor"})["items"][0]["text"]


async def test_the_settings_to_paste_connect(replica, agent, tmp_path):
    desktop, cursor = (json.loads(text)["mcpServers"]["trodden"] for text in examples("mcp.md", "json"))
    agent.fact("The van is parked on Mill Lane.")
    desktop["command"] = desktop["command"].replace("/path/to/.venv/bin", str(Path(sys.executable).parent))
    stdio = StdioServerParameters(**desktop, env={"TRODDEN_DATA_DIR": str(tmp_path), "TRODDEN_USER": agent.handle})
    headers = {name: value.replace("YOUR_KEY", agent.key) for name, value in cursor["headers"].items()}
    url = cursor["url"].replace("http://127.0.0.1:8000", replica.url)
    async with httpx2.AsyncClient(headers=headers, timeout=120, **NO_CERTIFICATES) as http:
        with local_key_file(Settings(data_dir=tmp_path), replica.url, ADMIN_KEY):
            for server in (stdio, streamable_http_client(url, http_client=http)):
                async with Client(server) as mcp:
                    result = await mcp.call_tool("resolve", {"query": "Where is the van?"})
                assert "Mill Lane" in result.content[0].text
