"""`with_memory`, on the providers' own SDKs."""

import copy
import inspect
import json

import anthropic
import openai
import pytest

from tests.clients.models import Uses, provider
from tests.clients.sdk import async_sdk_of, closed_port, sdk_of
from trodden_client import Trodden, TroddenWarning, last_recall, with_memory

FACT, QUESTION, REPLY = "The van is parked on Mill Lane.", "Where is the van parked?", "Try behind the bakery."
APIS = {
    "chat": (openai, lambda client: client.chat.completions, "messages"),
    "responses": (openai, lambda client: client.responses, "input"),
    "anthropic": (anthropic, lambda client: client.messages, "messages"),
}


def wrapped(api, model, key, *, awaiting=False, **options):
    trodden = (async_sdk_of if awaiting else sdk_of)(key)
    return with_memory(provider(APIS[api][0], model, awaiting=awaiting), trodden, timeout=120, **options)


def arguments(api, messages):
    return {"model": "stand-in", APIS[api][2]: messages, **({"max_tokens": 100} if api == "anthropic" else {})}


def ask(api, client, messages, **options):
    return APIS[api][1](client).create(**arguments(api, messages), **options)


def user(text):
    return {"role": "user", "content": text}


def turns(key):
    return [(memory["role"], memory["text"]) for memory in key.memories(layer="episodic")]


def prompt(api, body):
    """The pieces that a provider's cache compares, in order."""
    pieces = []
    for message in body[APIS[api][2]]:
        content = message.get("content") or [message]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        pieces += [(message.get("role"), json.dumps(block, sort_keys=True)) for block in blocks]
    return pieces


async def settled(value):
    return await value if inspect.isawaitable(value) else value


async def read(stream):
    return [event async for event in stream] if hasattr(stream, "__aiter__") else list(stream)


async def call_by(how, resource, options):
    if how == "stream helper":
        manager = resource.stream(**options)
        if hasattr(manager, "__aenter__"):
            async with manager as stream:
                return await read(stream)
        with manager as stream:
            return await read(stream)
    options |= {"stream": True} if "stream" in how else {}
    method = resource.with_raw_response.create if "raw" in how else getattr(resource, how.replace("stream", "create"))
    result = await settled(method(**options))
    result = await settled(result.parse()) if "raw" in how else result
    return await read(result) if "stream" in how else result


@pytest.mark.parametrize("awaiting", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("api", APIS)
async def test_every_way_of_calling_recalls_before_and_remembers_after(api, awaiting, model, agent):
    fact = agent.fact(FACT)
    for how in ("create", "parse", "stream", "stream helper", "raw", "raw stream"):
        client = wrapped(api, model, agent, awaiting=awaiting, conversation=how).with_options(timeout=120)
        messages = [user(QUESTION)]
        model.script.append(REPLY)
        result = await call_by(how, APIS[api][1](client), arguments(api, messages))

        assert "bakery" in repr(result), how
        assert messages == [user(QUESTION)]
        asked, context = prompt(api, model.asked[-1])
        assert QUESTION in asked[1] and FACT in context[1] and "<trodden-memory>" in context[1]
        assert next(result for result in last_recall().results if result.id == fact["id"]).reason
        assert agent.texts(conversation=how, layer="episodic") == [QUESTION, REPLY], how


def tool_round(api, response, output):
    """What a caller appends to the history: the SDK's own objects, and the tool's result."""
    if api == "chat":
        message = response.choices[0].message
        return [message, {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": output}]
    if api == "responses":
        call = response.output[0]
        return [call, {"type": "function_call_output", "call_id": call.call_id, "output": output}]
    result = {"type": "tool_result", "tool_use_id": response.content[0].id, "content": output}
    return [{"role": "assistant", "content": response.content}, user([result])]


@pytest.mark.parametrize("api", APIS)
def test_a_tool_loop_keeps_the_cached_prefix_and_stores_each_turn_once(api, model, agent):
    agent.fact(FACT)
    client = wrapped(api, model, agent)
    messages = [] if api == "anthropic" else [{"role": "system", "content": "Be brief."}]
    messages += [user("Good morning."), {"role": "assistant", "content": "Hello."}, user(QUESTION)]
    model.script += [Uses("locate", {"what": "van"}), REPLY, "Any time."]
    messages += tool_round(api, ask(api, client, messages), "Tracker: van at the bakery.")
    ask(api, client, messages)
    ask(api, client, [*messages, {"role": "assistant", "content": REPLY}, user("Thanks for the van.")])

    first, second, third = (prompt(api, body) for body in model.asked)
    assert FACT in first[-1][1] and second[: len(first)] == first
    assert third[: len(first) - 1] == first[:-1]
    assert [sum("trodden-memory" in piece for _, piece in each) for each in (first, second, third)] == [1, 1, 1]
    assert turns(agent) == [
        ("user", "Good morning."),
        ("assistant", "Hello."),
        ("user", QUESTION),
        ("tool", "Tracker: van at the bakery."),
        ("assistant", REPLY),
        ("user", "Thanks for the van."),
        ("assistant", "Any time."),
    ]


def test_anthropics_cache_marks_stay_ahead_of_the_context(model, agent):
    agent.fact(FACT)
    client, mark = wrapped("anthropic", model, agent), {"type": "ephemeral"}
    messages = [user([{"type": "text", "text": QUESTION, "cache_control": mark}])]
    before = copy.deepcopy(messages)
    ask("anthropic", client, messages, system="Be brief.")
    ask("anthropic", client, [user(QUESTION)], system="Be brief.", cache_control=mark)
    for body in model.asked:
        question, context = body["messages"][0]["content"]
        assert (body["system"], question) == ("Be brief.", before[0]["content"][0])
        assert "cache_control" not in context and "cache_control" not in body
    assert messages == before


def test_context_that_the_model_echoes_is_not_stored(model, agent):
    agent.fact(FACT)
    client = wrapped("responses", model, agent, remember=False)
    ask("responses", client, QUESTION)
    assert turns(agent) == []
    model.script.append(f"As I recall: {model.asked[0]['input'][-1]['content']}")
    ask("responses", wrapped("responses", model, agent), QUESTION)
    assert turns(agent) == [("user", QUESTION), ("assistant", "As I recall:")]


def test_a_stream_that_is_dropped_keeps_the_users_words_and_one_left_at_its_end_keeps_both(model, agent):
    client = wrapped("chat", model, agent)
    ask("chat", client, [user("I keep bees.")], stream=True).close()
    assert turns(agent) == [("user", "I keep bees.")]
    next(chunk for chunk in ask("chat", client, [user("I keep bees.")], stream=True) if chunk.choices[0].finish_reason)
    assert turns(agent) == [("user", "I keep bees."), ("assistant", "Noted.")]


@pytest.mark.parametrize("api", APIS)
def test_when_trodden_is_down_the_call_goes_ahead_with_a_warning(api, model):
    with closed_port() as url, pytest.warns(TroddenWarning, match="No answer from Trodden") as warned:
        client = with_memory(provider(APIS[api][0], model), Trodden(url, "key"))
        assert "Noted" in repr(ask(api, client, iter([user(QUESTION)])))
    assert model.asked[0][APIS[api][2]] == [user(QUESTION)]
    assert last_recall() is None and not any(QUESTION in str(each.message) for each in warned)


def test_a_failed_model_call_raises_as_ever_and_stores_nothing(model, agent):
    model.script.append(400)
    with pytest.raises(openai.BadRequestError):
        ask("chat", wrapped("chat", model, agent), [user(QUESTION)])
    assert turns(agent) == []


def test_each_wrapping_has_its_own_user_and_the_original_has_none(model, backend, person, stranger):
    stranger.fact(FACT)
    original, recalls = provider(openai, model), []
    theirs = with_memory(original, sdk_of(backend), user=stranger.handle, timeout=120)
    mine = with_memory(theirs, sdk_of(backend), user=person.handle, timeout=120, on_recall=recalls.append)
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    ask("chat", original, [user("Off the record.")])
    ask("chat", mine, [user([{"type": "text", "text": QUESTION}, picture])])
    assert "Mill Lane" not in json.dumps(model.asked) and len(recalls) == 1
    assert (turns(person), turns(stranger)) == ([("user", QUESTION), ("assistant", "Noted.")], [])
    with pytest.raises(TypeError, match="AsyncTrodden"):
        with_memory(provider(openai, model, awaiting=True), sdk_of(backend))
