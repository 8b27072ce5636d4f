"""A parsed sentence as its independent clauses. Each is a run of words, so that no two share a span."""

from dataclasses import dataclass, replace

from spacy.tokens import Doc, Token

from trodden.domain.claim import Change
from trodden.extract.local.boundaries import PERSONS, Start, find_starts
from trodden.extract.words import listed, stem, stemmed

_CONDITIONS = frozenset({"if", "unless", "whether", "suppose", "supposing", "imagine", "assuming", "hypothetically"})
_HELPERS = ("aux", "auxpass", "neg")
# Past this many words, a predicate ends at its next pause.
_LONG = 14
_LONGEST_GLOSS = 8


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
    news: Change = "none"
    """What the words before its verb say of change: "update:", "my new boss", "my other car"."""


def split_clauses(doc: Doc) -> list[Clause]:
    starts = find_starts(doc)
    leads = [_lead(start, starts[at - 1].verb.i + 1 if at else 0) for at, start in enumerate(starts)]
    edges = [lead[0].i if lead else start.at for start, lead in zip(starts, leads, strict=True)]
    clauses: list[Clause] = []
    for start, lead, end in zip(starts, leads, [*edges[1:], len(doc)], strict=False):
        if start.head is not None:
            clauses.append(_with_subject(start, start.head, trimmed(lead), end))
        elif clauses:
            clauses.append(_continued(clauses[-1], start.verb, trimmed(tuple(doc[start.at : end]))))
    return [clause for clause in clauses if clause.predicate and clause.subject]


def _lead(start: Start, floor: int) -> tuple[Token, ...]:
    fronted = (word for word in start.verb.lefts if _is_fronted(word) and word.left_edge.i >= floor)
    return tuple(word for head in fronted for word in head.subtree if word.i < start.at) if start.head else ()


def _is_fronted(word: Token) -> bool:
    if word.dep_ in ("advmod", "npadvmod"):
        return word.lower_ in listed("times") or word.ent_type_ in ("DATE", "TIME")
    if word.dep_ == "advcl":
        return any(left.lower_ in listed("subordinates") or left.tag_ == "TO" for left in word.lefts)
    aside = any(
        right.lower_ in ("way", "fact", "case", "hand", "note", "record", "example", "words") for right in word.rights
    )
    aside = aside or (word.lower_ == "as" and word.nbor().lower_ == "for")
    return word.dep_ == "prep" and word.lower_ not in ("like", "of", "besides") and not aside


def _with_subject(start: Start, head: Token, lead: tuple[Token, ...], end: int) -> Clause:
    doc = head.doc
    helpers = [word.i for word in start.verb.lefts if word.i > head.i and word.dep_ in (*_HELPERS, "advmod")]
    split = head.i + 1 if head.lower_ in PERSONS else min([start.verb.i, *helpers])
    while split > head.i + 1 and doc[split - 1].lower_ in listed("adverbs") | {"no", "longer"}:
        split -= 1
    aside = next((word.i for word in doc[head.i + 1 : split] if _opens_aside(word)), split)
    predicate = trimmed(tuple(doc[split:end]))
    before = [word.lower_ for word in doc[: start.at]]
    none = before[-1:] == ["no"] and doc[start.at - 1].dep_ == "det"
    return Clause(
        subject=trimmed(tuple(doc[start.at - none : aside])),
        head=head,
        verb=start.verb,
        predicate=predicate,
        lead=lead,
        own=(*lead, *doc[start.at : split], *predicate),
        hedged=any(stem(word) in stemmed("hedges") or word == "probably" for word in before[-3:]),
        news=_news(before[-3:], [word.lower_ for word in doc[start.at : aside]]),
        supposed=_is_conditional(before) or _is_doubted(before),
    )


def _news(before: list[str], subject: list[str]) -> Change:
    if "also" in before or "other" in subject or "another" in subject:
        return "added"
    lately = "new" in subject or subject[-1:] in (["now"], ["nowadays"]) or subject[-2:] == ["these", "days"]
    return "became" if lately or not listed("announcements").isdisjoint(before) else "none"


def _opens_aside(word: Token) -> bool:
    return word.tag_ in ("WP", "WDT", "-LRB-") or (word.text == "," and word.nbor().pos_ != "PROPN")


def _is_conditional(before: list[str]) -> bool:
    """ "If it helps, I live in York" is only polite."""
    polite = "," in before[-2:] and any(words in " ".join(before) for words in ("if you", "if it helps", "if that"))
    return not _CONDITIONS.isdisjoint(before) and not polite and "i suppose" not in " ".join(before)


def _is_doubted(before: list[str]) -> bool:
    """ "I do not think I live..." and "Tom thinks I am..." are not the speaker's claim."""
    last = [word for word in before if word not in ("that", "like", ",")][-4:]
    if not last or before[-1] == "," or stem(last[-1]) not in stemmed("hedges", "tells"):
        return last[-2:-1] == ["how"] or last[-1:] in (["say"], ["maybe"], ["perhaps"], ["hopefully"])
    others = stem(last[-1]) in stemmed("hedges") and len(last) > 1 and {"i", "we"}.isdisjoint(last)
    return others or last[-1] == "thought" or ("not" in last and last[-1] != "forget")


def _continued(last: Clause, verb: Token, own: tuple[Token, ...]) -> Clause:
    """A clause with the subject of the last, and its auxiliaries too in "I do not drink or smoke"."""
    helpers = tuple(word for word in last.predicate if word.i < last.verb.i and word.dep_ in _HELPERS)
    joiner = own[0].nbor(-1).lower_ if own else ""
    passive = bool(own) and own[0].lower_ == "be"
    same_form = passive or (verb.tag_ == last.verb.tag_ and verb.tag_ in ("VB", "VBG", "VBN"))
    alone = (passive or not any(word.dep_ in _HELPERS for word in verb.lefts)) and joiner != "but"
    shared = alone and (joiner == "or" or (same_form and not any(word.dep_ == "neg" for word in helpers)))
    unreal = any(word.lower_ in _CONDITIONS | {"would", "might"} for word in last.predicate) and joiner != "but"
    predicate = (*helpers, *own) if shared else own
    return replace(last, verb=verb, predicate=predicate, lead=(), own=own, supposed=last.supposed or unreal)


def trimmed(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    """Without asides at the end, nor the words that only led to the next clause."""
    tokens = _without_loose_end(tokens)
    end = next((at for at in range(2, len(tokens) - 1) if _ends_statement(tokens, at)), len(tokens))
    return _without_loose_end(tokens[:end])


def _without_loose_end(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    while tokens:
        last = tokens[-1]
        loose = last.lower_ in listed("joins", "trailers") and last.dep_ not in ("dobj", "pobj", "acomp")
        if not loose and not (last.is_punct and last.text not in "\"”'%#)"):
            break
        tokens = tokens[:-1]
    return tokens


def _ends_statement(tokens: tuple[Token, ...], at: int) -> bool:
    token, following = tokens[at], tokens[at + 1]
    if token.text == ",":
        in_list = any(word.lower_ in ("and", "or") for word in tokens[at + 1 : at + 8]) and following.pos_ != "AUX"
        spliced = following.tag_ in ("MD", "VBP", "VBZ", "VBD") or following.lower_ in ("it", "that", "this", "they")
        addressed = at + 2 == len(tokens) and following.dep_ not in ("conj", "appos", "nummod", "advmod")
        aside = following.lower_ in listed("asides") or (
            following.lower_ == "not" and tokens[at + 1 :][-1].pos_ == "SCONJ"
        )
        return aside or addressed or (not in_list and (spliced or at > _LONG or (at > 6 and following.tag_ == "VBG")))
    if token.lower_ in ("if", "like", "unlike", "as") and following.lower_ == "you":
        return token.pos_ != "VERB"
    if token.lower_ in ("so", "which"):
        return token.dep_ != "advmod" or following.pos_ not in ("ADJ", "ADV", "VERB")
    late = at > _LONG and token.dep_ == "mark" and token.lower_ not in _CONDITIONS
    # What follows a colon or stands in brackets is often the point: "a name for the puppy: Biscuit".
    digression = token.text in ("(", ":") and len(tokens) - at > _LONGEST_GLOSS
    return late or digression or token.lower_ in ("but", "because")
