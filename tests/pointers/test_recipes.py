import base64
import hashlib
import subprocess
import sys

import pytest

from trodden.domain.errors import StartupError
from trodden.pointers.registry import load_resolvers
from trodden.settings import Settings


def refusal(me, resolver, args, inputs=()):
    recipe = {"resolver": resolver, "args": args, "description": "A pointer", "inputs": list(inputs)}
    problem = me.refused("/v1/remember", pointer=recipe)
    assert problem["status"] == 422
    return problem["detail"]


def test_the_key_is_the_hash_of_the_canonical_recipe_and_remembering_runs_nothing(me, site):
    url = site.put("/é", "hello")
    page = me.page(url)
    assert (page["layer"], page["kind"], page["effect"], page["origin"]) == ("pointer", "pointer", "read", "observed")
    assert (
        page["key"]
        == hashlib.sha256(f'{{"args":{{"url":"{url}"}},"inputs":[],"resolver":"http"}}'.encode()).hexdigest()
    )
    joined = me.point("join", inputs=[page])
    assert (
        joined["key"]
        == hashlib.sha256(f'{{"args":{{}},"inputs":["{page["key"]}"],"resolver":"join"}}'.encode()).hexdigest()
    )
    assert site.seen == [] and me.memory(page["id"])["key"] == page["key"]


def test_the_same_recipe_is_the_same_pointer_and_the_latest_description_wins(me, site):
    first = me.point("mcp", {"server": site.url, "tool": "t", "arguments": {"a": 1.0, "b": 2}})
    again = me.point(
        "mcp", {"arguments": {"b": 2, "a": 1}, "tool": "t", "server": site.url, "credential": None}, description="New"
    )
    assert (again["id"], again["text"]) == (first["id"], "New")
    assert len(me.get("/v1/pointers")["items"]) == 1


@pytest.mark.parametrize(
    ("resolver", "args", "cause"),
    [
        ("gopher", {}, "no `gopher`"),
        ("http", {}, "pointer.args.url"),
        ("http", {"url": "https://a.invalid", "depth": 2}, "pointer.args.depth"),
        ("http", {"url": "file:///notes"}, "http://"),
        ("http", {"url": ""}, "http://"),
        ("http", {"url": "https://a.invalid", "headers": {"Authorization": "x"}}, "credential"),
        ("http", {"url": "https://a.invalid", "headers": {"a": "b\r\nc: d"}}, "one line"),
        ("http", {"url": "https://a.invalid/?api_key=9f8Zk2Lq81xWv03Tt7Yb"}, "secret"),
        ("http", {"url": "https://a.invalid", "credential": "unknown"}, "No credential"),
        ("mcp", {"server": "https://a.invalid", "tool": "t", "arguments": {"n": 2**60}}, "number"),
        ("blob", {"text": "a", "json": 1}, "exactly one"),
        ("blob", {"base64": "!!"}, "base64"),
        ("select", {"path": "$..a"}, "pointer.args.path"),
        ("select", {"path": "a"}, "takes 1 input"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(me, resolver, args, cause):
    assert cause in refusal(me, resolver, args)
    assert me.get("/v1/pointers")["items"] == []


def test_loopback_is_refused_unless_the_operator_allows_it(person, site):
    assert "TRODDEN_FETCH_ALLOW" in refusal(person, "http", {"url": site.url})


def test_a_graph_has_bounds_and_only_the_users_own_inputs(me, home, new_asker):
    chain = [me.point("blob", {"text": "leaf"})]
    for _ in range(7):
        chain.append(me.point("join", inputs=chain[-1:]))
    assert "too deep" in refusal(me, "join", {}, [chain[-1]["key"]])
    assert "too wide" in refusal(me, "join", {}, [chain[0]["key"]] * 33)
    assert "twice" in refusal(me, "join", {}, [chain[0]["key"], chain[0]["id"]])
    other = new_asker(home)
    assert "inputs.0" in refusal(other, "join", {}, [chain[0]["key"]])
    assert other.denied(chain[0])["status"] == 404
    assert me.ask(chain[-1])["value"] == [[[[[[["leaf"]]]]]]]


@pytest.mark.parametrize("value", ["", "text", {"b": [1, None], "a": 2.5}, 0])
def test_a_blob_gives_back_what_was_stored(me, value):
    answer = me.ask(me.point("blob", {"text" if isinstance(value, str) else "json": value}), max_stale_s=0, force=True)
    assert (answer["value"], answer["age_s"], answer["degraded"]) == (value, 0, [])


def test_a_blob_holds_bytes(me):
    content = {"media_type": "image/png", "base64": base64.b64encode(bytes(range(256))).decode()}
    answer = me.ask(me.point("blob", content))
    assert answer["value"] == content and content["base64"][:20] not in answer["context"]


def test_resolvers_are_listed_with_schema_effect_and_cost(me):
    listed = {item["name"]: item for item in me.get("/v1/resolvers")["items"]}
    assert set(listed) == {"blob", "http", "mcp", "search", "llm", "recall", "select", "join"}
    for name, item in listed.items():
        assert item["effect"] in ("pure", "read", "write") and item["cost"]
        me.home.service.pointers.resolvers[name].args.model_validate(item["schema"]["examples"][0])


PLUG_IN = """
from trodden.pointers.resolver import Args, Resolver, Result
class Words(Args):
    text: str
class Shout(Resolver[Words]):
    name, description, args, effect = "{name}", "Upper case.", Words, "pure"
    async def run(self, args, run):
        return Result(value=args.text.upper() if args.text else 1 / 0)
"""


def install(folder, monkeypatch, name):
    (folder / f"plug_{name}.py").write_text(PLUG_IN.format(name=name))
    (folder / "plug-1.dist-info").mkdir()
    (folder / "plug-1.dist-info/METADATA").write_text("Name: plug\nVersion: 1\n")
    (folder / "plug-1.dist-info/entry_points.txt").write_text(f"[trodden.resolvers]\nshout = plug_{name}:Shout\n")
    monkeypatch.syspath_prepend(folder)


def test_a_resolver_plugs_in_by_entry_point_and_its_bug_is_a_visible_failure(me, tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, "shout")
    monkeypatch.setattr(me.home.service.pointers, "resolvers", load_resolvers(Settings()))
    assert me.ask(me.point("shout", {"text": "hi"}))["value"] == "HI"
    assert "ZeroDivisionError" in me.denied(me.point("shout", {"text": ""}), on_downgrade="error")["detail"]


def test_a_plug_in_cannot_take_a_built_in_name(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, "http")
    with pytest.raises(StartupError, match="in use"):
        load_resolvers(Settings())


def test_no_resolvers_library_is_imported_until_it_runs():
    code = "import sys, trodden.api.app, trodden.worker.handlers; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "trodden.pointers.registry" in loaded
    assert not {"trafilatura", "pypdf", "obstore", "openai", "trodden.pointers.resolvers.mcp_session"} & set(loaded)
