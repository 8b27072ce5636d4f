"""What outcomes have taught, and which rewards have been counted."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import func, literal, or_, tuple_
from sqlalchemy.dialects.postgresql import insert

from trodden.domain.link import HALF_LIFE_DAYS, Trail
from trodden.store.tables.links import rewards, trails
from trodden.store.tenant import Repository, among, row_of

MOST_TRAILS = 4_000


class TrailRows(Repository):
    async def all(self) -> list[Trail]:
        statement = self.select(trails).order_by(trails.c.kind_id, trails.c.memory_id, trails.c.via_id)
        return [Trail(**row) for row in (await self.run(statement)).mappings()]

    async def touching(self, ids: Collection[str]) -> list[Trail]:
        statement = self.select(trails).where(or_(among(trails.c.memory_id, ids), among(trails.c.via_id, ids)))
        return [Trail(**row) for row in (await self.run(statement.order_by(trails.c.kind_id))).mappings()]

    async def save(self, changed: Sequence[Trail]) -> None:
        """Past the bound, the faintest go."""
        statement = insert(trails)
        values = {name: statement.excluded[name] for name in ("value", "uses", "updated_at")}
        await self.insert(
            statement.on_conflict_do_update(constraint=trails.primary_key, set_=values), map(row_of, changed)
        )
        half_lives = func.extract("epoch", trails.c.updated_at) / (HALF_LIFE_DAYS * 86400)
        strength = func.ln(func.abs(trails.c.value) + 1e-6) / func.ln(2.0) + half_lives
        key = (trails.c.memory_id, trails.c.via_id, trails.c.kind_id)
        excess = self.select(trails, *key).order_by(strength.desc()).offset(MOST_TRAILS).correlate(None)
        await self.run(self.delete(trails).where(tuple_(*key).in_(excess)))

    async def forget(self, ids: Collection[str]) -> None:
        """A trail holds the vector of a question, and a question often repeats the words of its answer."""
        if ids:
            await self.run(self.delete(trails).where(or_(among(trails.c.memory_id, ids), among(trails.c.via_id, ids))))


class Rewards(Repository):
    async def add(self, recall_id: str, judge: str, reward: float, at: datetime) -> bool:
        """False when that judge has spoken on that recall already."""
        row = {"user_id": self.user_id, "recall_id": recall_id, "judge": judge, "reward": reward, "created_at": at}
        return bool(
            (await self.run(insert(rewards).values(row).on_conflict_do_nothing().returning(literal(1)))).first()
        )
