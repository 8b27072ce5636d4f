import subprocess
import sys
import traceback
from datetime import timedelta
from email.utils import format_datetime

import pytest

from tests.support.language_server import INPUT_TOKENS, OUTPUT_TOKENS, PROVIDERS, LanguageServer, Raw, Says
from trodden.domain.errors import StageError, StartupError
from trodden.domain.times import utcnow
from trodden.providers.language import Prompt, open_language_model
from trodden.settings import Settings

PROMPT = Prompt(text="Where does Zephyrine live?", system="Be brief.")


@pytest.fixture
def server():
    with LanguageServer() as server:
        yield server


@pytest.fixture(params=PROVIDERS)
async def model(request, server):
    model = open_language_model(server.settings(request.param))
    yield model
    await model.close()


@pytest.fixture
def pauses(monkeypatch):
    taken = []

    async def record(seconds):
        if seconds:
            taken.append(seconds)

    monkeypatch.setattr("trodden.providers.language.model.sleep", record)
    return taken


async def test_a_completion_has_its_text_and_token_counts(server, model):
    server.default = "In Leeds."
    reply = await model.ask(PROMPT, str)
    assert (reply.value, reply.input_tokens, reply.output_tokens) == ("In Leeds.", INPUT_TOKENS, OUTPUT_TOKENS)
    [asked] = server.asked
    assert (asked.prompt, asked.key, asked.body["model"]) == (PROMPT.text, "test-key", "stand-in")
    assert asked.body.get("system", asked.body["messages"][0]["content"]) == "Be brief."


async def test_a_schema_is_sent_as_structured_output(server, model):
    server.default = "{}"
    await model.ask(Prompt(text="x", schema={"type": "object"}), str)
    [asked] = server.asked
    sent = (
        asked.body["response_format"]["json_schema"]
        if asked.provider == "openai"
        else asked.body["output_config"]["format"]
    )
    assert sent["schema"] == {"type": "object"}


async def test_a_short_retry_after_is_waited_out(server, model, pauses):
    server.script.extend([Raw(429, {"Retry-After": "2"}), Raw(503), "In Leeds."])
    assert (await model.ask(PROMPT, str)).value == "In Leeds."
    assert pauses == [2, 0.5]


@pytest.mark.parametrize("as_date", [False, True])
async def test_a_long_retry_after_is_handed_to_the_caller(server, model, as_date):
    header = format_datetime(utcnow() + timedelta(seconds=1800), usegmt=True) if as_date else "1800"
    server.default = Raw(429, {"Retry-After": header})
    with pytest.raises(StageError, match="429") as failure:
        await model.ask(PROMPT, str)
    assert 1200 < failure.value.retry_after_s <= 1800
    with pytest.raises(StageError, match="429"):
        await model.ask(PROMPT, str)
    assert len(server.asked) == 1


async def test_the_tokens_of_a_wasted_attempt_are_counted(server, model):
    server.script.extend([Says("In Le", "cut_off"), "<think>Leeds?</think>\nIn Leeds."])
    reply = await model.ask(PROMPT, str)
    assert (reply.value, reply.input_tokens) == ("In Leeds.", 2 * INPUT_TOKENS)


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        (Says("Zephyrine lives in", "cut_off"), "cut off", 3),
        (Says("Not about Zephyrine.", "refused"), "refused", 3),
        ("<think>Zephyrine", "empty", 3),
        (Raw(429, {"Retry-After": "soon"}), "rate limit", 3),
        (Raw(529), "recover", 3),
        (Raw(400), "structured output", 3),
        (Raw(401), "TRODDEN_LLM_API_KEY", 1),
        (Raw(404), "TRODDEN_LLM_MODEL", 1),
        (Raw(200, {"Content-Type": "text/html"}, "<html>Zephyrine</html>"), "provider's format", 3),
        (Raw(200, body="Zephyrine"), "provider's format", 3),
        (Raw(200, body='{"choices": [], "content": null}'), "provider's format", 3),
    ],
)
async def test_a_failure_names_its_cause_and_none_of_the_prompt(server, model, pauses, reply, cause, attempts):
    server.default = reply
    with pytest.raises(StageError, match=cause) as failure:
        await model.ask(PROMPT, str)
    assert "Zephyrine" not in "".join(traceback.format_exception(failure.value))
    assert len(server.asked) == attempts


async def test_a_server_that_has_stopped_is_a_failure(server, model, pauses):
    server.__exit__()
    with pytest.raises(StageError, match="could not be reached"):
        await model.ask(PROMPT, str)


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_a_local_server_is_not_sent_the_environments_key(server, provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "meant-for-another-program")
    server.default = "ok"
    model = open_language_model(Settings(**server.options(provider) | {"llm_api_key": None}))
    await model.ask(PROMPT, str)
    await model.close()
    assert server.asked[0].key == "none"


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        ({"llm_model": None}, "TRODDEN_LLM_MODEL"),
        ({"llm_base_url": "localhost:11434"}, "TRODDEN_LLM_BASE_URL"),
        ({"llm_base_url": None, "llm_api_key": None}, "TRODDEN_LLM_API_KEY"),
    ],
)
def test_incomplete_settings_are_named_at_startup(server, change, setting):
    with pytest.raises(StartupError, match=f"^{setting}"):
        open_language_model(Settings(**server.options("openai") | change))


def test_no_sdk_is_imported_without_a_provider():
    script = (
        "import sys; from trodden.providers.language import open_language_model; from trodden.settings import Settings;"
        "print(open_language_model(Settings(llm_provider='none')), {'openai', 'anthropic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "None set()\n"
