"""One user's store, asked and given feedback through the same ranking, walking and crediting code as the service."""

from collections.abc import Sequence
from dataclasses import replace

from benchmarks.ranking.links import graph_of
from benchmarks.ranking.stores import PRESENT, index_of, question_of
from benchmarks.ranking.trials import Store
from benchmarks.sets import SetQuestion
from trodden.domain.link import Trail
from trodden.domain.question import Ranking
from trodden.providers.embedder import Embedder
from trodden.retrieve.network import fitted_weights
from trodden.retrieve.query import Query, read_query
from trodden.retrieve.ranker import draft
from trodden.retrieve.scoring import Scored, score
from trodden.retrieve.walks.credit import Step, credited
from trodden.retrieve.walks.detours import Terrain
from trodden.retrieve.walks.trails import Trails

LIMIT = 10


class Learner:
    def __init__(self, store: Store, embedder: Embedder) -> None:
        self.questions = [asked for asked in store.case.questions if asked.evidence]
        self._embedder = embedder
        self._index = index_of(store.entries, embedder.dimension)
        self._graph = graph_of([entry.memory for entry in store.entries])
        # What the ranker makes of a question does not depend on feedback, so it is worked out once.
        self._scored: dict[tuple[str, tuple[str, ...]], tuple[Query, Scored | None]] = {}
        self.forget()

    def forget(self) -> None:
        self._rows: dict[tuple[str, str, str], Trail] = {}
        self._trails = Trails()
        self._lessons = 0

    def ask(
        self, asked: SetQuestion, *, walks: bool = True, without: tuple[str, ...] = (), explore: int | None = None
    ) -> Ranking:
        if (asked.text, without) not in self._scored:
            query = read_query(replace(question_of(asked), limit=LIMIT, without=without), self._embedder)
            self._scored[asked.text, without] = query, score(self._index, query, fitted_weights())
        terrain = Terrain(graph=self._graph, trails=self._trails, now=PRESENT, explore=explore) if walks else None
        return draft(self._index, *self._scored[asked.text, without], terrain).finish()

    def reward(self, ranking: Ranking, steps: Sequence[Step], reward: float) -> None:
        self._lessons += 1
        known, kind_id = list(self._rows.values()), str(self._lessons)
        for trail in credited(known, steps, reward, kind=ranking.kind, kind_id=kind_id, now=PRESENT):
            self._rows[trail.via_id, trail.memory_id, trail.kind_id] = trail

    def apply_rewards(self) -> None:
        """Once a round, where the service does it at once."""
        self._trails = Trails(list(self._rows.values()))

    def refs(self, memory_id: str) -> list[str | None]:
        return [source.ref for source in self._index.at(self._index.rows[memory_id]).sources]

    def served_refs(self, ranking: Ranking) -> list[str | None]:
        return [ref for hit in ranking.hits for ref in self.refs(hit.id)]
