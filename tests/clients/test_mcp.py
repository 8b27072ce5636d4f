"""`/mcp` and `trodden mcp`, as the official client sees them."""

import re
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.clients.sdk import NO_CERTIFICATES
from tests.support.replica import ADMIN_KEY
from trodden.api.mcp import tools
from trodden.assemble.tokens import count_tokens
from trodden.commands.welcome import local_key_file
from trodden.domain.limits import MAX_BODY_BYTES
from trodden.settings import Settings

AGENT_TOOLS = {"resolve", "remember", "correct", "revoke", "feedback"}
JSON = {"Accept": "application/json"}


@asynccontextmanager
async def connect(client, mode="auto"):
    headers = {"Authorization": f"Bearer {client.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, **NO_CERTIFICATES) as http,
        Client(streamable_http_client(f"{client.url}/mcp", http_client=http), mode=mode) as mcp,
    ):
        yield mcp


async def names(mcp):
    return {tool.name for tool in (await mcp.list_tools()).tools}


async def use(mcp, tool, *, fails=False, **arguments):
    result = await mcp.call_tool(tool, arguments)
    [block] = result.content
    assert result.is_error == fails, block.text
    return block.text


def id_beside(words, reply):
    return re.search(r"mem_\w+", next(line for line in reply.splitlines() if words in line))[0]


def rpc(tool, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_model_can_use_every_verb_from_the_replies_alone(person, mode):
    async with connect(person, mode) as mcp:
        assert await use(mcp, "resolve", query="Where is the spare key?") == "Nothing relevant is remembered."
        await use(mcp, "remember", fact="The spare key is under the flowerpot.")
        wrong = id_beside("flowerpot", await use(mcp, "resolve", query="Where is the spare key?"))
        await use(mcp, "correct", id=wrong, text="The spare key is in the shed.")
        reply = await use(mcp, "resolve", query="Where is the spare key?")
        assert "flowerpot" not in reply
        assert await use(mcp, "feedback", recall_id=reply.rpartition(" ")[2], helped=True) == "Counted."
        await use(mcp, "revoke", ids=[id_beside("shed", reply)])
        assert "shed" not in await use(mcp, "resolve", query="Where is the spare key?")

        stored = await use(mcp, "remember", text="I live in York.")
        assert "Remembered" in stored
        turn = id_beside("Stored as", stored)
        assert "Would delete" in await use(mcp, "delete", ids=[turn], dry_run=True)
        assert person.found("York")
        await use(mcp, "delete", ids=[turn])
    assert not any("York" in text for text in person.texts(status="all"))


async def test_a_key_sees_and_runs_only_the_tools_of_its_scopes(person, agent):
    memory = person.fact("The gate code is on the fridge.")
    async with connect(person) as mcp:
        listed = {tool.name: tool.annotations for tool in (await mcp.list_tools()).tools}
    assert listed.keys() == {*AGENT_TOOLS, "delete"}
    assert {name for name, hints in listed.items() if hints.read_only_hint} == {"resolve"}
    assert {name for name, hints in listed.items() if hints.destructive_hint} == {"correct", "revoke", "delete"}
    async with connect(agent) as mcp:
        assert await names(mcp) == AGENT_TOOLS
        assert "`govern`" in await use(mcp, "delete", ids=[memory["id"]], fails=True)
    async with connect(person.with_scopes("read")) as mcp:
        assert await names(mcp) == {"resolve"}
        assert "`write`" in await use(mcp, "revoke", ids=[memory["id"]], fails=True)
    assert person.memory(memory["id"])["status"] == "active"


async def test_a_model_has_no_more_than_an_agents_view_even_with_the_persons_key(person, stranger):
    theirs = stranger.fact("The gate code is on the fridge.")
    async with connect(person) as mcp:
        stored = await use(mcp, "remember", fact="The user is allergic to peanuts.")
        assert "consent" in stored and "peanuts" not in stored
        recalled = await use(mcp, "resolve", query="Is the user allergic to peanuts?")
        assert "withheld" in recalled and "peanuts" not in recalled
        assert "confirms" in await use(mcp, "remember", fact="The user would enjoy pottery.", source="agent")
        assert "pottery" not in await use(mcp, "resolve", query="Would the user enjoy pottery?")
        assert "No memory has" in await use(mcp, "revoke", ids=[theirs["id"]], fails=True)


async def test_the_whole_reply_keeps_to_max_tokens(person):
    notes = [f"Shelf {n} of the workshop holds {'chisels, planes and rasps, ' * 8}and glue." for n in range(40)]
    person.remember(messages=[{"role": "user", "content": note} for note in notes], extract=False)
    async with connect(person) as mcp:
        for budget in (20, 80, 299, 300, 500, 2000):
            reply = await use(mcp, "resolve", query="What is on the workshop shelves?", max_tokens=budget, limit=40)
            assert count_tokens(reply) <= budget
            assert budget == 20 or "chisels" in reply
        assert count_tokens(reply) > 1000


async def test_bad_arguments_are_results_that_name_the_cause(agent):
    async with connect(agent) as mcp:
        assert "query" in await use(mcp, "resolve", query=" ", fails=True)
        assert "qeury: unknown field" in await use(mcp, "resolve", query="a", qeury="b", fails=True)
        assert "as_of" in await use(mcp, "resolve", query="a", as_of="someday", fails=True)
        assert "exactly one" in await use(mcp, "remember", fails=True)
        assert "10000" in await use(mcp, "remember", fact="word " * 3000, fails=True)
        with pytest.raises(MCPError, match="no tool"):
            await mcp.call_tool("forget", {})


def test_the_key_and_the_input_limits_of_other_routes_hold(agent):
    assert agent.http.post("/mcp", json={}, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert agent.http.get("/mcp").status_code == 405
    assert agent.http.post("/mcp", content=b" " * (MAX_BODY_BYTES + 1)).status_code == 413
    assert agent.http.post("/mcp", content=b"[" * 100_000).status_code == 422
    assert "error" in agent.http.post("/mcp", json={"not": "a request"}, headers=JSON).json()
    body = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"remember","arguments":%s}}'
    dirty = body % rb'{"fact": "Locker\u0000 12 \ud83d"}'
    assert agent.http.post("/mcp", content=dirty, headers={**JSON, "Content-Type": "application/json"}).is_success
    assert agent.texts() == ["Locker 12 \ufffd"]


def test_any_replica_answers_with_no_handshake(agent, other_replica):
    agent.call("POST", "/mcp", json=rpc("remember", fact="The van is parked on Mill Lane."), headers=JSON)
    reply = agent.on(other_replica).http.post("/mcp", json=rpc("resolve", query="Where is the van?"), headers=JSON)
    assert "Mill Lane" in reply.text and "mcp-session-id" not in reply.headers


def test_a_bug_logs_no_remembered_text(agent, monkeypatch, caplog, capfd):
    async def broken(body, *_):
        raise RuntimeError(body.query)

    monkeypatch.setattr(tools, "answer_to", broken)
    reply = agent.call("POST", "/mcp", json=rpc("resolve", query="private words"), headers=JSON)
    logged = caplog.text + "".join(capfd.readouterr())
    assert reply["result"]["isError"] and "RuntimeError" in logged and "private words" not in f"{reply}{logged}"


def test_a_header_takes_scopes_away_and_never_adds_one(admin, agent):
    def scopes(client, asked):
        return client.call("GET", "/v1/me", headers={"Trodden-Scopes": asked})["key"]

    assert scopes(agent, "read, govern")["scopes"] == ["read"]
    assert not scopes(admin, "read,write,govern")["admin"]
    assert agent.http.get("/v1/me", headers={"Trodden-Scopes": "reed"}).status_code == 422


def test_the_sdk_is_not_loaded_until_it_is_used():
    code = "import sys, trodden.cli, trodden.api.app; print('mcp.server' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def stdio(folder, *arguments, **environment):
    command = str(Path(sys.executable).with_name("trodden"))
    environment["TRODDEN_DATA_DIR"] = str(folder)
    return Client(StdioServerParameters(command=command, args=["mcp", *arguments], env=environment))


def serving(replica, folder):
    """What `trodden serve` leaves in its data folder while it runs."""
    return local_key_file(Settings(data_dir=folder), replica.url, ADMIN_KEY)


async def test_stdio_needs_no_set_up_acts_as_an_agent_and_outlives_restarts(person, replica, other_replica, tmp_path):
    async with stdio(tmp_path, "--user", person.handle) as mcp:
        assert await names(mcp) == AGENT_TOOLS
        assert "trodden serve" in await use(mcp, "resolve", query="Where is the van?", fails=True)
        with serving(replica, tmp_path):
            memory_id = id_beside("Mill Lane", await use(mcp, "remember", fact="The van is parked on Mill Lane."))
            assert "`govern`" in await use(mcp, "delete", ids=[memory_id], fails=True)
        with serving(other_replica, tmp_path):
            assert "Mill Lane" in await use(mcp, "resolve", query="Where is the van?")
            with pytest.raises(MCPError, match="no tool"):
                await mcp.call_tool("forget", {})
    assert person.texts() == ["The van is parked on Mill Lane."]


async def test_stdio_reaches_a_server_by_url_and_never_exceeds_the_key(person, tmp_path):
    key = person.with_scopes("read", "govern").key
    async with stdio(tmp_path, "--scopes", "read,write,govern", TRODDEN_URL=person.url, TRODDEN_API_KEY=key) as mcp:
        assert await names(mcp) == {"resolve", "delete"}
