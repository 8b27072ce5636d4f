"""OpenAI's chat completions, which Ollama, vLLM and llama.cpp also serve."""

import json

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam
from openai.types.shared_params import ResponseFormatJSONSchema

from trodden.providers.language import failures
from trodden.providers.language.model import TIMEOUT_S, Prompt, RawReply


class OpenAIWire:
    def __init__(self, model: str, key: str, base_url: str | None) -> None:
        self._model = model
        self._client = openai.AsyncOpenAI(
            api_key=key, base_url=base_url or "https://api.openai.com/v1", timeout=TIMEOUT_S, max_retries=0
        )

    async def send(self, prompt: Prompt) -> RawReply:
        messages: list[ChatCompletionMessageParam] = [{"role": "user", "content": prompt.text}]
        if prompt.system:
            messages.insert(0, {"role": "system", "content": prompt.system})
        try:
            completion = await self._client.chat.completions.create(
                model=self._model,
                messages=messages,
                max_completion_tokens=prompt.max_tokens,
                response_format=_format(prompt),
            )
        except openai.APIStatusError as error:
            raise failures.rejected(error.status_code, error.response.headers) from None
        except openai.APIConnectionError:
            raise failures.unreachable() from None
        except (openai.APIError, json.JSONDecodeError, UnicodeDecodeError):
            raise failures.foreign() from None
        return _read(completion)

    async def close(self) -> None:
        await self._client.close()


def _format(prompt: Prompt) -> ResponseFormatJSONSchema | openai.Omit:
    if prompt.schema is None:
        return openai.omit
    return {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": dict(prompt.schema)}}


def _read(completion: ChatCompletion) -> RawReply:
    # The SDK does not check a reply against its types, and a wrong base URL can answer 200 with anything.
    try:
        choice, usage = completion.choices[0], completion.usage
        text = "".join([choice.message.content or ""])
        tokens = (int(usage.prompt_tokens or 0), int(usage.completion_tokens or 0)) if usage else (0, 0)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        raise failures.foreign() from None
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return RawReply(text, "refused", *tokens)
    return RawReply(text, "cut_off" if choice.finish_reason == "length" else "complete", *tokens)
