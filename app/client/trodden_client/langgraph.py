"""LangGraph's long-term store, with its items kept in Trodden."""

import asyncio
import operator
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from trodden_client.calls import Flow
from trodden_client.clients import Trodden
from trodden_client.shelf import Held, Shelf
from trodden_client.values import read_value, write_value

Namespace = tuple[str, ...]
_MOST_RESULTS = 200
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class TroddenStore(BaseStore):
    """
    user_at: Which label of a namespace names the Trodden user, such as 1 for ("memories", "noor"). It needs an
        `any_user` key. Without it, every item belongs to the client's user.
    erase: Whether `delete` erases, which needs the `govern` scope. Otherwise it revokes.
    """

    supports_ttl = True

    def __init__(self, trodden: Trodden, *, user_at: int | None = None, erase: bool = False) -> None:
        if not isinstance(trodden, Trodden):
            raise TypeError("TroddenStore takes a Trodden, which serves async graphs too.")
        self._trodden, self._user_at, self._erase = trodden, user_at, erase
        self.ttl_config = {"refresh_on_read": False}

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._trodden._run(self._flow(op)) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _flow(self, op: Op) -> Flow[Any]:
        match op:
            case GetOp():
                return self._get(op)
            case PutOp():
                return self._put(op)
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)

    def _shelf(self, namespace: Namespace) -> Shelf:
        if any(not label or "." in label for label in namespace):
            raise InvalidNamespaceError("A namespace's labels cannot be empty or hold a period.")
        api = self._trodden._flows
        if self._user_at is not None:
            if len(namespace) <= self._user_at:
                raise InvalidNamespaceError(f"Users are kept apart, so the label at {self._user_at} must name one.")
            api = api.as_user(namespace[self._user_at])
        return Shelf(api, "langgraph", erase=self._erase)

    def _get(self, op: GetOp) -> Flow[Item | None]:
        held = yield from self._shelf(op.namespace).get(_name(op.namespace, op.key))
        return Item(**_fields(held)) if held else None

    def _put(self, op: PutOp) -> Flow[None]:
        shelf, name = self._shelf(op.namespace), _name(op.namespace, op.key)
        if op.value is None:
            yield from shelf.remove(name)
            return
        text, old = write_value(op.value), (yield from shelf.get(name))
        expires_at = None if op.ttl is None else datetime.now(UTC) + timedelta(minutes=op.ttl)
        yield from shelf.put(name, text, old, expires_at=expires_at, indexed=op.index is not False)

    def _search(self, op: SearchOp) -> Flow[list[SearchItem]]:
        shelf, prefix, end = self._shelf(op.namespace_prefix), _prefix(op.namespace_prefix), op.offset + op.limit
        if op.query and end > _MOST_RESULTS:
            raise ValueError(f"With a query, offset and limit together may be at most {_MOST_RESULTS}.")
        matching = []
        if op.filter or not op.query:
            matching = [
                held for held in (yield from shelf.under(prefix)) if _fits(read_value(held.text), op.filter or {})
            ]
        if not op.query or (op.filter and not matching) or not end:
            return [SearchItem(**_fields(held)) for held in matching[op.offset : end]]
        ranked = yield from shelf.search(op.query, [held.name for held in matching] if op.filter else prefix, end)
        return [SearchItem(**_fields(held), score=score) for held, score in ranked[op.offset :]]

    def _namespaces(self, op: ListNamespacesOp) -> Flow[list[Namespace]]:
        conditions = op.match_conditions or ()
        known = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
        known = known[: known.index("*")] if "*" in known else known
        every = {_place(held)[0] for held in (yield from self._shelf(known).under(_prefix(known)))}
        found = {namespace[: op.max_depth] for namespace in every if all(_has(namespace, each) for each in conditions)}
        return sorted(found)[op.offset : op.offset + op.limit]


def _prefix(namespace: Namespace) -> str:
    return "".join(f"{label}." for label in namespace)


def _name(namespace: Namespace, key: str) -> str:
    """No label is empty or holds a period, so two periods mark the key's start."""
    return f"{_prefix(namespace)}.{key}"


def _place(held: Held) -> tuple[Namespace, str]:
    labels, _, key = held.name.partition("..")
    return tuple(labels.split(".")), key


def _fields(held: Held) -> dict[str, Any]:
    namespace, key = _place(held)
    times = {"created_at": held.created_at, "updated_at": held.memory.captured_at}
    return {"namespace": namespace, "key": key, "value": read_value(held.text), **times}


def _has(namespace: Namespace, condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[max(len(namespace) - size, 0) :]
    return len(part) == size and all(wanted in ("*", label) for wanted, label in zip(condition.path, part, strict=True))


def _fits(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, Mapping):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    return all(
        _holds(value, name, inner)
        if name.startswith("$")
        else isinstance(value, dict) and _fits(value.get(name), inner)
        for name, inner in wanted.items()
    )


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise ValueError(f"Unsupported operator: {name}. Use $eq, $ne, {', '.join(_ORDERINGS)}.")
    comparable = any(isinstance(value, kind) and isinstance(operand, kind) for kind in (str, int | float))
    return comparable and bool(_ORDERINGS[name](value, operand))
