"""Claims from turns, by spaCy's parse."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from trodden.domain.claim import USER, Claim, Dropped, Extraction, Turn
from trodden.domain.memory import Span
from trodden.extract.attributes import holds
from trodden.extract.local import answers, requests
from trodden.extract.local.belongings import presupposed
from trodden.extract.local.claims import make_claims
from trodden.extract.local.clauses import Clause, split_clauses
from trodden.extract.local.fragments import with_subjects
from trodden.extract.local.language import is_english
from trodden.extract.local.lists import split_objects
from trodden.extract.local.procedures import find_procedures
from trodden.extract.local.references import Discourse
from trodden.extract.local.screening import UNRESOLVED, is_particular, objection
from trodden.extract.local.sentences import Sentence, split_sentences, without_question
from trodden.extract.local.statements import Statement, remember, state
from trodden.extract.own_words import blank, own_words
from trodden.extract.predicates.reading import read
from trodden.extract.words import listed, stems

if TYPE_CHECKING:
    from spacy.language import Language

_NAME = "local"
_BATCH = 64
# How much of the turn before is read for a question or an antecedent.
_LOOK_BACK = 600
_PRONOUNS = frozenset({"he", "she", "him", "her", "his", "he's", "she's", "it", "it's", "them"})


@dataclass(frozen=True, slots=True)
class _Said:
    sentence: Sentence
    topic: str | None = None
    """What the question just before it asked about."""


@dataclass(slots=True)
class _Draft:
    turn: Turn
    sentences: list[_Said] = field(default_factory=list)
    implied: list[_Said] = field(default_factory=list)
    """What sentences that gave no claim take for granted."""
    earlier: list[Sentence] = field(default_factory=list)
    """The end of the speaker's last turn, where this one's first pronouns may point."""
    claims: list[Claim] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)


class LocalExtractor:
    def __init__(self, parser: "Language") -> None:
        self._parser = parser
        self._lock = threading.Lock()
        self._lexicon = frozenset(word for word in parser.vocab.strings if word.islower())

    async def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        return await asyncio.to_thread(self.extract_batch, turns)

    def extract_batch(self, turns: Sequence[Turn]) -> list[Extraction]:
        drafts = [_draft(turn, self._lexicon) for turn in turns]
        # Outside a memory zone, the parser's vocabulary would keep every word that it has ever seen.
        with self._lock, self._parser.memory_zone():
            self._parse(drafts)
            self._parse([replace(draft, sentences=draft.implied, earlier=[], implied=[]) for draft in drafts])
        return [
            Extraction(
                extractor=_NAME,
                claims=tuple(sorted(draft.claims, key=lambda claim: claim.span.start)),
                dropped=tuple(sorted(draft.dropped, key=lambda part: part.span)),
            )
            for draft in drafts
        ]

    def _parse(self, drafts: Sequence[_Draft]) -> None:
        sentences = (one for draft in drafts for one in (*draft.earlier, *(said.sentence for said in draft.sentences)))
        docs = self._parser.pipe((sentence.text for sentence in sentences), batch_size=_BATCH)
        for draft in drafts:
            _finish(draft, docs, Discourse(draft.turn.speaker or USER, self._lexicon))


def _draft(turn: Turn, lexicon: frozenset[str]) -> _Draft:
    draft = _Draft(turn)
    if turn.role != "user":
        draft.dropped.append(Dropped(Span(0, len(turn.text)), "not the user's words"))
        return draft
    own = own_words(turn.text)
    draft.dropped += own.dropped
    draft.claims += find_procedures(own.text, turn) if turn.origin == "stated" else ()
    heard = _heard(turn)
    topic = answers.topic(heard[-1]) if heard else None
    for sentence in split_sentences(blank(own.text, [claim.span for claim in draft.claims])):
        if not is_english(sentence, lexicon):
            draft.dropped.append(Dropped(sentence.span, "not English: kept as a searchable turn"))
            continue
        stated, asked = without_question(sentence)
        reply = _reply(heard, stated or sentence) if heard and (stated or not asked) else None
        if reply:
            draft.sentences.append(_Said(reply))
        if stated and (not reply or reply.span.end < stated.span.end):
            draft.sentences.append(_Said(with_subjects(requests.as_statement(stated)), topic))
        if asked:
            draft.dropped.append(Dropped(asked.span, "a question"))
        if not all(word.bare in listed("openers") for word in sentence.words) or reply:
            heard, topic = [], answers.topic(asked) if asked else None
    if any(word.bare in _PRONOUNS for said in draft.sentences[:1] for word in said.sentence.words):
        last = next((one for one in reversed(turn.before) if one.role == "user" and one.speaker == turn.speaker), None)
        draft.earlier = (
            [with_subjects(one) for one in _ending(last)]
            if (last and last is turn.before[-1]) or (last and not turn.speaker)
            else []
        )
    return draft


def _ending(turn: Turn) -> list[Sentence]:
    sentences = list(split_sentences(own_words(turn.text).text.rstrip()[-_LOOK_BACK:]))
    return sentences[1 if len(turn.text) > _LOOK_BACK else 0 :][-2:]


def _heard(turn: Turn) -> list[Sentence]:
    """The last sentences of the turn that this one replies to."""
    last = turn.before[-1] if turn.before else None
    if last is None or last.role not in ("user", "assistant") or (last.role, last.speaker) == (turn.role, turn.speaker):
        return []
    sentences = _ending(last)
    return sentences if last.role == "user" or (sentences and without_question(sentences[-1])[1]) else []


def _reply(heard: list[Sentence], reply: Sentence) -> Sentence | None:
    *others, question = [without_question(sentence)[1] for sentence in heard]
    if question is None:
        return answers.agreed(heard[-1], reply)
    # After two questions, there is no telling which one a "yes" is for.
    return None if any(others) else answers.as_statement(question, reply)


def _finish(draft: _Draft, docs: Iterator[Doc], discourse: Discourse) -> None:
    for _ in draft.earlier:
        for clause in split_clauses(next(docs)):
            remember(clause, state(clause, discourse), discourse)
    for said in draft.sentences:
        clauses, before = split_clauses(next(docs)), len(draft.claims)
        if said.topic:
            discourse.thing, discourse.plural = said.topic, None
        if not clauses:
            draft.dropped.append(Dropped(said.sentence.span, "no statement"))
        for clause in clauses:
            statement = state(clause, discourse)
            parts = split_objects(clause) if statement and _adds_up(statement) else [clause]
            for part in parts:
                _add(draft, said.sentence, part, state(part, discourse) if len(parts) > 1 else statement)
            remember(clause, statement, discourse)
        if len(draft.claims) == before:
            draft.implied += map(_Said, presupposed(said.sentence))


def _adds_up(statement: Statement) -> bool:
    """Whether each of "figs and plums" is a fact by itself."""
    if " and " not in statement.predicate and " or " not in statement.predicate:
        return False
    found = read(statement.subject, statement.predicate)
    return (
        found is not None
        and not found.is_event
        and (holds(found.attribute) == "many" or stems(statement.predicate)[0] == "be")
        and statement.subject.is_person
    )


def _add(draft: _Draft, sentence: Sentence, clause: Clause, statement: Statement | None) -> None:
    span = sentence.locate(clause.own[0].idx, clause.own[-1].idx + len(clause.own[-1]))
    if statement is None:
        draft.dropped.append(Dropped(span, UNRESOLVED))
        return
    own = statement.subject.name == (draft.turn.speaker or USER)
    assertion = read(statement.subject, statement.predicate, names_value=statement.names_value, news=clause.news)
    why = objection(clause, statement.predicate, own=own)
    if why or assertion is None or not (own or is_particular(clause, statement, assertion)):
        draft.dropped.append(Dropped(span, why or "a general remark"))
    else:
        draft.claims += make_claims(statement, assertion, span, draft.turn, hedged=clause.hedged)
