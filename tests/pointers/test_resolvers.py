from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.language_server import Says
from tests.support.tool_server import ToolServer

ARTICLE = """<html><head><title>Harbour news</title><script>var tracker = 1;</script></head><body>
<nav><a href="/">Home</a> <a href="/shop">Gift shop</a></nav><article><h1>Harbour news</h1>
<p>The ferry to the island leaves at noon on weekdays, and returns before dusk whatever the weather may bring.</p>
<p>Bicycles travel free of charge, and dogs are welcome on the upper deck as long as they stay on a lead.</p>
<p>The ticket office opens an hour before each sailing, and closes ten minutes before the ropes are cast off.</p>
</article></body></html>"""
LLM_CENTS = 0.42  # 120 tokens in and 30 out, at the tests' prices


def pdf_of(text):
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}xref\n0 5\n{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()


def fetched(me, site, body, content_type):
    return me.ask(me.page(site.put("/", body, content_type=content_type)))


def test_html_becomes_its_readable_text(me, site):
    value = fetched(me, site, ARTICLE, "text/html")["value"]
    assert "leaves at noon" in value and "upper deck" in value
    assert not any(noise in value for noise in ("<", "tracker", "Gift shop"))


@pytest.mark.parametrize(
    ("body", "content_type", "value"),
    [
        ("<p>Open today.</p>", "text/html", "Open today."),
        ("Café “5”".encode("cp1252"), "text/plain; charset=iso-8859-1", "Café “5”"),
        ('<meta charset="shift_jis"><p>東京の天気</p>'.encode("shift_jis"), "text/html", "東京の天気"),
        ("naïve".encode("utf-16"), "text/plain; charset=nonsense", "naïve"),
        (b'\xef\xbb\xbf{"a": ["x\\u0000y"]}', "application/ld+json", {"a": ["xy"]}),
        ("{broken", "application/json", "{broken"),
        (pdf_of("The lease ends in May."), "application/octet-stream", "The lease ends in May."),
    ],
    ids=["fragment", "header charset", "meta charset", "byte-order mark", "json", "bad json", "pdf"],
)
def test_charsets_json_and_pdf_are_read(me, site, body, content_type, value):
    assert fetched(me, site, body, content_type)["value"] == value


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        (b"\x89PNG\x00", "image/png", "not text"),
        (b"%PDF-1.4 cut", "", "damaged"),
        ("[" * 99 + "]" * 99, "application/json", "nested"),
    ],
    ids=["image", "pdf", "json"],
)
def test_what_cannot_be_read_is_a_failure(me, site, body, content_type, cause):
    answer = fetched(me, site, body, content_type)
    assert answer["value"] is None and cause in answer["degraded"][0]


@pytest.mark.parametrize("validator", [{"etag": '"1"'}, {"last_modified": "Mon, 02 Mar 2026 09:00:00 GMT"}])
def test_a_stale_page_is_asked_for_conditionally_unless_forced(me, site, validator):
    page = me.page(site.put("/", "one", **validator))
    me.ask(page)
    me.age(page, 1000)
    site.pages["/"].body = b"two"
    answer = me.ask(page)
    assert (answer["value"], answer["provenance"][0]["state"]) == ("one", "revalidated") and answer["age_s"] < 500
    assert me.ask(page, force=True)["value"] == "two"


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("$.items[0].name", "a"),
        ("items[*].name", ["a", "b"]),
        ("/items/-1/name", "b"),
        ("$['x.y']", None),
        ("none[*].n", []),
    ],
)
def test_select_takes_a_part(me, path, value):
    blob = me.point("blob", {"json": {"items": [{"name": "a"}, {"name": "b"}], "x.y": None, "none": []}})
    assert me.ask(me.point("select", {"path": path}, [blob]), on_downgrade="error")["value"] == value


def test_select_fails_where_nothing_is_and_join_has_three_forms(me):
    inputs = [me.point("blob", {"text": "a"}), me.point("blob", {"json": {"b": 1}})]
    assert me.denied(me.point("select", {"path": "c"}, inputs[1:]), on_downgrade="error")["status"] == 502
    assert me.ask(me.point("join", {}, inputs))["value"] == ["a", {"b": 1}]
    assert me.ask(me.point("join", {"names": ["x", "y"]}, inputs))["value"] == {"x": "a", "y": {"b": 1}}
    assert me.ask(me.point("join", {"separator": "|"}, inputs))["value"] == 'a|{"b": 1}'


def test_search_speaks_searxng(me, site):
    hits = [{"title": f"T{n}", "url": f"https://a.invalid/{n}", "content": "C", "engine": "e"} for n in range(9)]
    site.put("/search", {"results": hits})
    value = me.ask(me.point("search", {"query": "tides & times", "limit": 2, "server": site.url}))["value"]
    assert value == [{"title": f"T{n}", "url": f"https://a.invalid/{n}", "content": "C"} for n in range(2)]
    assert parse_qs(urlsplit(site.seen[0].target).query) == {"q": ["tides & times"], "format": ["json"]}
    assert "TRODDEN_SEARXNG_URL" in me.ask(me.point("search", {"query": "tides"}))["degraded"][0]


def test_llm_is_priced_from_tokens_and_paid_again_only_when_an_input_changes(me, site, model):
    page = me.page(site.put("/", "Ferry at noon."))
    summary = me.point("llm", {"prompt": "Summarise.", "max_tokens": 50}, [page])
    first = me.ask(summary, budget_cents=5)
    assert (first["value"], first["tier"], first["cost_cents"]) == ("A summary.", "L4", LLM_CENTS)
    assert "Ferry at noon." in model.asked[0].prompt
    assert me.ask(summary, max_stale_s=0, on_downgrade="error")["cost_cents"] == 0
    site.put("/", "Ferry at one.")
    assert me.ask(summary, max_stale_s=0, budget_cents=5)["cost_cents"] == LLM_CENTS
    assert (len(model.asked), len(site.seen)) == (2, 3)


def test_a_cut_off_reply_is_a_failure_that_is_paid_for_once(me, model):
    model.default = Says("Half a", "cut_off")
    answer = me.ask(me.point("llm", {"prompt": "Write.", "max_tokens": 50}), budget_cents=5)
    assert (answer["value"], answer["cost_cents"], len(model.asked)) == (None, LLM_CENTS, 1)


@pytest.fixture(scope="module")
def tools():
    with ToolServer() as server:
        yield server


def test_a_tool_is_a_write_until_its_server_calls_it_read_only(me, tools):
    slots = me.point("mcp", {"server": tools.url, "tool": "free_slots", "arguments": {"day": "Friday"}})
    assert slots["effect"] == "write"
    answer = me.ask(slots)
    assert answer["value"] == ["Friday 10:00", "Friday 15:30"]
    assert answer["results"][0]["effect"] == me.memory(slots["id"])["effect"] == "read"
    assert me.ask(slots)["tier"] == "L1"


def test_any_other_tool_runs_once_for_each_approval(me, tools):
    book = me.point(
        "mcp", {"server": tools.url, "tool": "book", "arguments": {"slot": "noon"}}, description="Book a slot"
    )
    assert me.resolve("Book a slot")["results"][0]["resolved"]["value"] is None
    assert me.denied(book)["code"] == me.denied(book, force=True)["code"] == "approval_required"
    assert tools.booked == []
    me.approve(book)
    assert me.ask(book)["value"] == me.ask(book)["value"] == "Booked noon."
    assert me.denied(book, force=True)["status"] == 403 and tools.booked == ["noon"]


def test_a_tools_failure_an_unknown_tool_and_a_server_that_is_not_mcp_are_failures(me, tools, site):
    for server, tool, cause in [
        (tools.url, "free_slots", "an error"),
        (tools.url, "nope", "no tool"),
        (site.put("/", "hi"), "t", "MCP"),
    ]:
        assert cause in me.denied(me.point("mcp", {"server": server, "tool": tool}), on_downgrade="error")["detail"]
