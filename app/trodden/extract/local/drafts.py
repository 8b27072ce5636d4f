"""All that is settled about a turn before it is parsed: which sentences to parse, and in what words."""

import re
from dataclasses import dataclass, field

from trodden.domain.claim import USER, Claim, Dropped, Mention, Turn
from trodden.domain.memory import Span
from trodden.extract.local import answers, requests
from trodden.extract.local.fragments import with_subjects
from trodden.extract.local.language import is_english
from trodden.extract.local.procedures import find_procedures
from trodden.extract.local.sentences import Sentence, last_sentences, split_sentences, without_question
from trodden.extract.local.spelling import respelled
from trodden.extract.local.wording import sentence as as_sentence
from trodden.extract.local.wording import shown
from trodden.extract.own_words import blank, own_words
from trodden.extract.words import FUNCTION_WORDS, RELATIONS, listed, stem

# How much of the turn before is read for a question or an antecedent.
_LOOK_BACK = 600
_PRONOUNS = frozenset({"he", "she", "him", "her", "his", "it", "them"})
_EXCLAIMED = listed("openers", "moods", "verdicts") | FUNCTION_WORDS | {"not"}
_TOPIC = re.compile(
    r"\b(?:you|I) (?:ever |really )?(?:like|love|enjoy|play|watch|read|eat|use|tried|seen|into|heard of|(?:a )?fan of) "
    r"(?:any )?(?P<topic>(?:the )?[\w'-]+(?: [\w'-]+){0,2})[?.!]*$",
    re.IGNORECASE,
)
_THEIR_RELATION = re.compile(r"\byour (\w+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Said:
    sentence: Sentence
    topic: str | None = None
    """What the sentence before it asked about: "it" in the reply to "Do you like jazz?"."""
    question: Sentence | None = None
    """The other speaker's question, when this is the first sentence of the reply."""


@dataclass(slots=True)
class Draft:
    turn: Turn
    sentences: list[Said] = field(default_factory=list)
    earlier: list[Sentence] = field(default_factory=list)
    """The end of the speaker's last turn, where this one's first pronouns may point."""
    asked_about: list[Mention] = field(default_factory=list)
    """ "She" in the reply to "How is your sister?"."""
    claims: list[Claim] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)


def draft(turn: Turn, lexicon: frozenset[str]) -> Draft:
    if turn.role != "user":
        return Draft(turn, dropped=[Dropped(Span(0, len(turn.text)), "not the user's words")])
    own, heard = own_words(turn.text), _heard(turn)
    procedures = list(find_procedures(own.text, turn)) if turn.origin == "stated" else []
    result = Draft(turn, asked_about=_asked_about(heard, turn), claims=procedures, dropped=list(own.dropped))
    cue, is_reply = _cue(heard), True
    for sentence in split_sentences(blank(own.text, [claim.span for claim in procedures])):
        if not is_english(sentence, lexicon):
            result.dropped.append(Dropped(sentence.span, "not English: kept as a searchable turn"))
            continue
        stated, asked = without_question(respelled(sentence, lexicon))
        if stated or not asked:
            _add(result, stated or sentence, cue, is_reply)
        if asked:
            result.dropped.append(Dropped(asked.span, "a question"))
        # "Wow!" or "I do." may come between a question and the rest of its answer.
        if asked or len(sentence.words) > 3 or (stated and not _is_exclamation(stated)):
            cue, is_reply = asked, False
    if any(word.bare in _PRONOUNS for said in result.sentences[:1] for word in said.sentence.words):
        result.earlier = _earlier(turn)
    return result


def _add(result: Draft, stated: Sentence, cue: Sentence | None, is_reply: bool) -> None:
    """People answer their own questions too: "What's your colour? Mine is blue"."""
    reply = None
    if cue and (is_reply or stated.without_openers().words[0].bare in ("i", "mine")):
        is_question = without_question(cue)[1] is not None
        reply = answers.answered(cue, stated) if is_question else answers.agreed(cue, stated)
        if not reply and is_question and with_subjects(stated) == stated and (pair := answers.quoted(cue, stated)):
            result.claims.append(_quotation(result.turn, *pair))
            return
    if reply:
        result.sentences.append(Said(reply))
    if not reply or reply.span.end < stated.span.end:
        question = cue if cue and is_reply and not reply and without_question(cue)[1] else None
        whole = with_subjects(requests.as_statement(stated))
        result.sentences.append(Said(whole, _topic(cue) if cue else None, question))


def _quotation(turn: Turn, question: str, answer: Sentence) -> Claim:
    speaker, words = turn.speaker or USER, answer.text.rstrip(".!, ")
    return Claim(
        text=as_sentence(f'{shown(speaker)}, asked "{question}?", says: {words}'),
        span=answer.span,
        occurred_at=turn.occurred_at,
        subject=speaker,
        attribute="description",
        value=f"{question}: {words}",
        origin=turn.origin,
        confidence=0.6,
        scope=turn.scope,
    )


def _is_exclamation(sentence: Sentence) -> bool:
    return all(word.bare in _EXCLAIMED for word in sentence.words)


def _ending(turn: Turn) -> list[Sentence]:
    text = own_words(turn.text).text.rstrip()
    cut = len(text) > _LOOK_BACK
    # The first sentence of a text that was cut may be only part of one.
    return last_sentences(text[-_LOOK_BACK:], 2 + cut)[cut:]


def _heard(turn: Turn) -> list[Sentence]:
    """The last sentences of the turn that this one replies to. Of an assistant's, only its questions."""
    last = turn.before[-1] if turn.before else None
    if last is None or last.role not in ("user", "assistant") or (last.role, last.speaker) == (turn.role, turn.speaker):
        return []
    return [sentence for sentence in _ending(last) if last.role == "user" or without_question(sentence)[1]]


def _cue(heard: list[Sentence]) -> Sentence | None:
    """The question that a reply would answer, or else the last thing said."""
    questions = [asked for sentence in heard if (asked := without_question(sentence)[1])]
    if len(questions) > 1:
        # After two questions, there is no telling which one a "yes" is for.
        return questions[-1] if questions[-1].without_openers().words[0].bare not in listed("auxiliaries") else None
    if questions and (len(questions[0].words) > 2 or questions[0].words[0].bare == "any"):
        return questions[0]
    return next((stated for sentence in reversed(heard) if (stated := without_question(sentence)[0])), None)


def _topic(cue: Sentence) -> str | None:
    named = _TOPIC.search(cue.text)
    return named["topic"] if named and (FUNCTION_WORDS - {"the"}).isdisjoint(named["topic"].lower().split()) else None


def _asked_about(heard: list[Sentence], turn: Turn) -> list[Mention]:
    nouns = (noun.lower() for sentence in heard for noun in _THEIR_RELATION.findall(sentence.text))
    relations = [noun for noun in nouns if stem(noun) in RELATIONS and not noun.endswith(("s", "family"))]
    return [Mention(name=None, kind="person", relation=noun, owner=turn.speaker or USER) for noun in relations]


def _earlier(turn: Turn) -> list[Sentence]:
    last = next((one for one in reversed(turn.before) if one.role == "user"), None)
    return [with_subjects(one) for one in _ending(last)] if last and last.speaker == turn.speaker else []
