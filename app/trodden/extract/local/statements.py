"""A clause as a statement that stands alone: who it is about, and what it says of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from spacy.tokens import Token

from trodden.domain.claim import Mention
from trodden.extract.attributes import ATTRIBUTES, KINDS, find_kinds
from trodden.extract.local.clauses import Clause
from trodden.extract.local.references import Discourse, Found, find_mentions, noun_phrase
from trodden.extract.local.wording import Voice, shown
from trodden.extract.predicates.assertion import Subject
from trodden.extract.predicates.values import head
from trodden.extract.predicates.verbs import find_phrases, read_verbs
from trodden.extract.words import RELATIONS, listed, stem, stemmed, stems

_LATELY = re.compile(r" (?:these days|now(?:adays)?|at the moment)$")
_PERSONAL = ("he", "she", "him", "her", "his")


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    subject: Subject
    opening: str
    """The subject as the sentence names it."""
    predicate: str
    plural: bool
    mentions: tuple[Mention, ...]
    names_value: bool
    dangles: bool
    """Its object is a pronoun that stands for nothing known."""


def state(clause: Clause, discourse: Discourse) -> Statement | None:
    """None when the subject is a pronoun that stands for nothing known."""
    speaker = discourse.speaker
    own = clause.head.lower_ in ("i", "we") or clause.subject[-1].lower_ == "i" or _me_and(clause)
    in_subject = find_mentions(clause.subject, speaker)
    rest = find_mentions(sorted((*clause.lead, *clause.predicate), key=lambda word: word.i), speaker)
    resolved, meant = _resolve(clause, discourse, own, bool(in_subject or rest))
    voice = Voice(speaker, own, resolved)
    alone = own and len(clause.subject) == 1 and clause.head.lower_ == "i"
    said = voice.say(clause.predicate, singular=alone)
    predicate = f"{said} {_uncapitalised(voice.say(clause.lead), clause.lead)}".strip()
    mentions = [found.mention for found in (*in_subject, *rest)] + meant
    if own:
        subject, opening = Subject(speaker, is_person=True), _with_speaker(clause, speaker)
    elif clause.head.lower_ in ("he", "she"):
        if not (person := discourse.person(clause.head.lower_)):
            return None
        subject, opening = _person(person), shown(_person(person).name)
        mentions.insert(0, replace(person, is_subject=True))
    elif _names_nothing(clause, voice):
        return None
    elif clause.head.pos_ == "PRON" and clause.head.i not in resolved:
        # It does not matter who "they" are in "they moved my desk to the sixth floor".
        acted = (
            clause.verb.tag_ in ("VBD", "VBN")
            and stem(clause.verb.text) in stemmed("shifts")
            and ("'s " in said or " the " in said)
        )
        if clause.head.lower_ != "they" or not acted:
            return None
        subject, opening = Subject("someone", is_person=True), "someone"
    else:
        opening = _LATELY.sub("", voice.say(clause.subject))
        subject, mention = _third_party(clause, opening, in_subject, predicate, discourse)
        if mention:
            mentions = [
                mention,
                *(one for one in mentions if (one.name, one.relation) != (mention.name, mention.relation)),
            ]
    return Statement(
        subject=subject,
        opening=opening,
        predicate=predicate,
        plural=(own and not alone) or (not own and clause.head.tag_ in ("NNS", "NNPS") and not _is_singular(clause)),
        mentions=tuple(dict.fromkeys(mentions)),
        dangles=_dangles(clause, resolved),
        names_value=_names_value(clause, discourse.lexicon),
    )


def remember(clause: Clause, statement: Statement | None, discourse: Discourse) -> None:
    """Note what the next clause's pronouns may stand for."""
    if statement:
        discourse.note(statement.mentions)
    if any(word.lower_ in ("it", "they", "them") for word in (*clause.subject, *clause.predicate)):
        return
    things = [word for word in clause.predicate if word.dep_ == "dobj" and word.head == clause.verb]
    if statement and not statement.subject.is_person:
        things = [clause.head] if not things else []
    nouns = [
        word
        for word in clause.predicate
        if word.pos_ in ("NOUN", "PROPN")
        and word.dep_ in ("dobj", "pobj", "conj")
        and word.ent_type_ not in ("DATE", "TIME")
    ]
    discourse.thing = None
    # With two candidates, a guess would put words in the speaker's mouth.
    if len(things) == 1 and things[0].pos_ in ("NOUN", "PROPN") and (len(nouns) == 1 or things[0] == clause.head):
        words = Voice(discourse.speaker, False, {}).say(noun_phrase(things[0]))
        first, _, others = words.partition(" ")
        discourse.thing = f"the {others}" if first.lower() in ("a", "an", "the", "some") else words
        discourse.plural = things[0].tag_ in ("NNS", "NNPS")


def _resolve(
    clause: Clause, discourse: Discourse, own: bool, names_others: bool
) -> tuple[dict[int, str], list[Mention]]:
    resolved: dict[int, str] = {}
    meant: list[Mention] = []
    nouns = False
    for word in (*clause.subject, *clause.predicate):
        if word.lower_ in _PERSONAL and (own or word in clause.subject) and not names_others and not meant:
            if word != clause.head and (person := discourse.person(word.lower_)):
                resolved[word.i] = shown(_person(person).name) + "'s" * (word.tag_ == "PRP$")
                meant.append(replace(person, is_subject=False))
        elif _is_anaphor(word, discourse) and discourse.thing and not nouns and not resolved:
            dummy = (stem(clause.verb.text) in ("do", "make", "get") and discourse.plural is not None) or (
                word == clause.head and any(child.dep_ in ("xcomp", "ccomp") for child in clause.verb.rights)
            )
            if (
                discourse.plural in (None, word.lower_ != "it")
                and not dummy
                and (word == clause.head or word.head == clause.verb)
            ):
                resolved[word.i] = discourse.thing
        nouns = nouns or (word.pos_ == "NOUN" and word not in clause.subject)
    return resolved, meant


def _names_nothing(clause: Clause, voice: Voice) -> bool:
    first = clause.subject[0]
    whose = first.lower_ in ("his", "her", "their") and first.i not in voice.resolved
    return whose or not any(map(str.isalnum, voice.say(clause.subject).lower().removeprefix("the ")))


def _me_and(clause: Clause) -> bool:
    return [word.lower_ for word in clause.subject[:2]] == ["me", "and"]


def _is_anaphor(word: Token, discourse: Discourse) -> bool:
    asked_about = discourse.plural is None
    return word.lower_ in ("it", "they", "them") or (asked_about and word.lower_ == "that" and word.pos_ == "PRON")


def _dangles(clause: Clause, resolved: dict[int, str]) -> bool:
    for word in (*clause.lead, *clause.predicate):
        if word.i in resolved or (word.pos_ in ("NOUN", "PROPN") and stem(word.text) not in stemmed("vague", "light")):
            return False
        pointing = word.lower_ in ("it", "them", "him", "her", "that", "this", "those", "these") and word.tag_ != "PRP$"
        if pointing and word.dep_ in ("dobj", "pobj", "nsubj"):
            # "It" stands for nothing in "I made it to the final" and "I hate it when it rains".
            idle = (
                word.lower_ == "it"
                and stem(clause.verb.text) in stems("make hate like love")
                and word != clause.predicate[-1]
                and word.nbor().lower_ in ("to", "when", "if")
            )
            return not idle
    return False


def _uncapitalised(text: str, tokens: Sequence[Token]) -> str:
    return text[:1].lower() + text[1:] if tokens and tokens[0].pos_ != "PROPN" else text


def _with_speaker(clause: Clause, speaker: str) -> str:
    others = [word for word in clause.subject if word.lower_ not in ("i", "we", "and", "both", "all", "me", ",")]
    if others:
        return f"{shown(speaker)} and {Voice(speaker, True, {}).say(others)}"
    return shown(speaker) if clause.head.lower_ == "i" else f"{shown(speaker)} and others"


def _person(mention: Mention) -> Subject:
    if mention.name:
        return Subject(mention.name, is_person=True, noun=mention.name)
    return Subject(f"{mention.owner}'s {mention.relation}", True, mention.owner, mention.relation or "")


def _third_party(
    clause: Clause, opening: str, found: list[Found], predicate: str, discourse: Discourse
) -> tuple[Subject, Mention | None]:
    whole = next((one.mention for one in found if one.first <= clause.head.i <= one.last), None)
    whole = whole if len(found) == 1 or (whole and whole.relation) else None
    name = opening.partition(" ")[2] if opening.lower().startswith("the ") else opening
    owner, _, noun = name.rpartition("'s ")
    if whole and whole.relation:
        subject = _person(whole) if whole.name else Subject(name, True, owner or None, noun)
        return subject, replace(whole, is_subject=True)
    own = stemmed("household", "roles") if name != opening else stemmed("female", "male")
    titled = name != opening and name.islower() and name.count(" ") == 1 and head(name) in stemmed("roles")
    if not owner and (stem(name) in own or titled) and (name != opening or clause.head.tag_ != "NNS"):
        # "The kids", "the landlord" and "Mum" are the speaker's own.
        return Subject(f"{discourse.speaker}'s {name.lower()}", True, discourse.speaker, name.lower()), None
    lone = len(clause.subject) == 1 and name == opening and (clause.head.tag_ != "NNS" or _is_singular(clause))
    if whole and whole.name and not owner and stems(whole.name) == stems(opening):
        person = whole.kind == "person" or (
            lone and (_acts_as_person(name, predicate) or _could_be_person(name, predicate))
        )
        if person or not opening.islower():
            mention = replace(
                whole,
                name=whole.name.title() if opening.islower() else whole.name,
                kind="person" if person else whole.kind,
                is_subject=True,
            )
            return Subject(mention.name or name, person, noun=name), mention
    unknown = name.lower() not in discourse.lexicon and name.isalpha() and _could_be_person(name.title(), predicate)
    if lone and stem(name) not in RELATIONS and (unknown or _acts_as_person(name, predicate)):
        return Subject(name.title(), True, noun=name), Mention(name=name.title(), kind="person", is_subject=True)
    if clause.subject[0].pos_ != "PROPN" and not owner and not name[:2].isupper():
        name = noun = name[:1].lower() + name[1:]
    return Subject(name, head(noun) in RELATIONS, owner or None, noun), None


def _is_singular(clause: Clause) -> bool:
    """The parser takes "Ines" and "Jules" for plurals."""
    return clause.predicate[0].tag_ == "VBZ" or clause.predicate[0].lower_ == "was"


def _could_be_person(name: str, predicate: str) -> bool:
    """The parser knows few first names, so a lone name is a person's unless it is spoken of as a thing."""
    technical = any(KINDS[kind].attribute == "uses" for kind, _, _ in find_kinds(stems(predicate)))
    verbs = read_verbs(predicate)
    verbs = replace(verbs, text=verbs.after(1)) if stems(verbs.text)[:1] == ("be",) else verbs
    set_to = verbs.opening(stemmed("shifts", "demises")) or any(map(str.isdigit, predicate))
    return name.istitle() and not (technical or set_to or any(find_kinds(stems(name))))


def _acts_as_person(name: str, predicate: str) -> bool:
    read = read_verbs(predicate)
    if not read.words or any(find_kinds(stems(name))) or name.lower() in listed("pronouns", "unnamed"):
        return False
    if read.words[0] == "moved":
        return any(kind in ("city", "region", "country") for kind, _, _ in find_kinds(stems(predicate)))
    attributes = {phrase.attribute for phrase, _ in find_phrases(read)}
    return (
        bool(attributes & (set(ATTRIBUTES) - {"uses", "has", "does", "project", "hometown", "name"}))
        and read.words[0] != "starts"
    )


def _names_value(clause: Clause, lexicon: frozenset[str]) -> bool:
    """Whether what follows "is" picks something out, as a name or a number does, and does not describe it."""
    rest = [
        word
        for word in clause.predicate
        if word.i > clause.verb.i and word.lower_ not in listed("adverbs") | {"not", "no", "longer"}
    ]
    if not rest or rest[0].pos_ in ("ADP", "SCONJ", "PART", "ADV") or rest[0].tag_ in ("VBG", "VBN"):
        return False
    if rest[0].ent_type_ == "NORP" and rest[0].lower_.endswith(("ish", "ese", "ian", "can", "ench", "man")):
        return False
    if len(rest) <= 2 and rest[0].lower_ not in lexicon:
        return True
    if rest[0].ent_type_ == "NORP" or (clause.head.lower_ == "i" and rest[0].pos_ != "PROPN"):
        return False
    noun = next((word for word in rest if word.head == clause.verb), rest[0])
    return (
        noun.pos_ in ("PROPN", "NUM", "X", "SYM")
        or (noun.pos_ == "NOUN" and len(rest) <= 3)
        or rest[0].text[0].isupper()
    )
