"""Anthropic's messages."""

import json

import anthropic
from anthropic.types import Message, OutputConfigParam

from trodden.providers.language import failures
from trodden.providers.language.model import TIMEOUT_S, Prompt, RawReply

_CUT_OFF = ("max_tokens", "model_context_window_exceeded", "pause_turn")


class AnthropicWire:
    def __init__(self, model: str, key: str, base_url: str | None) -> None:
        self._model = model
        self._client = anthropic.AsyncAnthropic(
            api_key=key, base_url=base_url or "https://api.anthropic.com", timeout=TIMEOUT_S, max_retries=0
        )

    async def send(self, prompt: Prompt) -> RawReply:
        try:
            message = await self._client.messages.create(
                model=self._model,
                system=prompt.system or anthropic.omit,
                messages=[{"role": "user", "content": prompt.text}],
                max_tokens=prompt.max_tokens,
                output_config=_format(prompt),
            )
        except anthropic.APIStatusError as error:
            raise failures.rejected(error.status_code, error.response.headers) from None
        except anthropic.APIConnectionError:
            raise failures.unreachable() from None
        except (anthropic.APIError, json.JSONDecodeError, UnicodeDecodeError):
            raise failures.foreign() from None
        return _read(message)

    async def close(self) -> None:
        await self._client.close()


def _format(prompt: Prompt) -> OutputConfigParam | anthropic.Omit:
    if prompt.schema is None:
        return anthropic.omit
    return {"format": {"type": "json_schema", "schema": dict(prompt.schema)}}


def _read(message: Message) -> RawReply:
    # The SDK does not check a reply against its types, and a wrong base URL can answer 200 with anything.
    try:
        text = "".join(block.text for block in message.content if block.type == "text")
        tokens = (int(message.usage.input_tokens), int(message.usage.output_tokens))
    except (AttributeError, TypeError, ValueError):
        raise failures.foreign() from None
    if message.stop_reason == "refusal":
        return RawReply(text, "refused", *tokens)
    return RawReply(text, "cut_off" if message.stop_reason in _CUT_OFF else "complete", *tokens)
