"""What each tool does: it calls the native route, and words the reply for a model."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import Response

from trodden.api.access import Call
from trodden.api.mcp import catalog
from trodden.api.routes import governance, links
from trodden.api.routes.remember import remember
from trodden.api.routes.resolve import answer_to
from trodden.api.schemas.governance import CorrectRequest, DeleteRequest, RevokeRequest
from trodden.api.schemas.memory import Memory
from trodden.api.schemas.remember import RememberRequest
from trodden.api.schemas.resolve import ResolveRequest
from trodden.assemble.lines import plain
from trodden.assemble.tokens import count_tokens
from trodden.domain.errors import Invalid
from trodden.domain.ids import new_id

# Under this budget, ids and remarks would crowd out the memories themselves.
_ROOMY_TOKENS = 300
_PENDING = "Some recent writes are not searchable yet."
# No line takes more tokens than it has bytes.
_FOOTER_TOKENS = count_tokens(_PENDING) + len(f"\n\nrecall_id: {new_id('rec')}")
_LISTED, _LISTED_CHARS = 10, 200


async def _resolve(arguments: catalog.Resolve, call: Call) -> str:
    roomy = arguments.max_tokens >= _ROOMY_TOKENS
    budget = arguments.max_tokens - (_FOOTER_TOKENS if roomy else 0)
    asked = ResolveRequest(**arguments.model_dump() | {"max_tokens": budget, "with_ids": roomy})
    answer = await answer_to(asked, call)
    if context := answer.context.text:
        footer = [*([_PENDING] if answer.pending else []), f"recall_id: {answer.recall_id}"]
        return "\n".join([context, *footer]) if roomy else context
    if answer.withheld or any(result.memory.status != "proposed" for result in answer.results):
        return "Memories were found. Raise max_tokens."
    return _PENDING if answer.pending else "Nothing relevant is remembered."


async def _remember(arguments: catalog.Remember, call: Call) -> str:
    if (arguments.text is None) == (arguments.fact is None):
        raise Invalid("Give exactly one of `text` and `fact`.")
    fact = None if arguments.fact is None else {"text": arguments.fact}
    write = await remember(RememberRequest(**arguments.model_dump() | {"fact": fact, "wait": True}), call, Response())
    lines = [f"Stored as {', '.join(episode.id for episode in write.episodes[:_LISTED])}."] if write.episodes else []
    lines += [f"Remembered {_line(memory)}" for memory in write.memories[:_LISTED]]
    if len(write.memories) > _LISTED:
        lines.append(f"And {len(write.memories) - _LISTED} more.")
    if write.status != "done":
        lines.append(f"Finding its facts {'is under way.' if write.status == 'pending' else f'failed: {write.error}'}")
    return "\n".join(filter(None, [*lines, write.notice]))


async def _correct(arguments: catalog.Correct, call: Call) -> str:
    done = await governance.correct(CorrectRequest(**arguments.model_dump()), call)
    now = f"Now {_line(done.memory)}" if done.memory else "The new text is sensitive, and awaits the user's consent."
    return f"Corrected {done.replaced}. {now}"


async def _revoke(arguments: catalog.Revoke, call: Call) -> str:
    done = await governance.revoke(RevokeRequest(**arguments.model_dump()), call)
    return f"Revoked: {len(done.revoked)}. Others that this reached: {len(done.affected)}."


async def _feedback(arguments: catalog.Feedback, call: Call) -> str:
    reward = 1 if arguments.helped else -1
    given = links.FeedbackRequest(recall_id=arguments.recall_id, reward=reward, used=arguments.used, judge="task")
    return (await links.give_feedback(given, call)).detail or "Counted."


async def _delete(arguments: catalog.Delete, call: Call) -> str:
    receipt = await governance.delete(DeleteRequest(**arguments.model_dump()), call)
    counts = ", ".join(f"{count} {kind}" for kind, count in receipt.deleted.items())
    verb = "Would delete" if receipt.dry_run else "Deleted"
    return f"{verb}: {counts}. Beyond Trodden's reach: {' '.join(receipt.not_reached)}"


def _line(memory: Memory) -> str:
    text = plain(memory.text[:_LISTED_CHARS]) + ("…" if len(memory.text) > _LISTED_CHARS else "")
    waiting = " (not recalled until the user confirms it)" if memory.status == "proposed" else ""
    return f"{memory.id}{waiting}: {text}"


_HANDLERS: dict[str, Callable[[Any, Call], Awaitable[str]]] = {
    "resolve": _resolve,
    "remember": _remember,
    "correct": _correct,
    "revoke": _revoke,
    "feedback": _feedback,
    "delete": _delete,
}


async def run_tool(name: str, arguments: dict[str, Any], call: Call) -> str:
    entry = catalog.CATALOG[name]
    call.caller.require(entry.scope)
    if entry.scope != "govern":
        # A model is speaking, whoever owns the key: it must not see what is withheld, or write as the person.
        call.caller = call.caller.within(catalog.AGENT_SCOPES)
    return await _HANDLERS[name](entry.arguments.model_validate(arguments), call)
