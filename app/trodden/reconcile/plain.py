"""The subject, attribute and value of a claim that came as text alone."""

import re
from dataclasses import replace

from trodden.domain.claim import USER
from trodden.extract.attributes import canonical
from trodden.extract.contractions import expand
from trodden.extract.predicates.assertion import Assertion, Subject
from trodden.extract.predicates.reading import read
from trodden.extract.predicates.verbs import Predicate, find_phrases
from trodden.extract.words import RELATIONS, find_words, is_past, listed, stem, stems
from trodden.reconcile.records import Known

_LONGEST = 300
_SELF = ("", "i", "we", "user", "the user")
_OWNED = re.compile(r"(?:(?:my|our|(?:the )?user's)|(?P<owner>.+?)'s) (?P<noun>.+)", re.I)
# More than one statement, or a hedged one, is not safe to read without a parser.
_COMPLEX = re.compile(r"[.!;] \w{2}|\?|\b(?:and|but|if|unless|might|may|maybe|would|could|said|says|wants?|thinks?)\b")
_TITLE = re.compile(r"\b(Dr|Mr|Mrs|Ms|St|Prof)\.")
_NAMED = re.compile(r"[A-Z\d]|\S*[\d@]")


def completed(claim: Known) -> Known:
    """The claim with what its writer left out filled in from its text, where that is safe."""
    whole = bool(claim.attribute) and claim.value is not None
    if claim.kind not in ("fact", "preference") or (whole and not (claim.keyed and claim.change == "none")):
        return claim
    found = _read_text(claim.text)
    if found is None or (found.tense == "future" and claim.valid_from is None):
        return claim
    if whole:
        # A caller has no field for "no longer".
        agrees = stems(found.value) == stems(claim.value or "") and found.attribute == canonical(claim.attribute or "")
        return replace(claim, negated=found.negated, change=found.change) if agrees else claim
    if claim.attribute and found.attribute not in (canonical(claim.attribute), "is"):
        return replace(claim, value=found.value) if not found.negated else claim
    return replace(
        claim,
        kind="event" if found.is_event and not claim.attribute else claim.kind,
        subject=claim.subject if claim.attribute or (claim.subject and found.subject == USER) else found.subject,
        attribute=claim.attribute or found.attribute,
        value=found.value,
        negated=found.negated,
        change=found.change,
    )


def _read_text(text: str) -> Assertion | None:
    text = _TITLE.sub(r"\1", expand(text)).strip(" .!") if len(text) <= _LONGEST else ""
    start = None if _COMPLEX.search(text) else _verb_start(text)
    if start is None:
        return None
    after_verb = re.sub(r"^\w+ (?:(?:now|not|no longer) )?", "", text[start:])
    return read(_subject(text[:start].strip()), text[start:], names_value=bool(_NAMED.match(after_verb)))


def _verb_start(text: str) -> int | None:
    words = find_words(text)[:8]
    lowered = [word[0].lower() for word in words]
    # An auxiliary is surely a verb, where "work" and "uses" may be nouns of the subject.
    for at, word in enumerate(lowered):
        before = lowered[at - 1] if at else ""
        if before in ("s", *listed("determiners")) or word == "s":
            continue
        sure = word in listed("auxiliaries", "adverbs") or word in ("no", "never") or before in ("i", "we", "user")
        inflected = (word.endswith("s") or is_past(word)) and not {"is", "are"} & set(lowered[at + 1 : at + 3])
        known = bool(find_phrases(Predicate(text[words[at].start() :])))
        if (sure and (at or word in ("no", "never", "is", "has", "does"))) or (
            inflected and (known or (at and words[at][0].islower()))
        ):
            return words[at].start()
    return None


def _subject(text: str) -> Subject:
    if text.lower() in _SELF:
        return Subject(USER, is_person=True)
    if owned := _OWNED.match(text):
        owner, noun = owned["owner"] or USER, owned["noun"]
        return Subject(f"{owner}'s {noun}", stem(noun.split()[-1]) in RELATIONS, owner, noun)
    noun = re.sub(r"(?i)^the ", "", text)
    return Subject(noun, is_person=noun == text and text.istitle(), noun=noun)
