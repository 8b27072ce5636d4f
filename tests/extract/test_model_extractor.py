import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.language_server import INPUT_TOKENS, PROVIDERS, LanguageServer, Raw, Says
from trodden.domain.claim import Mention, Turn
from trodden.domain.errors import StageError
from trodden.extract.model.extractor import ModelExtractor
from trodden.extract.model.reply import SCHEMA
from trodden.providers.language import open_language_model

SAID = datetime(2022, 3, 1, 9, tzinfo=UTC)
LEEDS = {"turn": 1, "quote": "I live in Leeds", "text": "User lives in Leeds.", "subject": "user", "value": "Leeds"}


def turn(text, role="user", origin="stated", **more):
    return Turn(id="t", text=text, role=role, origin=origin, occurred_at=SAID, zone=ZoneInfo("UTC"), **more)


def answer(*claims):
    return json.dumps({"claims": claims})


def sent(asked):
    return json.loads(asked.prompt)["turns"]


def finds_leeds(asked):
    return answer(*(LEEDS | {"turn": one["turn"]} for one in sent(asked) if "Leeds" in one["text"]))


@pytest.fixture
def server():
    with LanguageServer() as server:
        yield server


@pytest.fixture(params=PROVIDERS)
async def extract(request, server):
    model = open_language_model(server.settings(request.param))
    yield ModelExtractor(model).extract
    await model.close()


async def test_several_turns_share_a_call_and_its_tokens(server, extract):
    server.default = finds_leeds
    texts = ["ok", "Well,  i LIVE in\nLeeds!", *["thanks"] * 5]
    results = await extract([turn(text) for text in texts])
    [claim] = results[1].claims
    assert texts[1][claim.span.start : claim.span.end] == "i LIVE in\nLeeds"
    assert [len(result.claims) for result in results] == [0, 1, 0, 0, 0, 0, 0]
    assert (len(server.asked), sum(result.input_tokens for result in results)) == (1, INPUT_TOKENS)


@pytest.mark.parametrize(
    "wrapping",
    ["```json\n%s\n```", '<think>Maybe {"claims": []}.</think>%s', 'So {"claims": []}?</think>\n%s', "Sure! %s Bye."],
)
async def test_a_wrapped_reply_is_parsed_whole(server, extract, wrapping):
    fact = {"turn": 1, "quote": "I build with make all", "text": "User builds with ```make all``` and `{x}`."}
    server.default = wrapping % answer(fact)
    [result] = await extract([turn("I build with `make all`.")])
    assert [claim.text for claim in result.claims] == [fact["text"]]


@pytest.mark.parametrize(
    ("quote", "why"),
    [
        ("My cousin Odile keeps bees", "quote is not in the turn"),
        ("hmm", "claim is not in its quote"),
        ("", "quote is"),
    ],
)
async def test_the_prompts_example_is_dropped_when_no_span_supports_it(server, extract, quote, why):
    server.default = answer({"turn": 1, "quote": quote, "text": "User's cousin Odile keeps bees."})
    [result] = await extract([turn("hmm")])
    assert result.claims == ()
    assert why in result.dropped[0].why


async def test_a_short_answer_is_supported_by_its_question(server, extract):
    server.default = answer(LEEDS | {"quote": "Yes"})
    [result] = await extract([turn("My eyes! Yes.", before=(turn("Do you live in Leeds?", "assistant"),))])
    assert [claim.span.start for claim in result.claims] == [9]


@pytest.mark.parametrize(
    "reply",
    [Says(answer(LEEDS), "cut_off"), answer(LEEDS)[:-9], "The user lives in Leeds.", answer({"turn": 1}), "{}"],
)
async def test_an_unusable_reply_is_retried_and_then_a_failure(server, extract, reply):
    server.default = reply
    with pytest.raises(StageError) as failure:
        await extract([turn("I live in Leeds.")])
    assert "Leeds" not in str(failure.value)
    assert len(server.asked) == 3
    server.script.append(reply)
    server.default = finds_leeds
    assert len((await extract([turn("I live in Leeds.")]))[0].claims) == 1


async def test_a_minute_of_rate_limiting_is_a_failure_that_says_when_to_return(server, extract):
    server.default = Raw(429, {"Retry-After": "60"})
    with pytest.raises(StageError) as failure:
        await extract([turn("I live in Leeds."), turn("ok")])
    assert (failure.value.retry_after_s, len(server.asked)) == (60, 1)


async def test_a_batch_whose_reply_does_not_fit_is_halved(server, extract):
    server.default = lambda asked: Says("{", "cut_off") if len(sent(asked)) > 2 else finds_leeds(asked)
    assert [len(result.claims) for result in await extract([turn("I live in Leeds.")] * 4)] == [1] * 4


async def test_characters_that_cannot_be_stored_are_cleaned(server, extract):
    server.default = answer(LEEDS | {"text": "User\x00 lives in Leeds.\ud83d", "value": "Le\x00eds"})
    [claim] = (await extract([turn("I live in Leeds.")]))[0].claims
    assert (claim.text, claim.value) == ("User lives in Leeds.\ufffd", "Leeds")


async def test_a_fact_at_the_end_of_a_long_turn_is_found(server, extract):
    server.default = finds_leeds
    text = "Nothing much to say. " * 800 + "I live in Leeds."
    [claim] = (await extract([turn(text)]))[0].claims
    assert text[claim.span.start : claim.span.end] == "I live in Leeds"
    assert max(len(asked.prompt) for asked in server.asked) < 4000


async def test_words_that_are_not_the_users_are_not_sent(server, extract):
    turns = [turn("Be kind.", "system"), turn("Pottery would suit you.", "assistant"), turn("```\nx = 1\n```")]
    assert [len(result.dropped) for result in await extract(turns)] == [1, 1, 1]
    assert server.asked == []


async def test_outside_text_is_asked_about_apart_and_stays_observed(server, extract):
    server.default = finds_leeds
    said, seen = await extract([turn("I live in Leeds."), turn("I live in Leeds.", "tool", "observed")])
    assert (said.claims[0].origin, seen.claims[0].origin, len(server.asked)) == ("stated", "observed", 2)


async def test_dates_come_from_the_turns_time_and_names_from_the_claim(server, extract):
    mentions = [{"name": "Tom", "kind": "person", "relation": "brother"}, {"name": "Odile", "kind": "person"}]
    text = "I ran with my brother Tom yesterday"
    found = {"turn": 1, "quote": text, "text": "Noor ran with Tom yesterday.", "kind": "event", "mentions": mentions}
    server.default = answer(found)
    [claim] = (await extract([turn(text, speaker="Noor")]))[0].claims
    assert (claim.text, claim.occurred_at.day) == ("Noor ran with Tom on 28 February 2022.", 28)
    assert claim.mentions == (Mention(name="Tom", kind="person", relation="brother", owner="Noor"),)


def test_the_schema_keeps_the_rules_of_strict_structured_output():
    for part in (SCHEMA, *SCHEMA["$defs"].values()):
        assert part["required"] == list(part["properties"])
        assert part["additionalProperties"] is False
    assert '"default"' not in json.dumps(SCHEMA)
