"""Claims from turns, by spaCy's parse."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from trodden.domain.claim import USER, Dropped, Extraction, Turn
from trodden.extract.attributes import holds
from trodden.extract.local.belongings import presupposed
from trodden.extract.local.claims import as_opinion, make_claims
from trodden.extract.local.clauses import Clause, split_clauses
from trodden.extract.local.drafts import Draft, Said, draft
from trodden.extract.local.lists import split_objects
from trodden.extract.local.references import Discourse
from trodden.extract.local.remarks import remark
from trodden.extract.local.screening import SMALL_TALK, UNRESOLVED, is_opinion, is_particular, objection
from trodden.extract.local.sentences import Sentence
from trodden.extract.local.statements import Statement, remember, state
from trodden.extract.predicates.reading import read

if TYPE_CHECKING:
    from spacy.language import Language

_BATCH = 128
_NO_STATEMENT, _GENERAL = "no statement", "a general remark"
_UNCLEAR = (_NO_STATEMENT, _GENERAL, UNRESOLVED)


class LocalExtractor:
    def __init__(self, parser: "Language") -> None:
        self._parser = parser
        self._lock = threading.Lock()
        self._lexicon = frozenset(word for word in parser.vocab.strings if word.islower())

    async def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        return await asyncio.to_thread(self.extract_batch, turns)

    def extract_batch(self, turns: Sequence[Turn]) -> list[Extraction]:
        drafts = [draft(turn, self._lexicon) for turn in turns]
        # Outside a memory zone, the parser's vocabulary would keep every word that it has ever seen.
        with self._lock, self._parser.memory_zone():
            unused = self._parse(drafts)
            implied = ([Said(one) for sentence in sentences for one in presupposed(sentence)] for sentences in unused)
            self._parse([replace(one, sentences=said, earlier=[]) for one, said in zip(drafts, implied, strict=True)])
        return [
            Extraction(
                extractor="local",
                claims=tuple(sorted(one.claims, key=lambda claim: claim.span.start)),
                dropped=tuple(sorted(one.dropped, key=lambda part: part.span)),
            )
            for one in drafts
        ]

    def _parse(self, drafts: Sequence[Draft]) -> list[list[Sentence]]:
        """Add each draft's claims to it, and give back its sentences that had none."""
        sentences = (sentence for one in drafts for sentence in (*one.earlier, *(s.sentence for s in one.sentences)))
        docs = self._parser.pipe((sentence.text for sentence in sentences), batch_size=_BATCH)
        return [
            _finish(one, docs, Discourse(one.turn.speaker or USER, self._lexicon, list(one.asked_about)))
            for one in drafts
        ]


def _finish(result: Draft, docs: Iterator[Doc], discourse: Discourse) -> list[Sentence]:
    for _ in result.earlier:
        for clause in split_clauses(next(docs)):
            remember(clause, state(clause, discourse), discourse)
    unused = []
    for said in result.sentences:
        doc, before, dropped = next(docs), len(result.claims), len(result.dropped)
        clauses = split_clauses(doc)
        if said.topic:
            discourse.thing, discourse.plural = said.topic, None
        if not clauses:
            result.dropped.append(Dropped(said.sentence.span, _NO_STATEMENT))
        for clause in clauses:
            statement = state(clause, discourse)
            parts = split_objects(clause) if statement and _adds_up(statement) else [clause]
            for part in parts:
                _add(result, said.sentence, part, state(part, discourse) if len(parts) > 1 else statement)
            remember(clause, statement, discourse)
        if len(result.claims) == before:
            unused.append(said.sentence)
            unclear = all(
                part.why in _UNCLEAR or (said.question and part.why == SMALL_TALK) for part in result.dropped[dropped:]
            )
            if unclear and (kept := remark(said.sentence, doc, said.question, result.turn)):
                result.claims.append(kept)
                del result.dropped[dropped:]
    return unused


def _adds_up(statement: Statement) -> bool:
    """Whether each of "figs and plums" is a fact by itself."""
    listing = statement.subject.is_person and (" and " in statement.predicate or " or " in statement.predicate)
    found = read(statement.subject, statement.predicate) if listing else None
    if found is None or found.is_event or found.change == "replaced":
        return False
    return holds(found.attribute) == "many" or statement.predicate.startswith(("is a", "are a"))


def _add(result: Draft, sentence: Sentence, clause: Clause, statement: Statement | None) -> None:
    span = sentence.locate(clause.own[0].idx, clause.own[-1].idx + len(clause.own[-1]))
    if statement is None:
        result.dropped.append(Dropped(span, UNRESOLVED))
        return
    own = statement.subject.name == (result.turn.speaker or USER)
    assertion = read(statement.subject, statement.predicate, names_value=statement.names_value, news=clause.news)
    why = objection(clause, statement, own=own)
    if not why and assertion and is_opinion(clause, statement, assertion):
        statement, assertion = as_opinion(statement, result.turn.speaker or USER)
        own = True
    if why or assertion is None or not (own or is_particular(clause, statement, assertion)):
        result.dropped.append(Dropped(span, why or _GENERAL))
    else:
        result.claims += make_claims(statement, assertion, span, result.turn, hedged=clause.hedged)
