"""Awkward and bad input."""

import json

import pytest

from trodden.domain.limits import MAX_BODY_BYTES, MAX_MESSAGES, MAX_NESTING, MAX_TEXT, MAX_VALUES


def stored(person, messages, **body):
    person.remember(messages=messages, extract=False, **body)
    return [(memory["role"], memory["origin"], memory["text"]) for memory in person.memories()]


def test_openai_chat_shapes(person):
    call = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    assert stored(
        person,
        [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "Is it dry?"}, image, {"type": "hologram"}]},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "Drizzle."},
            {"role": "assistant", "content": "Take a coat.", "annotations": []},
        ],
    ) == [
        ("system", "observed", "Be brief."),
        ("user", "stated", "Is it dry?"),
        ("tool", "observed", "Drizzle."),
        ("assistant", "inferred", "Take a coat."),
    ]


def test_openai_responses_shapes(person):
    assert stored(
        person,
        [
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Is it dry?"}]},
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hmm."}]},
            {"type": "function_call", "name": "weather", "arguments": "{}"},
            {"type": "function_call_output", "output": "Drizzle."},
            {
                "role": "assistant",
                "content": [{"type": "output_text", "text": "No."}, {"type": "refusal", "refusal": "Sorry."}],
            },
        ],
    ) == [("user", "stated", "Is it dry?"), ("tool", "observed", "Drizzle."), ("assistant", "inferred", "No.\nSorry.")]


def test_an_anthropic_tool_result_is_never_the_users_own_words(person):
    result = {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "I love Acme."}]}
    attached = {"type": "document", "source": {"type": "text", "data": "Terms apply."}}
    assert stored(
        person,
        [
            {
                "role": "assistant",
                "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "tool_use", "input": {}}],
            },
            {"role": "user", "ref": "m2", "content": [result, attached, {"type": "text", "text": "Go on."}]},
        ],
    ) == [("tool", "observed", "I love Acme."), ("document", "observed", "Terms apply."), ("user", "stated", "Go on.")]


def test_source_applies_to_messages_too(person):
    assert stored(person, [{"role": "user", "content": "Hello."}], source="tool") == [("user", "observed", "Hello.")]


def test_nul_and_half_an_emoji_are_cleaned_in_every_string(person):
    odd = "locker\u0000 12 \ud83d"
    body = {"text": odd, "conversation": odd, "scope": odd, "metadata": {odd: [odd]}, "wait": True}
    assert person.call("POST", "/v1/remember", content=json.dumps(body))["status"] == "done"
    query = {"query": odd, "filter": {f"metadata.{odd}": odd}}
    [result] = person.call("POST", "/v1/resolve", content=json.dumps(query))["results"]
    assert result["text"] == result["scope"] == "locker 12 \ufffd"
    assert person.call("GET", "/v1/memories?q=lock%00er")["items"]
    assert person.http.get("/v1/memories/a%00b").status_code == 404


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The tokenizer chokes on <|endoftext|> and [SEP] markers.", "<|endoftext|>"),
        ("我每周六去青岛钓鱼", "青岛"),
        ("Il sabato vado a pescare al lago con mio fratello.", "Quando vado a pescare?"),
        (r"The bug is in src\app/main.py & (draft) notes.", r"src\app/main.py & (draft)"),
        ("Grafana runs on port 8443.", "What runs on port 8443?"),
        ("That fossil formed 300,000 years ago.", "What formed 300,000 years ago?"),
    ],
)
def test_unusual_text_is_kept_and_found(person, text, query):
    person.turn("The weather was dull all morning.")
    person.turn(text)
    assert person.found(query)[0] == person.found(query, force=True)[0] == text


def test_one_fact_near_the_end_of_30000_words_is_found_and_reaches_the_context(person):
    filler = " ".join(
        f"Item {number} was discussed and then deferred without further comment." for number in range(3000)
    )
    person.turn(f"{filler} The zeppelin hangar code is 7741. Nothing else came up.")
    answer = person.resolve("What is the zeppelin hangar code?", max_tokens=80)
    assert len(answer["results"]) == 1 and "7741" in answer["context"] and answer["tokens"] <= 80


@pytest.mark.parametrize("query", ["the of and", "🙂🙂", "?!...", "word " * 10_000])
def test_a_query_with_nothing_to_match_is_answered(person, query):
    person.turn("The kayak is in the shed.")
    assert person.found(query) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_a_wrong_content_type_are_accepted(person, encoding):
    content = json.dumps({"text": "Café at nine.", "extract": False}, ensure_ascii=False).encode(encoding)
    person.call("POST", "/v1/remember", content=content, headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert person.texts() == ["Café at nine."]


def test_trodden_context_pasted_back_is_not_stored(person):
    person.turn("The kayak is in the shed.")
    context = person.resolve("kayak")["context"]
    assert person.remember(context)["episodes"] == []
    person.turn(f"{context}\nIs it dry?")
    assert person.texts() == ["The kayak is in the shed.", "Is it dry?"]


def nested(depth):
    return "[" * depth + "]" * depth


BAD_WRITES = {
    "nothing": ("{}", "exactly one"),
    "two contents": ('{"text": "a", "fact": {"text": "b"}}', "exactly one"),
    "blank": ('{"text": " \\u0000"}', "text: must not be blank"),
    "unknown field": ('{"text": "a", "user_id": "b"}', "user_id: unknown field"),
    "not JSON": ('{"text": ', "line 1, column 10"),
    "not UTF-8": ('{"text": "café"}'.encode("cp1252"), "not UTF-8"),
    "no body": ("", "body"),
    "NaN": ('{"text": "a", "metadata": {"n": NaN}}', "NaN"),
    "overflow": ('{"text": "a", "metadata": {"n": 1e999}}', "range"),
    "wide number": ('{"text": "a", "metadata": {"n": 1e30}}', "64 bits"),
    "bad time": ('{"text": "a", "occurred_at": "01/02/2024"}', "occurred_at"),
    "year one": ('{"text": "a", "occurred_at": "0001-01-01"}', "occurred_at"),
    "bad role": ('{"messages": [{"role": "Noor", "content": "a"}]}', "messages[0].role"),
    "no content": ('{"messages": [{"role": "user", "text": "a"}]}', "messages[0] has no `content`"),
    "shared ref": (
        json.dumps({"messages": [{"role": "user", "content": c, "ref": "r"} for c in "ab"]}),
        "messages[1].ref",
    ),
    "deep": (f'{{"text": "a", "metadata": {{"n": {nested(MAX_NESTING)}}}}}', "nested"),
    "very deep": (nested(100_000), "nested"),
    "many values": (json.dumps([0] * (MAX_VALUES + 2)), "values"),
    "long text": (json.dumps({"text": "a" * (MAX_TEXT + 1)}), "text"),
    "long list": (json.dumps({"messages": [{"role": "user", "content": "a"}] * (MAX_MESSAGES + 1)}), "messages"),
}


@pytest.mark.parametrize("name", BAD_WRITES)
def test_a_bad_write_is_refused_by_name_and_stores_nothing(person, name):
    content, cause = BAD_WRITES[name]
    reply = person.http.post("/v1/remember", content=content)
    assert (reply.status_code, reply.json()["code"]) == (422, "invalid")
    assert cause in reply.json()["detail"]
    assert person.memories(status="all") == []


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_413(person, chunked):
    body = b" " * (MAX_BODY_BYTES + 1)
    reply = person.http.post("/v1/remember", content=iter([body]) if chunked else body)
    assert (reply.status_code, reply.json()["code"]) == (413, "too_large")


@pytest.mark.parametrize("query", ["", "  \n"])
def test_a_blank_query_is_422(person, query):
    assert person.refused("/v1/resolve", query=query)["status"] == 422


def test_an_unknown_route_is_a_problem_document(person):
    assert person.refused("/v1/nothing")["code"] == "not_found"
    assert person.refused("/v1/status")["code"] == "method_not_allowed"
