"""Claims from turns, by spaCy's parse."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from trodden.domain.claim import USER, Claim, Dropped, Extraction, Turn
from trodden.domain.memory import Span
from trodden.extract.assertions import Assertion, read
from trodden.extract.attributes import KINDS, find_kinds, holds
from trodden.extract.local import answers, requests
from trodden.extract.local.claims import make_claims
from trodden.extract.local.clauses import Clause, split_clauses, split_objects
from trodden.extract.local.fragments import with_subjects
from trodden.extract.local.language import is_english
from trodden.extract.local.procedures import find_procedures
from trodden.extract.local.references import Antecedents
from trodden.extract.local.screening import UNRESOLVED, objection
from trodden.extract.local.sentences import Sentence, split_sentences, without_question
from trodden.extract.local.statements import Statement, remember, state
from trodden.extract.local.wording import FIRST_PERSON
from trodden.extract.own_words import blank, own_words
from trodden.extract.words import stems

if TYPE_CHECKING:
    from spacy.language import Language

_NAME = "local"
_BATCH = 64
# How much of the turn before is read for a question or an antecedent.
_LOOK_BACK = 600
_PRONOUNS = frozenset({"he", "she", "him", "her", "his", "he's", "she's", "it", "it's", "them"})


@dataclass(slots=True)
class _Draft:
    turn: Turn
    sentences: list[Sentence] = field(default_factory=list)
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
        texts = (sentence.text for draft in drafts for sentence in (*draft.earlier, *draft.sentences))
        # Outside a memory zone, the parser's vocabulary would keep every word that it has ever seen.
        with self._lock, self._parser.memory_zone():
            docs = self._parser.pipe(texts, batch_size=_BATCH)
            return [_finish(draft, docs) for draft in drafts]


def _draft(turn: Turn, lexicon: frozenset[str]) -> _Draft:
    draft = _Draft(turn)
    if turn.role != "user":
        draft.dropped.append(Dropped(Span(0, len(turn.text)), "not the user's words"))
        return draft
    own = own_words(turn.text)
    draft.dropped += own.dropped
    draft.claims += find_procedures(own.text, turn) if turn.origin == "stated" else ()
    for at, sentence in enumerate(split_sentences(blank(own.text, [claim.span for claim in draft.claims]))):
        if not is_english(sentence, lexicon):
            draft.dropped.append(Dropped(sentence.span, "not English: kept as a searchable turn"))
            continue
        stated, asked = without_question(sentence)
        if asked:
            draft.dropped.append(Dropped(asked.span, "a question"))
        answer = _answer(turn, stated or sentence) if at == 0 and not asked else None
        if statement := answer or stated:
            draft.sentences.append(with_subjects(requests.as_statement(statement)))
    if any(word.bare in _PRONOUNS for sentence in draft.sentences[:1] for word in sentence.words):
        last = next((one for one in reversed(turn.before) if one.role == "user"), None)
        draft.earlier = (
            [with_subjects(one) for one in _ending(last)[-2:]] if last and last.speaker == turn.speaker else []
        )
    return draft


def _ending(turn: Turn) -> list[Sentence]:
    sentences = list(split_sentences(own_words(turn.text).text[-_LOOK_BACK:]))
    return sentences[1:] if len(turn.text) > _LOOK_BACK else sentences


def _answer(turn: Turn, reply: Sentence) -> Sentence | None:
    last = turn.before[-1] if turn.before else None
    if last is None or last.role not in ("user", "assistant") or (last.role, last.speaker) == (turn.role, turn.speaker):
        return None
    questions = [without_question(sentence)[1] for sentence in _ending(last)[-2:]] if len(reply.words) < 12 else []
    # After two questions, there is no telling which one is answered.
    if not questions or questions[-1] is None or (len(questions) > 1 and questions[0]):
        return None
    return answers.as_statement(questions[-1], reply)


def _finish(draft: _Draft, docs: Iterator[Doc]) -> Extraction:
    speaker, antecedents = draft.turn.speaker or USER, Antecedents()
    for _ in draft.earlier:
        for clause in split_clauses(next(docs)):
            remember(clause, state(clause, speaker, antecedents), speaker, antecedents)
    for sentence in draft.sentences:
        clauses = split_clauses(next(docs))
        if not clauses:
            draft.dropped.append(Dropped(sentence.span, "no statement"))
        for clause in clauses:
            statement = state(clause, speaker, antecedents)
            parts = split_objects(clause) if statement and _adds_up(statement) else [clause]
            for part in parts:
                _add(draft, sentence, part, state(part, speaker, antecedents) if len(parts) > 1 else statement)
            remember(clause, statement, speaker, antecedents)
    claims = tuple(sorted(draft.claims, key=lambda claim: claim.span.start))
    return Extraction(extractor=_NAME, claims=claims, dropped=tuple(sorted(draft.dropped, key=lambda part: part.span)))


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
    assertion = read(statement.subject, statement.predicate, names_value=statement.names_value)
    why = objection(clause, statement.predicate, own=own)
    if why or assertion is None or not (own or _is_particular(clause, statement, assertion)):
        draft.dropped.append(Dropped(span, why or "a general remark"))
    else:
        draft.claims += make_claims(statement, assertion, span, draft.turn, hedged=clause.hedged)


def _is_particular(clause: Clause, statement: Statement, assertion: Assertion) -> bool:
    """Whether a statement about someone or something else is of the speaker's world, as "dogs are great" is not."""
    words = {word.lower_ for word in (*clause.subject, *clause.predicate)}
    if clause.head.pos_ != "PRON" and (words & FIRST_PERSON or statement.subject.owner):
        return True
    if statement.subject.is_person and clause.head.tag_ != "NNS" and clause.subject[0].lower_ not in ("a", "an"):
        return (
            assertion.attribute != "description"
            or assertion.is_event
            or any(one.is_subject and one.kind == "person" for one in statement.mentions)
        )
    if clause.subject[0].lower_ in (
        "a",
        "an",
        "that",
        "this",
        "those",
        "these",
        "some",
        "most",
        "many",
        "all",
        "every",
    ):
        return False
    kinds = {kind for kind, _, _ in find_kinds(stems(statement.predicate))}
    definite = any(KINDS[kind].attribute in ("uses", "vehicle") or kind in ("weekday", "month") for kind in kinds)
    changed = assertion.change in ("became", "replaced", "ended") and clause.head.pos_ != "PRON"
    named = assertion.attribute == "is" and any(
        word.pos_ == "PROPN" or word.text[0].isupper() for word in clause.predicate
    )
    return definite or changed or named or any(character.isdigit() for character in statement.predicate)
