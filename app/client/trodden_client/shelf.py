"""Named texts that can be replaced, for the memory tool's files and LangGraph's items.

Each is one turn by the agent, in a conversation of that name. A new version is an edit of that turn, so it is
searched, withheld, revoked and deleted like any other, and deleting it takes its earlier versions too.
"""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from trodden_client.calls import Flow
from trodden_client.errors import Conflict, Invalid, NotFound
from trodden_client.models import Memory, Write
from trodden_client.operations import Operations

GAP = "[…]"
"""What Trodden shows in place of words that are withheld, revoked or erased."""
_LONGEST_CONVERSATION = 256
_STANDING = {"layer": "episodic", "source": "agent", "status": {"in": ["active", "compressed"]}}


@dataclass(frozen=True, slots=True)
class Held:
    name: str
    memory: Memory

    @property
    def text(self) -> str:
        return self.memory.text.partition("\n")[2]

    @property
    def veiled(self) -> bool:
        return bool(self.memory.text.count(GAP) > self.memory.metadata.get("gaps", 0))

    @property
    def created_at(self) -> datetime:
        first = self.memory.metadata.get("created_at")
        return datetime.fromisoformat(first) if first else self.memory.captured_at


class Shelf:
    def __init__(self, api: Operations, label: str, *, erase: bool) -> None:
        # What is read here goes to a model, so it must not include what only the person may see.
        self._agent = api.as_agent()
        self._eraser = api if erase else None
        self._label = f"{label}:"

    def get(self, name: str) -> Flow[Held | None]:
        return next(iter((yield from self._versions(name))), None)

    def under(self, prefix: str) -> Flow[list[Held]]:
        """The most recently written first."""
        newest: dict[str, Held] = {}
        for held in (yield from self._find(self._beginning(prefix))):
            newest.setdefault(held.name, held)
        return list(newest.values())

    def search(self, query: str, among: str | list[str], limit: int) -> Flow[list[tuple[Held, float]]]:
        """`among` is a prefix, or names."""
        names = self._beginning(among) if isinstance(among, str) else {"in": [self._label + name for name in among]}
        narrowed = {"layer": "episodic", "conversation": names, "metadata.indexed": {"ne": False}}
        answer = yield from self._agent.resolve(query, limit=limit, max_tokens=0, min_relevance=0, filter=narrowed)
        return [(self._held(result), result.relevance) for result in answer.results]

    def put(
        self, name: str, text: str, old: Held | None, *, expires_at: datetime | None = None, indexed: bool = True
    ) -> Flow[Write]:
        """`old` is what `get` gave."""
        if len(self._label + name) > _LONGEST_CONVERSATION:
            raise Invalid(f"The name is over {_LONGEST_CONVERSATION - len(self._label)} characters. Shorten it.")
        if old and old.veiled and GAP in text:
            raise Conflict(
                f"Part of it is withheld or erased, and shows as {GAP}. Writing that back would lose it. "
                "Ask the user for consent, or write under another name."
            )
        # The name heads the text, so that it can be searched for and an empty text can be stored.
        content = f"{' '.join(name.split())}\n{text}"
        metadata = {"gaps": content.count(GAP), "indexed": indexed, "created_at": old and old.created_at.isoformat()}

        def write(ref: str | None) -> Flow[Write]:
            message = {"role": "assistant", "content": content, "ref": ref or uuid.uuid4().hex}
            return self._agent.remember(
                messages=[message],
                conversation=self._label + name,
                source="agent",
                metadata=metadata,
                expires_at=expires_at,
                extract=False,
            )

        written = yield from write(old.memory.sources[0].ref if old else None)
        versions = yield from self._versions(name)
        if old and not _took(written, versions, expires_at, indexed):
            # Trodden takes an edit back to earlier words for a repeat of them.
            written = yield from write(None)
            versions = yield from self._versions(name)
        ours = {episode.id for episode in written.episodes}
        # Two writers may each have begun a first version. The later one stands.
        stale = [held for place, held in enumerate(versions) if place or (old == held and held.memory.id not in ours)]
        yield from self._revoke(stale, "replaced by a later version")
        return written

    def remove(self, name: str) -> Flow[None]:
        if self._eraser:
            yield from self._eraser.delete(filter={"conversation": self._label + name})
        else:
            yield from self._revoke((yield from self._versions(name)), "deleted by the agent")

    def _revoke(self, versions: list[Held], reason: str) -> Flow[None]:
        for held in versions:
            with suppress(NotFound):  # another writer got there first
                yield from self._agent.revoke([held.memory.id], reason=reason)

    def _versions(self, name: str) -> Flow[list[Held]]:
        return self._find(self._label + name)

    def _beginning(self, prefix: str) -> Mapping[str, str]:
        return {"gte": self._label + prefix, "lt": f"{self._label}{prefix}\U0010ffff"}

    def _find(self, names: Any) -> Flow[list[Held]]:
        narrowed = {**_STANDING, "conversation": names}
        found = yield from self._agent.list_memories(status="all", filter=narrowed, page_size=1000)
        return [self._held(memory) for memory in found]

    def _held(self, memory: Any) -> Held:
        return Held(memory.conversation.removeprefix(self._label), memory)


def _took(written: Write, versions: list[Held], expires_at: datetime | None, indexed: bool) -> bool:
    return any(
        (held.memory.id, held.memory.valid_until, held.memory.metadata.get("indexed")) == (new.id, expires_at, indexed)
        for held in versions
        for new in written.episodes
    )
