"""What is believed about whom, and which beliefs disagree."""

from dataclasses import dataclass

from trodden.domain.filters import Filter
from trodden.domain.memory import Memory
from trodden.domain.page import Page, Paging
from trodden.domain.user import Caller
from trodden.service.core import Service
from trodden.service.memories import search_words
from trodden.service.unit import reading
from trodden.store.overview import Overview
from trodden.store.views import Views

NEWEST = 6


@dataclass(frozen=True, slots=True)
class Subject:
    subject: str | None
    count: int
    memories: list[Memory]


@dataclass(frozen=True, slots=True)
class Disagreement:
    memories: list[Memory]


async def list_subjects(
    service: Service, caller: Caller, narrowed: Filter, search: str, paging: Paging
) -> Page[Subject]:
    async with reading(service.database, caller.user.user_id) as tenant:
        rows = await Overview(tenant).subjects(caller.reader, narrowed, search_words(search), NEWEST, paging)
        seen = await Views(tenant, caller.reader).get(memory_id for _, _, ids in rows for memory_id in ids)
    subjects = [Subject(name, count, [seen[one] for one in ids if one in seen]) for name, count, ids in rows]
    return paging.page(subjects, lambda _: (paging.number or 0) + paging.limit)


async def list_conflicts(service: Service, caller: Caller, paging: Paging) -> Page[Disagreement]:
    async with reading(service.database, caller.user.user_id) as tenant:
        pairs = await Overview(tenant).conflicts(paging)
        seen = await Views(tenant, caller.reader).get(memory_id for pair in pairs for memory_id in pair)
    found = [Disagreement([seen[one] for one in pair if one in seen]) for pair in pairs]
    return paging.page(found, lambda _: (paging.number or 0) + paging.limit)
