"""Asking a model: retries, token counts, and what counts as a failure, alike for every provider."""

import time
from asyncio import sleep
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from trodden.domain.errors import StageError

T = TypeVar("T")

TIMEOUT_S = 120.0
ATTEMPTS = 3
FIRST_PAUSE_S = 0.25
LONGEST_PAUSE_S = 5.0
"""A longer `Retry-After` is handed to the caller, so that a worker is free to serve other users meanwhile."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    text: str
    system: str | None = None
    max_tokens: int = 1024
    schema: Mapping[str, object] | None = None
    """A JSON Schema that the reply must follow."""


@dataclass(frozen=True, slots=True)
class Reply(Generic[T]):
    """The tokens are those of every attempt, since each was paid for."""

    value: T
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True, slots=True)
class RawReply:
    text: str
    ending: Literal["complete", "cut_off", "refused"]
    input_tokens: int
    output_tokens: int


class Transient(StageError):
    """Asking again may work."""


class BadReply(Transient):
    """The model answered, and the answer cannot be used. A smaller question may fare better."""


class Wire(Protocol):
    """One provider's SDK. It sends once, and fails only with a `StageError`."""

    async def send(self, prompt: Prompt) -> RawReply: ...

    async def close(self) -> None: ...


class LanguageModel:
    def __init__(self, name: str, wire: Wire) -> None:
        self.name = name
        self._wire = wire
        self._resting: tuple[float, str] = (0.0, "")
        """Until when the provider asked to be left alone, and why. It binds every caller in this process."""

    async def ask(self, prompt: Prompt, read: Callable[[str], T]) -> Reply[T]:
        """`read` turns the reply's text into a value, or raises `BadReply` to have the question asked again."""
        until, why = self._resting
        if (rest := until - time.monotonic()) > LONGEST_PAUSE_S:
            raise Transient(why, retry_after_s=rest)
        await sleep(max(rest, 0))
        input_tokens = output_tokens = attempt = 0
        while True:
            attempt += 1
            try:
                raw = await self._wire.send(prompt)
                input_tokens += raw.input_tokens
                output_tokens += raw.output_tokens
                return Reply(read(answer_in(raw)), input_tokens, output_tokens)
            except Transient as failure:
                pause = _pause(failure, attempt)
                if attempt == ATTEMPTS or pause > LONGEST_PAUSE_S:
                    if failure.retry_after_s:
                        self._resting = (time.monotonic() + pause, str(failure))
                    raise
            await sleep(pause)

    async def send_once(self, prompt: Prompt) -> RawReply:
        """For a caller whose budget covers one attempt. `answer_in` reads the reply."""
        return await self._wire.send(prompt)

    async def close(self) -> None:
        await self._wire.close()


def _pause(failure: Transient, attempt: int) -> float:
    if failure.retry_after_s is not None:
        return failure.retry_after_s
    return 0.0 if isinstance(failure, BadReply) else FIRST_PAUSE_S * 2.0 ** (attempt - 1)


def answer_in(raw: RawReply) -> str:
    if raw.ending == "cut_off":
        raise BadReply("The language model's reply was cut off. Use a model with a larger context window.")
    if raw.ending == "refused":
        raise BadReply("The language model refused to answer. Try another TRODDEN_LLM_MODEL.")
    text = _after_thinking(raw.text.strip())
    if not text:
        raise BadReply("The language model's reply was empty. Try another TRODDEN_LLM_MODEL.")
    return text


def _after_thinking(text: str) -> str:
    """Local reasoning models put their thoughts first, in the reply itself."""
    for tag in ("think", "thinking"):
        if text.startswith(f"<{tag}>"):
            return text.partition(f"</{tag}>")[2].strip()
    return text
