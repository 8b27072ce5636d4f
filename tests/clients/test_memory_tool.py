import anthropic
import pytest
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from tests.clients.models import Uses, provider
from tests.clients.sdk import async_sdk_of, sdk_of
from trodden_client import with_memory
from trodden_client.memory_tool import AsyncMemoryTool, MemoryTool

NOTES = "/memories/notes.md"


@pytest.fixture
def tool(agent):
    return MemoryTool(sdk_of(agent))


def do(tool, command, **fields):
    return tool.call({"command": command, **fields})


def content(tool, path=NOTES):
    return "\n".join(line.partition("\t")[2] for line in do(tool, "view", path=path).split("\n")[1:])


def test_files_behave_as_in_anthropics_own_implementation(tool, tmp_path):
    reference = BetaLocalFilesystemMemoryTool(str(tmp_path))
    commands = [
        {"command": "create", "path": NOTES, "file_text": "  # Van\r\n\n\tcolour: red\nseats: 青岛  \n"},
        {"command": "create", "path": NOTES, "file_text": "again"},
        {"command": "str_replace", "path": NOTES, "old_str": "red", "new_str": "blue"},
        {"command": "str_replace", "path": NOTES, "old_str": "blue", "new_str": "red"},
        {"command": "str_replace", "path": NOTES, "old_str": "red", "new_str": "red"},
        {"command": "str_replace", "path": NOTES, "old_str": "red", "new_str": "blue"},
        {"command": "str_replace", "path": NOTES, "old_str": "e", "new_str": "x"},
        {"command": "str_replace", "path": NOTES, "old_str": "green", "new_str": "x"},
        {"command": "insert", "path": NOTES, "insert_line": 2, "insert_text": "doors: 4 […]\n"},
        {"command": "insert", "path": NOTES, "insert_line": 99, "insert_text": "x"},
        {"command": "create", "path": "/memories/a/b/empty.md", "file_text": ""},
        {"command": "create", "path": f"{NOTES}/inside", "file_text": ""},
        {"command": "rename", "old_path": "/memories/a", "new_path": "/memories/c"},
        {"command": "rename", "old_path": "/memories/c/b/empty.md", "new_path": NOTES},
        {"command": "create", "path": "/memories/../outside", "file_text": "x"},
        {"command": "delete", "path": "/memories/c"},
        {"command": "delete", "path": "/memories/c"},
        {"command": "delete", "path": NOTES},
        {"command": "create", "path": NOTES, "file_text": "  # Van\r\n\n\tcolour: red\nseats: 青岛  \n"},
    ]
    views = [{"command": "view", "path": path} for path in (NOTES, "/memories/a/b/empty.md", "/memories/c/b/empty.md")]

    def outcome(each, command):
        try:
            return each.call(command)
        except ToolError:
            return None

    for command in commands:
        assert (outcome(tool, command) is None) == (outcome(reference, command) is None), command
        assert [outcome(tool, view) for view in views] == [outcome(reference, view) for view in views], command
    part = {**views[0], "view_range": [2, 3]}
    assert tool.call(part) == reference.call(part)


def test_a_directory_lists_two_levels_and_bad_commands_are_tool_errors(tool):
    assert do(tool, "view", path="/memories").endswith("\n0B\t/memories")
    for path in ("a/b/c.md", "a/d.md", ".hidden"):
        do(tool, "create", path=f"/memories/{path}", file_text="four")
    assert do(tool, "view", path="/memories/").split("\n")[1:] == [
        "12B\t/memories",
        "8B\t/memories/a/",
        "4B\t/memories/a/b/",
        "4B\t/memories/a/d.md",
    ]
    for bad in (
        {"command": "view"},
        {"command": "view", "path": "/memories-old"},
        {"command": "delete", "path": "/memories"},
        {"command": "rename", "old_path": "/memories/a", "new_path": "/memories/a/b/e"},
        {"command": "create", "path": f"/memories/{'long' * 99}", "file_text": ""},
    ):
        with pytest.raises(ToolError):
            tool.call(bad)
    tool.clear_all_memory()
    assert do(tool, "view", path="/memories").endswith("\n0B\t/memories")


def test_a_file_is_searched_and_governed_like_all_else(tool, person):
    do(tool, "create", path=NOTES, file_text="The van is parked on Mill Lane.")
    do(tool, "str_replace", path=NOTES, old_str="Mill Lane", new_str="Quay Street")
    [found] = person.resolve("Where is the van parked?")["results"]
    assert "Quay Street" in found["text"] and found["origin"] == "inferred"
    person.post("/v1/revoke", ids=[found["id"]])
    with pytest.raises(ToolError, match="does not exist"):
        content(MemoryTool(sdk_of(person)))
    person.post("/v1/restore", ids=[found["id"]])
    assert content(tool) == "The van is parked on Quay Street."
    person.post("/v1/delete", ids=[found["id"]])
    assert person.memories(status="all") == []


def test_deleting_revokes_unless_it_may_erase(person):
    for erase, left in ((False, ["revoked"]), (True, [])):
        tool = MemoryTool(sdk_of(person), erase=erase)
        do(tool, "create", path=NOTES, file_text="Scratch.")
        do(tool, "delete", path=NOTES)
        assert [memory["status"] for memory in person.memories(status="all")] == left


def test_what_awaits_consent_is_neither_shown_nor_lost(person):
    tool, text = MemoryTool(sdk_of(person)), "Likes figs.\nShe is allergic to peanuts.\nDrives a van."
    assert "consents" in do(tool, "create", path=NOTES, file_text=text)
    assert content(tool) == "Likes figs.\n[…]\nDrives a van."
    with pytest.raises(ToolError, match="withheld"):
        do(tool, "str_replace", path=NOTES, old_str="figs", new_str="plums")
    with pytest.raises(ToolError, match="withheld"):
        do(tool, "rename", old_path=NOTES, new_path="/memories/other.md")
    person.consent("health", "allow")
    assert content(tool) == text


SCRIPT = [
    Uses("memory", {"command": "create", "path": NOTES, "file_text": "The van is on Mill Lane."}),
    Uses("memory", {"command": "view", "path": NOTES}),
    "Saved.",
]
RUN = {"model": "stand-in", "max_tokens": 100, "messages": [{"role": "user", "content": "Note where the van is."}]}


@pytest.mark.parametrize("stream", [False, True])
def test_the_tool_runner_drives_it_and_a_wrapped_client_keeps_no_copy_of_a_file(tool, model, agent, stream):
    model.script += SCRIPT
    client = with_memory(provider(anthropic, model), sdk_of(agent), conversation="chat", timeout=120)
    client.beta.messages.tool_runner(tools=[tool], stream=stream, **RUN).until_done()
    assert model.asked[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert "Mill Lane" in str(model.asked[-1]["messages"][-1])
    assert agent.texts(conversation="chat", layer="episodic") == ["Note where the van is.", "Saved."]


async def test_the_async_tool_runner_drives_it(model, agent):
    model.script += SCRIPT
    client = provider(anthropic, model, awaiting=True)
    await client.beta.messages.tool_runner(tools=[AsyncMemoryTool(async_sdk_of(agent))], **RUN).until_done()
    assert "Mill Lane" in str(model.asked[-1]["messages"][-1])
