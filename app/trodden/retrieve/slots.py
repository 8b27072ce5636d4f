"""Decides which memory stands for each candidate, so that one thing never takes two slots."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trodden.domain.memory import Memory
from trodden.retrieve.columns import Form
from trodden.retrieve.index import Index, turns_of
from trodden.retrieve.query import Query
from trodden.retrieve.scoring import STAGE_LENGTH, Scored
from trodden.retrieve.sentences import Trait
from trodden.retrieve.words import terms_of

BELOW_RELEVANCE = "its relevance is under min_relevance"
BELOW_LIMIT = "it ranked below the limit"
COPY = "a copy of it is among the results"
CLAIM_STANDS = "a claim from it is among the results"
TURN_STANDS = "the turn that said it is among the results"

# A fit is a cosine, plus half the share of the question's words.
_CLAIM_MARGIN = 0.15
_SIBLING_MARGIN = 0.08
_MOST_CLAIMS_A_TURN = 4
_SHORT_TERMS = 8
_SHORT_REPEATS = 3
_LONGEST_CHAIN = 1000
_ASKS = Trait.ASKS.value
_FILLER = frozenset(terms_of(Path(__file__).with_name("filler_words.txt").read_text()))


class Slot(NamedTuple):
    row: int
    place: int
    """The candidate that earned it."""
    outdated: bool = False
    replaces: bool = False
    """It is here because the claim that it replaced matched."""
    replies_to: str | None = None
    said_in: str | None = None


class Slots:
    """Filled once, best candidate first."""

    def __init__(self, index: Index, query: Query, scored: Scored) -> None:
        self.taken: list[Slot] = []
        self.left_out: dict[str, str] = {}
        self._index, self._query, self._rules, self._scored = index, query, scored.rules, scored
        self._shown: set[str] = set()
        self._spoken_for: set[str] = set()
        self._copies: dict[Hashable, int] = {}
        candidates, evidence = scored.candidates, scored.evidence
        fits = (evidence.claim_cosines + 0.5 * evidence.claim_coverage).tolist()
        self._claims: list[tuple[float, int]] = list(zip(fits, candidates.claims.tolist(), strict=True))
        self._firsts = candidates.owners.searchsorted(np.arange(len(candidates.rows) + 1)).tolist()
        self._lent = evidence["reply.adds_words"]
        self._fits = (evidence["meaning.whole"] + 0.5 * evidence["words.coverage"]).tolist()

    def fill(self, least_relevance: float, limit: int) -> None:
        candidates = self._scored.candidates
        rows, relevance = candidates.rows.tolist(), self._scored.relevance.tolist()
        for rank, place in enumerate(self._scored.order):
            if relevance[place] < least_relevance or len(self.taken) >= limit:
                if rank < STAGE_LENGTH:
                    why = BELOW_RELEVANCE if relevance[place] < least_relevance else BELOW_LIMIT
                    self.left_out[candidates.ids[place]] = why
                elif len(self.taken) >= limit:
                    break
            elif self._index.columns.form.item(rows[place]) <= Form.DOCUMENT:
                self._seat_turn(rows[place], place)
            else:
                self._seat_claim(Slot(rows[place], place))
        for slot in self.taken[limit:]:
            self.left_out[self._index.at(slot.row).id] = BELOW_LIMIT
        del self.taken[limit:]
        for slot in self.taken:
            self.left_out.pop(self._index.at(slot.row).id, None)

    def _seat_turn(self, row: int, place: int) -> None:
        index, turn = self._index, self._index.at(row)
        outdated = self._rules.is_outdated(index, row)
        replies_to = self._asked_by(row, place)
        seated = False
        for claim in self._answering(place):
            memory = index.at(claim)
            plain = not (outdated or memory.conflicts_with or memory.status == "proposed")
            if plain and self._lacks([claim], index.terms_of(row)):
                seated |= self._seat_claim(Slot(claim, place, replies_to=replies_to, said_in=turn.id))
            else:
                seated |= self._seat_claim(Slot(claim, place))
        if seated or turn.id in self._spoken_for:
            self.left_out[turn.id] = CLAIM_STANDS
        elif self._rules.eligible[row]:
            self._take(turn, Slot(row, place, outdated=outdated, replies_to=replies_to))

    def _answering(self, place: int) -> list[int]:
        """The turn's claims that answer the question as well as the turn does."""
        claims = sorted(self._claims[self._firsts[place] : self._firsts[place + 1]], reverse=True)
        if not claims or claims[0][0] < self._fits[place] - _CLAIM_MARGIN:
            # However much better the old turn is worded, what replaced its best claim goes before it.
            return [claim for _, claim in claims[:1] if self._rules.ended[claim]]
        best = [claim for fit, claim in claims[:_MOST_CLAIMS_A_TURN] if fit >= claims[0][0] - _SIBLING_MARGIN]
        # The word that the claims lost may be the answer.
        if not self._lacks([claim for _, claim in claims], self._scored.evidence.passages.best_terms(place)):
            return best
        # But a turn cannot say that its claim is disputed or replaced.
        return [claim for claim in best if self._rules.ended[claim] or self._index.at(claim).conflicts_with]

    def _lacks(self, claims: list[int], terms: Iterable[int]) -> bool:
        missing = set(terms).difference(_FILLER, *map(self._index.terms_of, claims))
        return not self._index.speakers.keys() >= missing

    def _seat_claim(self, slot: Slot) -> bool:
        """Whether the claim itself is now among the results. The one that replaced it goes before it."""
        wants_former = "former" in self._query.cues or bool(self._query.windows)
        successor = self._successor(slot.row)
        if successor and not wants_former:
            self._take_claim(Slot(successor, slot.place, replaces=True))
        seated = bool(self._rules.eligible[slot.row]) and self._take_claim(slot)
        if successor and not seated:
            self._take_claim(Slot(successor, slot.place, replaces=True))
        return seated

    def _successor(self, row: int) -> int:
        """The current claim at the end of the chain that replaced this one, or 0."""
        for step in range(_LONGEST_CHAIN):
            if not row or not self._rules.ended[row]:
                return row if step and self._rules.eligible[row] else 0
            row = self._index.rows.get(self._index.at(row).superseded_by or "", 0)
        return 0

    def _take_claim(self, slot: Slot) -> bool:
        claim = self._index.at(slot.row)
        turns = turns_of(claim)
        if claim.id in self._shown:
            return True
        if not self._shown.isdisjoint(turns):
            self.left_out[claim.id] = TURN_STANDS
            return False
        cited = (source.episode_id for source in claim.sources) if claim.kind == "summary" else ()
        if self._rules.ended[slot.row] or any(self._rules.has_ended_claim(self._index, turn) for turn in cited):
            slot = Slot(slot.row, slot.place, outdated=True)
        if taken := self._take(claim, slot):
            self._spoken_for.update(turns)
        return taken

    def _take(self, memory: Memory, slot: Slot) -> bool:
        words = " ".join(memory.text.casefold().split()).rstrip(".!") if len(memory.text) < 4000 else memory.text
        copy = (words, memory.speaker, slot.replies_to, slot.outdated)
        # "I took my pills" on two days is two things.
        repeats = memory.kind in ("turn", "event") and self._index.columns.length.item(slot.row) <= _SHORT_TERMS
        day = (copy, memory.occurred_at.astimezone(self._query.question.zone).date() if repeats else None)
        copies = self._copies.get(copy, 0)
        if day in self._copies or copies >= _SHORT_REPEATS:
            self.left_out[memory.id] = COPY
            return False
        self._copies[copy], self._copies[day] = copies + 1, 1
        self._shown.add(memory.id)
        self.taken.append(slot)
        return True

    def _asked_by(self, row: int, place: int) -> str | None:
        """The turn before, if it asked something and this one cannot be understood without it."""
        columns = self._index.columns
        before = columns.before.item(row)
        if not self._rules.eligible.item(before) or not columns.traits.item(before) & _ASKS:
            return None
        asker, answerer = self._index.at(before), self._index.at(row)
        leans = self._lent.item(place) > 0.25
        short = columns.length.item(row) <= _SHORT_TERMS and columns.last_traits.item(before) & _ASKS
        return (
            asker.id if (asker.role, asker.speaker) != (answerer.role, answerer.speaker) and (leans or short) else None
        )
