"""Which rows a question may use, and which it may be given."""

from dataclasses import dataclass

from trodden.domain.filters import OneOf
from trodden.retrieve.arrays import Mask
from trodden.retrieve.columns import Form
from trodden.retrieve.index import Index
from trodden.retrieve.query import Query

_PLANS = OneOf("kind", ("event", "commitment"))


@dataclass(frozen=True, slots=True)
class Eligibility:
    usable: Mask
    """May lend its match to a neighbour, to its turn or to the claim that replaced it."""
    eligible: Mask
    """May be a result."""
    ended: Mask

    def has_ended_claim(self, index: Index, turn_id: str) -> bool:
        ended, usable = self.ended.item, self.usable.item
        return any(ended(row) and usable(row) for row in index.claims.get(turn_id, ()))

    def is_outdated(self, index: Index, row: int) -> bool:
        """It has ended itself, or is a turn with a claim that has."""
        return self.ended.item(row) or self.has_ended_claim(index, index.ids[row])


def judge(index: Index, query: Query) -> Eligibility:
    question, columns = query.question, index.columns
    rows = slice(len(index.memories))
    known_at = question.known_at.timestamp() if question.known_at else None
    as_of = question.as_of.timestamp()
    usable, begun, ended = columns.standing(rows, as_of, known_at)
    timely = begun & ~ended
    is_claim = columns.form[rows] == Form.CLAIM
    if question.history:
        timely |= ended | is_claim
    elif query.cues & {"past", "former"}:
        timely |= ended & is_claim
    if "future" in query.cues:
        timely |= ~begun & is_claim
    elif not begun.all() and (announced := usable & ~begun & is_claim & (columns.captured[rows] <= as_of)).any():
        # A trip in March is a plan today, while a job that starts in March is no answer to "Where do I work?".
        timely |= announced if "when" in query.cues else announced & index.facets.select(_PLANS)
    for window in query.windows:
        timely |= (
            is_claim
            & (columns.start[rows] < window.end)
            & (columns.end[rows] > window.start)
            & (begun | (window.end > question.now.timestamp()))
        )
    usable &= timely | (is_claim & ended)
    if question.scope is not None:
        usable &= index.facets.select(OneOf("scope", (question.scope, None)))
    for id in question.without:
        usable[index.rows.get(id, 0)] = False
    eligible = usable & timely
    if question.layers is not None:
        eligible &= index.facets.select(OneOf("layer", question.layers))
    if question.filter is not None:
        eligible &= index.facets.select(question.filter)
    return Eligibility(usable, eligible, ended)
