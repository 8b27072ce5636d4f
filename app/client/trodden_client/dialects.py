"""Where each model API keeps its messages and its reply, and where recalled context can go.

A provider caches the beginning of a prompt. So context goes after the user's latest message, and never into the
system prompt: everything before it is then the same from call to call.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Body = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Said:
    role: str
    text: str
    name: str | None = None
    call_id: str | None = None


def get(thing: object, name: str) -> Any:
    """A history mixes dictionaries with the objects that the provider's SDK gave back."""
    return thing.get(name) if isinstance(thing, Mapping) else getattr(thing, name, None)


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    parts = [part for part in content or () if get(part, "type") in ("text", "input_text", "output_text")]
    return "\n".join(get(part, "text") or "" for part in parts)


def _listed(message: Any) -> Any:
    """Content may be an iterator, which reading would leave empty for the provider."""
    lazy = isinstance(message, Mapping) and isinstance(message.get("content"), Iterator)
    return {**message, "content": list(message["content"])} if lazy else message


class Dialect(ABC):
    field = "messages"

    def messages(self, body: Body) -> list[Any]:
        given = body.get(self.field) or ()
        return [{"role": "user", "content": given}] if isinstance(given, str) else list(map(_listed, given))

    def question(self, messages: list[Any]) -> int | None:
        """The place of the user's latest words."""
        for place in reversed(range(len(messages))):
            if get(messages[place], "role") == "user" and text_of(get(messages[place], "content")).strip():
                return place
        return None

    def with_context(self, body: Body, messages: list[Any], place: int, context: str) -> Body:
        recalled = {"role": "user", "content": context}
        return {**body, self.field: [*messages[: place + 1], recalled, *messages[place + 1 :]]}

    def memory_calls(self, messages: list[Any]) -> set[str]:
        """The ids of calls to Anthropic's memory tool."""
        return set()

    @abstractmethod
    def said(self, messages: list[Any]) -> Iterator[Said]:
        """What people, the model and tools said. System prompts, reasoning, images and files are left out."""

    @abstractmethod
    def reply(self, response: object) -> list[Any]:
        """As messages, the way that the caller will send them back."""

    @abstractmethod
    def streamed(self, event: object, parts: dict[int, Any]) -> list[Any] | None:
        """Adds the event to `parts`, and gives the reply if the event ends it."""


class OpenAIChat(Dialect):
    def said(self, messages: list[Any]) -> Iterator[Said]:
        for message in messages:
            role = get(message, "role")
            if role in ("user", "assistant"):
                yield Said(role, text_of(get(message, "content")), get(message, "name"))
            elif role in ("tool", "function"):
                yield Said("tool", text_of(get(message, "content")))

    def reply(self, response: object) -> list[Any]:
        choices = get(response, "choices") or ()
        return [{"role": "assistant", "content": get(get(choice, "message"), "content")} for choice in choices[:1]]

    def streamed(self, event: object, parts: dict[int, Any]) -> list[Any] | None:
        for choice in get(event, "choices") or ():
            if not get(choice, "index"):
                parts[0] = parts.get(0, "") + (get(get(choice, "delta"), "content") or "")
                if get(choice, "finish_reason"):
                    return [{"role": "assistant", "content": parts[0]}]
        return None


class OpenAIResponses(Dialect):
    field = "input"

    def said(self, messages: list[Any]) -> Iterator[Said]:
        for item in messages:
            if get(item, "role") in ("user", "assistant"):
                yield Said(get(item, "role"), text_of(get(item, "content")))
            elif get(item, "type") in ("function_call_output", "custom_tool_call_output"):
                yield Said("tool", text_of(get(item, "output")))

    def reply(self, response: object) -> list[Any]:
        return list(get(response, "output") or ())

    def streamed(self, event: object, parts: dict[int, Any]) -> list[Any] | None:
        ended = get(event, "type") in ("response.completed", "response.incomplete")
        return self.reply(get(event, "response")) if ended else None


class AnthropicMessages(Dialect):
    def with_context(self, body: Body, messages: list[Any], place: int, context: str) -> Body:
        content = get(messages[place], "content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
        body = dict(body)
        automatic = body.get("cache_control")
        if isinstance(automatic, Mapping) and place == len(messages) - 1 and isinstance(blocks[-1], Mapping):
            # Automatic caching marks the last block. That would be the context, which the next call will not repeat.
            blocks[-1] = {**blocks[-1], "cache_control": body.pop("cache_control")}
        asked = {**dict(messages[place]), "content": [*blocks, {"type": "text", "text": context}]}
        return {**body, "messages": [*messages[:place], asked, *messages[place + 1 :]]}

    def said(self, messages: list[Any]) -> Iterator[Said]:
        for message in messages:
            for block in _blocks(message, "tool_result"):
                yield Said("tool", text_of(get(block, "content")), call_id=get(block, "tool_use_id"))
            if get(message, "role") in ("user", "assistant"):
                yield Said(get(message, "role"), text_of(get(message, "content")))

    def memory_calls(self, messages: list[Any]) -> set[str]:
        uses = [block for message in messages for block in _blocks(message, "tool_use")]
        return {get(block, "id") for block in uses if get(block, "name") == "memory"}

    def reply(self, response: object) -> list[Any]:
        return [{"role": "assistant", "content": get(response, "content")}]

    def streamed(self, event: object, parts: dict[int, Any]) -> list[Any] | None:
        if block := get(event, "content_block"):
            parts[get(event, "index")] = {name: get(block, name) or "" for name in ("type", "text", "id", "name")}
        elif get(delta := get(event, "delta"), "type") == "text_delta":
            parts[get(event, "index")]["text"] += get(delta, "text")
        ended = get(event, "type") == "message_stop"
        return [{"role": "assistant", "content": list(parts.values())}] if ended else None


def _blocks(message: Any, kind: str) -> list[Any]:
    content = get(message, "content")
    return [] if isinstance(content, str) else [block for block in content or () if get(block, "type") == kind]


BY_PATH: dict[str, Dialect] = {
    "/chat/completions": OpenAIChat(),
    "/responses": OpenAIResponses(),
    "/v1/messages": AnthropicMessages(),
}
