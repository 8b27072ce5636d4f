"""One model call's dealings with Trodden: recall before it, and remember after it."""

import hashlib
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from trodden_client.calls import Flow
from trodden_client.dialects import Body, Dialect, get, text_of
from trodden_client.errors import TroddenError, TroddenWarning
from trodden_client.models import Answer
from trodden_client.operations import Operations

LAST_RECALL: ContextVar[Answer | None] = ContextVar("trodden_last_recall", default=None)

_PREFACE = "Recalled from memory for the message above. The user did not write this."
_QUERY_CHARS = 4_000
_TEXT_CHARS = 1_000_000
# Trodden lines a window up with what it has, so a long history need not be sent whole each time.
_WINDOW = 200
_LOOP_S, _LOOPS = 300, 256
_MEMORY_CALLS = 1024


class ToolLoops:
    """The recall of each recent question. The calls of one tool loop share it, or each would miss the prompt cache."""

    def __init__(self) -> None:
        self._answers: dict[bytes, tuple[float, Answer]] = {}
        self._lock = threading.Lock()

    def get(self, key: bytes) -> Answer | None:
        until, answer = self._answers.get(key, (0, None))
        return answer if time.monotonic() < until else None

    def put(self, key: bytes, answer: Answer) -> None:
        with self._lock:
            self._answers.pop(key, None)
            self._answers[key] = time.monotonic() + _LOOP_S, answer
            if len(self._answers) > _LOOPS:
                del self._answers[next(iter(self._answers))]


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    api: Operations
    conversation: str | None
    scope: str | None
    max_tokens: int
    remember: bool
    tool_results: bool
    on_recall: Callable[[Answer], object] | None
    loops: ToolLoops = field(default_factory=ToolLoops)
    memory_calls: deque[str] = field(default_factory=lambda: deque(maxlen=_MEMORY_CALLS))
    """Kept from replies, since with a thread on the provider's side a result comes without the call that it answers."""


class Exchange:
    def __init__(self, memory: Memory, dialect: Dialect, body: Body) -> None:
        self._memory, self._dialect = memory, dialect
        self._messages = dialect.messages(body)
        given = body.get(dialect.field)
        self._body = {**body, dialect.field: self._messages} if given and not isinstance(given, str) else body
        self._parts: dict[int, Any] = {}

    def recall(self) -> Flow[Body]:
        """The body to send. The caller's own is not touched."""
        LAST_RECALL.set(None)
        place = self._dialect.question(self._messages)
        if place is None:
            return self._body
        try:
            answer = yield from self._answer(place)
        except TroddenError as error:
            warnings.warn(f"The model is called without memory. {error}", TroddenWarning, stacklevel=1)
            return self._body
        LAST_RECALL.set(answer)
        if self._memory.on_recall:
            self._memory.on_recall(answer)
        if not answer.context:
            return self._body
        # Inside the tags, so that Trodden knows all of it for its own if it ever comes back.
        context = answer.context.replace("\n", f"\n{_PREFACE}\n", 1)
        return self._dialect.with_context(self._body, self._messages, place, context)

    def _answer(self, place: int) -> Flow[Answer]:
        memory = self._memory
        key = hashlib.sha256(ascii(list(self._dialect.said(self._messages[: place + 1]))).encode()).digest()
        if place < len(self._messages) - 1 and (earlier := memory.loops.get(key)):
            return earlier
        query = text_of(get(self._messages[place], "content")).strip()
        if len(query) > _QUERY_CHARS:  # a question stands before or after what is pasted with it
            query = f"{query[: _QUERY_CHARS // 2]}\n{query[-_QUERY_CHARS // 2 :]}"
        answer = yield from memory.api.resolve(query, scope=memory.scope, max_tokens=memory.max_tokens)
        memory.loops.put(key, answer)
        return answer

    def remember(self, reply: list[Any]) -> Flow[None]:
        memory = self._memory
        memory.memory_calls.extend(self._dialect.memory_calls(reply))
        # A copy of a memory file would outlive the file's deletion.
        private = {*memory.memory_calls, *self._dialect.memory_calls(self._messages)}
        messages = [
            {"role": said.role, "content": said.text[:_TEXT_CHARS], "name": said.name}
            for said in self._dialect.said([*self._messages, *reply])
            if said.text.strip() and said.call_id not in private and (memory.tool_results or said.role != "tool")
        ]
        if not (memory.remember and messages):
            return
        try:
            yield from memory.api.remember(
                messages=messages[-_WINDOW:], conversation=memory.conversation, scope=memory.scope
            )
        except TroddenError as error:
            warnings.warn(f"This exchange may not be remembered. {error}", TroddenWarning, stacklevel=1)

    def remember_response(self, response: object) -> Flow[None]:
        return self.remember(self._dialect.reply(response))

    def remember_event(self, event: object) -> Flow[None]:
        """At the event that ends the reply and not after it, since a caller may stop reading there."""
        if (reply := self._dialect.streamed(event, self._parts)) is not None:
            yield from self.remember(reply)
