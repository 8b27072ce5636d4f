"""Gives an OpenAI or Anthropic client a memory.

Every way to call a model in those SDKs (`create`, `parse`, `stream`, raw responses, the tool runner) passes through
the client's `request`, so that is the one method replaced. Neither SDK is imported here.
"""

import inspect
import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from copy import copy
from typing import Any, TypeVar

from trodden_client.clients import AsyncTrodden, Trodden
from trodden_client.dialects import BY_PATH
from trodden_client.exchanges import LAST_RECALL, Exchange, Memory
from trodden_client.models import Answer

C = TypeVar("C")


def with_memory(
    client: C,
    trodden: Trodden | AsyncTrodden | None = None,
    *,
    user: str | None = None,
    conversation: str | None = None,
    scope: str | None = None,
    max_tokens: int = 1000,
    timeout: float = 5,
    remember: bool = True,
    tool_results: bool = True,
    on_recall: Callable[[Answer], object] | None = None,
) -> C:
    """A copy of the client that recalls before each model call and remembers after it.

    trodden: By default one made from `TRODDEN_URL` and `TRODDEN_API_KEY`. Async for an async client.
    user: The user to act as, with an `any_user` key.
    max_tokens: The most context to add to a prompt.
    timeout: How long to wait for Trodden, before going on with a `TroddenWarning`.
    remember: False only recalls.
    tool_results: Whether what tools return is remembered too.
    on_recall: Is given each recall, before the model is called.
    """
    kind: Any = type(client)
    if not all(hasattr(kind, name) for name in ("request", "copy")):
        raise TypeError("with_memory takes a client of the openai or anthropic package, such as OpenAI().")
    wanted = AsyncTrodden if inspect.iscoroutinefunction(kind.request) else Trodden
    if trodden is not None and not isinstance(trodden, wanted):
        raise TypeError(f"{kind.__name__} needs a {wanted.__name__} as its memory.")
    trodden = (trodden or wanted()).with_options(timeout=timeout, retries=0)
    memory = Memory(
        api=(trodden if user is None else trodden.as_user(user))._flows,
        conversation=conversation,
        scope=scope,
        max_tokens=max_tokens,
        remember=remember,
        tool_results=tool_results,
        on_recall=on_recall,
    )

    def copied(original: Any, **options: Any) -> Any:
        # By way of the class, so that wrapping a wrapped client replaces its memory and does not add a second.
        twin = kind.copy(original, **options)
        send = twin.request
        twin.request = (
            _blocking(send, trodden, memory) if isinstance(trodden, Trodden) else _awaiting(send, trodden, memory)
        )
        twin.copy = twin.with_options = lambda **options: copied(twin, **options)
        return twin

    wrapped: C = copied(client)
    return wrapped


def last_recall() -> Answer | None:
    """What the latest model call of this thread or task recalled, and why. None if it recalled nothing."""
    return LAST_RECALL.get()


def _exchange(options: Any, memory: Memory) -> Exchange | None:
    dialect = BY_PATH.get(options.url.partition("?")[0])
    calls_model = dialect and options.method.lower() == "post" and isinstance(options.json_data, Mapping)
    return Exchange(memory, dialect, options.json_data) if dialect and calls_model else None


def _carrying(options: Any, body: Mapping[str, Any]) -> Any:
    changed = copy(options)
    changed.json_data = body
    return changed


def _blocking(send: Callable[..., Any], trodden: Trodden, memory: Memory) -> Callable[..., Any]:
    def watched(events: Iterator[Any], exchange: Exchange) -> Iterator[Any]:
        for event in events:
            trodden._run(exchange.remember_event(event))
            yield event

    def request(cast_to: Any, options: Any, **how: Any) -> Any:
        if (exchange := _exchange(options, memory)) is None:
            return send(cast_to, options, **how)
        result = send(cast_to, _carrying(options, trodden._run(exchange.recall())), **how)
        raw = getattr(result, "http_response", None)
        if how.get("stream"):
            trodden._run(exchange.remember([]))  # now, in case the stream is never read to its end
            stream = result if raw is None else result.parse()
            stream._iterator = watched(stream._iterator, exchange)
        else:
            trodden._run(exchange.remember_response(result if raw is None else _json(raw.read())))
        return result

    return request


def _awaiting(send: Callable[..., Any], trodden: AsyncTrodden, memory: Memory) -> Callable[..., Any]:
    async def watched(events: AsyncIterator[Any], exchange: Exchange) -> AsyncIterator[Any]:
        async for event in events:
            await trodden._run(exchange.remember_event(event))
            yield event

    async def request(cast_to: Any, options: Any, **how: Any) -> Any:
        if (exchange := _exchange(options, memory)) is None:
            return await send(cast_to, options, **how)
        result = await send(cast_to, _carrying(options, await trodden._run(exchange.recall())), **how)
        raw = getattr(result, "http_response", None)
        if how.get("stream"):
            await trodden._run(exchange.remember([]))
            stream = result if raw is None else result.parse()
            stream = await stream if inspect.isawaitable(stream) else stream
            stream._iterator = watched(stream._iterator, exchange)
        else:
            await trodden._run(exchange.remember_response(result if raw is None else _json(await raw.aread())))
        return result

    return request


def _json(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return None  # the provider's SDK will say so when the caller parses it
