"""Credentials. The secret of each is here only in its sealed form."""

from dataclasses import fields

from trodden.domain.page import Page, Paging
from trodden.domain.pointer import Credential
from trodden.store.tables.pointers import credentials
from trodden.store.tenant import Repository, row_of

_COLUMNS = [credentials.c[field.name] for field in fields(Credential)]


class Credentials(Repository):
    async def put(self, credential: Credential, sealed: bytes) -> None:
        await self.remove(credential.name)
        await self.insert(credentials, [{**row_of(credential), "sealed": sealed}])

    async def get(self, name: str) -> tuple[Credential, bytes] | None:
        statement = self.select(credentials, *_COLUMNS, credentials.c.sealed).where(credentials.c.name == name)
        if (row := (await self.run(statement)).mappings().first()) is None:
            return None
        return Credential(**{column.name: row[column.name] for column in _COLUMNS}), row["sealed"]

    async def page(self, paging: Paging) -> Page[Credential]:
        statement = self.select(credentials, *_COLUMNS).where(credentials.c.name > (paging.cursor or ""))
        rows = await self.run(statement.order_by(credentials.c.name).limit(paging.limit + 1))
        return paging.page([Credential(**row) for row in rows.mappings()], lambda credential: credential.name)

    async def remove(self, name: str) -> bool:
        return (await self.run(self.delete(credentials).where(credentials.c.name == name))).rowcount > 0
