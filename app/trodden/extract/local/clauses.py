"""A parsed sentence as its independent clauses. Each is a run of words, so that no two share a span."""

from dataclasses import dataclass, replace

from spacy.tokens import Doc, Token

from trodden.extract.predicates.verbs import Predicate, find_phrases
from trodden.extract.words import FUNCTION_WORDS, is_gerund, is_past, listed, stem, stemmed

_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_PERSONS = frozenset({"i", "we", "he", "she"})
_FINITE = ("VBZ", "VBP", "VBD", "MD")
_JOINS = frozenset({"and", "but", "so", "because", "since", "although", "though", "yet", "plus", "or", "as", "cause"})
_SUBORDINATES = frozenset(
    {"if", "unless", "whether", "when", "whenever", "while", "after", "before", "until", "once", "than", "like"}
    | {"that", "which", "who", "whom", "where", "what", "how", "why", "whatever", "wherever", "time"}
)
_CONDITIONS = frozenset({"if", "unless", "whether", "suppose", "supposing", "imagine", "assuming", "hypothetically"})
_LONG = 18


@dataclass(frozen=True, slots=True)
class Clause:
    subject: tuple[Token, ...]
    head: Token
    """The subject's head."""
    verb: Token
    predicate: tuple[Token, ...]
    lead: tuple[Token, ...] = ()
    """What came before the subject: "last year", "when it rains"."""
    own: tuple[Token, ...] = ()
    """The words that it shares with no other clause."""
    hedged: bool = False
    supposed: bool = False
    news: bool = False
    """The words before it announce a change: "update:", "actually"."""


@dataclass(frozen=True, slots=True)
class _Start:
    at: int
    head: Token | None
    """None when the subject is that of the clause before."""
    verb: Token


def split_clauses(doc: Doc) -> list[Clause]:
    starts = _starts(doc)
    edges = [_lead_start(doc, start, starts[at - 1].verb.i + 1 if at else 0) for at, start in enumerate(starts)]
    clauses: list[Clause] = []
    for start, edge, end in zip(starts, edges, [*edges[1:], len(doc)], strict=False):
        if start.head is not None:
            clauses.append(_with_subject(doc, start, start.head, edge, end))
        elif clauses:
            clauses.append(_continued(clauses[-1], start.verb, trimmed(tuple(doc[start.at : end]))))
    return [clause for clause in clauses if clause.predicate and clause.subject]


def _starts(doc: Doc) -> list[_Start]:
    starts: list[_Start] = []
    for token in doc:
        start = _subject_start(token) or (_shared_start(token, starts[-1]) if starts else None)
        if start and (not starts or start.at > starts[-1].verb.i):
            starts.append(start)
    return starts or _guessed_start(doc)


def _subject_start(token: Token) -> _Start | None:
    doc, personal = token.doc, token.lower_ in _PERSONS
    if token.dep_ not in _SUBJECTS and not (personal and token.dep_ != "conj"):
        return None
    at, verb = token.i if personal else token.left_edge.i, token.head
    if personal and not any(token.conjuncts):
        following = (
            word for word in doc[token.i + 1 :] if word.lower_ not in listed("adverbs", "auxiliaries") | {"not"}
        )
        verb = verb if verb.i > token.i and verb.pos_ in ("VERB", "AUX") else next(following, token)
    elif not any(word.tag_ in _FINITE or is_past(word.text) for word in (verb, *verb.lefts) if word.i > token.i):
        return None
    while doc[at].lower_ in listed("openers") and at < token.i and doc[at].pos_ not in ("NOUN", "DET"):
        at += 1 + doc[at + 1].is_punct
    return _Start(min(at, token.i), token, verb) if verb.i > token.i and _is_independent(token, at, verb) else None


def _before(doc: Doc, at: int) -> Token | None:
    return next((doc[i] for i in range(at - 1, -1, -1) if doc[i].lower_ not in listed("adverbs") - {"so"}), None)


def _is_independent(subject: Token, at: int, verb: Token) -> bool:
    before = _before(subject.doc, at)
    if before is None:
        return True
    governor = _before(subject.doc, before.i) if before.lower_ in ("that", "like") else before
    if governor is not None and stem(governor.text) in stemmed("hedges", "tells") and governor.pos_ != "NOUN":
        return True
    if before.lower_ == "why" and subject.doc[max(0, before.i - 2)].lower_ in ("that", "which"):
        return True
    if subject.tag_ in ("WDT", "WP") or before.lower_ in _SUBORDINATES:
        return False
    if any(word.lower_ in _SUBORDINATES and word.dep_ in ("mark", "advmod") for word in verb.lefts):
        return verb.dep_ == "ROOT"
    if before.is_punct or before.lower_ in _JOINS:
        return not (verb.dep_ == "conj" and verb.head.dep_ in ("relcl", "advcl") and before.lower_ == "and")
    if stem(before.text) in stemmed("reports", "wishes") or _is_reported(verb):
        return False
    if before.lower_ in ("thing", "news") and before.i and before.nbor(-1).lower_ in ("good", "bad", "big"):
        return True
    if verb.dep_ in ("relcl", "acl"):
        # With an object of its own it has no gap, and is a sentence run on to the last.
        return subject.lower_ == "i" and any(word.dep_ in ("dobj", "attr", "acomp") for word in verb.rights)
    return subject.lower_ in _PERSONS or verb.dep_ in ("ROOT", "conj") or verb.head.i > verb.i or before.pos_ != "VERB"


def _is_reported(verb: Token) -> bool:
    return verb.dep_ == "ccomp" and verb.head.i < verb.i and stem(verb.head.text) in stemmed("reports", "wishes")


def _shared_start(token: Token, last: _Start) -> _Start | None:
    """The second verb of "I live in York and work at Acme"."""
    doc, at = token.doc, token.i
    while at > last.verb.i + 1 and (doc[at - 1].dep_ in ("aux", "auxpass", "neg") or doc[at - 1].pos_ == "ADV"):
        at -= 1
    if at <= last.verb.i + 1 or doc[at - 1].lower_ not in ("and", "but", "or", ",", "so"):
        return None
    joined = token.dep_ == "conj" and token.pos_ in ("VERB", "AUX") and token.head == last.verb
    # The parser often takes the "work" of "and work at" for a noun.
    phrases = find_phrases(Predicate(doc[token.i : token.i + 5].text)) if token.is_alpha else []
    plain = (
        token.tag_ in ("NN", "VB", "VBP")
        and doc[at - 1].lower_ == "and"
        and any(len(phrase.choices) > 1 for phrase, _ in phrases)
        and token.tag_ != "VBG"
    )
    finite = (
        token.dep_ == "conj" and token.tag_ in ("VBP", "VBD") and token.head.dep_ in ("xcomp", "dobj", "pobj", "attr")
    )
    if not (joined or finite or (plain and token.head.dep_ != "xcomp")) or any(
        w.dep_ in _SUBJECTS for w in token.lefts
    ):
        return None
    if token.tag_ == "VBG" and last.verb.tag_ != "VBG" and at == token.i:
        return None
    shares_object = at == last.verb.i + 2 and any(word.dep_ == "dobj" for word in token.rights)
    return None if shares_object else _Start(at, None, token)


def _guessed_start(doc: Doc) -> list[_Start]:
    """In a note such as "standup moved to 10" the parser may see only nouns."""
    for token in doc[1:5]:
        verb = token.lower_ in ("is", "are", "'s") or (
            is_past(token.text) and stem(token.text) in stemmed("shifts", "demises")
        )
        if verb or (
            token.lower_.endswith(("s", "ed")) and token.is_alpha and find_phrases(Predicate(doc[token.i :].text))
        ):
            nouns = [
                word for word in doc[: token.i] if word.lower_ not in listed("openers", "adverbs") and not word.is_punct
            ]
            named = nouns and all(word.lower_ not in FUNCTION_WORDS - listed("determiners") for word in nouns)
            return [_Start(nouns[0].i, nouns[-1], token)] if named and not is_gerund(nouns[0].text) else []
    return []


def _lead_start(doc: Doc, start: _Start, floor: int) -> int:
    if start.head is None:
        return start.at
    fronted = [word.left_edge.i for word in start.verb.lefts if _is_fronted(word) and word.i < start.at]
    return min((at for at in fronted if at >= floor), default=start.at)


def _is_fronted(word: Token) -> bool:
    if word.dep_ in ("advmod", "npadvmod"):
        return word.lower_ in listed("times") or word.ent_type_ in ("DATE", "TIME")
    linked = any(left.lower_ in _SUBORDINATES or left.tag_ == "TO" for left in word.lefts)
    return (word.dep_ == "prep" and word.lower_ not in ("like", "of", "by", "besides")) or (
        word.dep_ == "advcl" and linked
    )


def _with_subject(doc: Doc, start: _Start, head: Token, edge: int, end: int) -> Clause:
    helpers = [
        word.i for word in start.verb.lefts if word.i > head.i and word.dep_ in ("aux", "auxpass", "neg", "advmod")
    ]
    split = head.i + 1 if head.lower_ in _PERSONS and not any(head.conjuncts) else min([start.verb.i, *helpers])
    while split > head.i + 1 and doc[split - 1].lower_ in listed("adverbs") | {"no", "longer"}:
        split -= 1
    aside = next((word.i for word in doc[head.i : split] if word.tag_ in ("WP", "WDT", "-LRB-")), split)
    lead = tuple(doc[edge : start.at])
    fronted = {word.i for left in start.verb.lefts if _is_fronted(left) for word in left.subtree}
    lead = trimmed(tuple(word for word in lead if word.i in fronted))
    predicate = trimmed(tuple(doc[split:end]))
    before = [word.lower_ for word in doc[: start.at]]
    return Clause(
        subject=trimmed(tuple(doc[start.at : aside])),
        head=head,
        verb=start.verb,
        predicate=predicate,
        lead=lead,
        own=(*lead, *doc[start.at : split], *predicate),
        hedged=any(stem(word) in stemmed("hedges") or word in ("maybe", "probably", "perhaps") for word in before[-3:]),
        news=not listed("announcements").isdisjoint(before[-3:]),
        supposed=not _CONDITIONS.isdisjoint(before) or _is_doubted(before),
    )


def _is_doubted(before: list[str]) -> bool:
    """ "I do not think I live..." and "Tom thinks I am..." are not the speaker's claim."""
    at = next(
        (
            at
            for at in range(len(before) - 1, max(-1, len(before) - 3), -1)
            if stem(before[at]) in stemmed("hedges", "tells")
        ),
        None,
    )
    if at is None:
        return before[-1:] in (["say"], ["maybe"], ["perhaps"], ["hopefully"]) or before[-2:] == ["say", ","]
    others = stem(before[at]) in stemmed("hedges") and not {"i", "we"} & set(before[max(0, at - 3) : at]) and at > 0
    return others or before[at] == "thought" or ("not" in before[max(0, at - 2) : at] and before[at] != "forget")


def _continued(last: Clause, verb: Token, own: tuple[Token, ...]) -> Clause:
    """A clause with the subject of the last, and its auxiliaries too in "I do not drink or smoke"."""
    helpers = tuple(word for word in last.predicate if word.i < last.verb.i and word.dep_ in ("aux", "auxpass", "neg"))
    joiner = verb.doc[own[0].i - 1].lower_ if own else ""
    same_form = verb.tag_ == last.verb.tag_ and verb.tag_ in ("VB", "VBG", "VBN")
    alone = not any(word.dep_ in ("aux", "auxpass") for word in verb.lefts)
    shared = alone and joiner != "but" and (joiner == "or" or (same_form and not any(w.dep_ == "neg" for w in helpers)))
    supposed = last.supposed or any(word.lower_ in _CONDITIONS for word in last.predicate)
    return replace(last, verb=verb, predicate=(*helpers, *own) if shared else own, lead=(), own=own, supposed=supposed)


def trimmed(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    """Without asides at the end, nor the words that only led to the next clause."""
    for at, token in enumerate(tokens[:-1]):
        following = tokens[at + 1]
        aside = token.text == "," and following.lower_ in (
            "which",
            "so",
            "but",
            "especially",
            "haha",
            "lol",
            "who",
            "like",
        )
        late = at > _LONG and (token.text == "," or token.dep_ == "mark") and token.lower_ not in _CONDITIONS
        joins = token.lower_ in ("but", "because") or (token.lower_ in ("so", "which") and token.dep_ != "advmod")
        aside = aside or (
            token.lower_ in ("if", "like", "unlike") and following.lower_ == "you" and token.pos_ != "VERB"
        )
        if at > 1 and (aside or late or joins or token.text in ("(", ":")):
            tokens = tokens[:at]
            break
    loose = (_JOINS | listed("openers") | {"that", "thank", "then"}) - {
        "too",
        "well",
        "up",
        "right",
        "news",
        "note",
        "update",
        "nice",
        "cool",
    }
    while tokens and (
        (tokens[-1].is_punct and tokens[-1].text not in "\"”'%#")
        or (tokens[-1].lower_ in loose and tokens[-1].dep_ not in ("dobj", "pobj", "acomp"))
    ):
        tokens = tokens[:-1]
    return tokens
