"""The numbers that the learned ranker reads, one array a signal and one item a candidate.

The part of a name before the dot is its group, which is what a `reason` speaks of.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from trodden.retrieve.arrays import Floats, Mask, Rows
from trodden.retrieve.candidates import Candidates, closeness, spoken_by
from trodden.retrieve.columns import Form
from trodden.retrieve.eligibility import Eligibility
from trodden.retrieve.index import Index
from trodden.retrieve.matching import Match
from trodden.retrieve.passages import Passages, read_passages
from trodden.retrieve.query import Query
from trodden.retrieve.sentences import Trait

Signals = dict[str, Floats | Mask]
_TRAIT_BITS = np.array([trait.value for trait in Trait], np.uint8)[:, None]
_TRAIT_NAMES = [str(trait.name).lower() for trait in Trait]
_TRAIT_SIGNALS = [f"style.{where}{name}" for where in ("", "best_") for name in _TRAIT_NAMES]
_ANSWERS = [
    (f"answer.has_{trait}", cue, _TRAIT_NAMES.index(trait))
    for cue, trait in (("when", "time"), ("amount", "number"), ("name", "name"), ("past", "past"))
]
_CUES = {f"question.{cue}": cue for cue in ("when", "amount", "several", "first", "yours", "past")}
_COMPARED = ("words.bm25", "meaning.sentence", "meaning.whole", "words.coverage", "nearby.coverage", "words.codes")
_BEHIND, _BEST = [f"{name}_behind_best" for name in _COMPARED], [f"store.best_{name}" for name in _COMPARED]
_ASKS = Trait.ASKS.value
_LEADERS = 8


@dataclass(frozen=True, slots=True)
class Evidence:
    """What was measured of the candidates."""

    names: tuple[str, ...]
    table: Floats
    """One row a signal, one column a candidate."""
    passages: Passages
    claim_cosines: Floats
    claim_coverage: Floats
    """These two have one item for each of the candidates' claims."""

    def __getitem__(self, name: str) -> Floats:
        values: Floats = self.table[self.names.index(name)]
        return values


def measure(index: Index, query: Query, match: Match, rules: Eligibility, candidates: Candidates) -> Evidence:
    columns, rows, count = index.columns, candidates.rows, len(candidates.rows)
    before, after = columns.before[rows], columns.after[rows]
    linked = np.array((rows, before, after, columns.before[before], columns.after[after]))
    window = linked * rules.usable[linked]
    every = np.concatenate((window.ravel(), candidates.claims))
    cosines = (columns.cosines(every, match.probes) - query.floor) * ((every > 0) / np.float32(1 - query.floor))[
        :, None
    ]
    held = (match.counts.take(every, axis=1) > 0).T.astype(np.float32)
    asked = (columns.last_traits[window[1]] & _ASKS).nonzero()[0]
    read = np.concatenate((np.arange(count), asked + count))
    passages = read_passages(index, every[read], match, cosines.take(read, axis=0), query.floor)
    around = cosines[: 5 * count].reshape(5, count, cosines.shape[1])
    held_around = held[: 5 * count].reshape(5, count, len(match.terms))
    claim_cosines, claim_coverage = cosines[5 * count :], held[5 * count :] @ match.weight

    signals = _own(match, rows, around[0], held_around[0], passages)
    signals |= _neighbours(index, match, window, around, held_around)
    signals["style.opens"], signals["style.closes"], signals["style.near_opening"] = linked[1:4] == 0
    signals["reply.to_matching_question"] = np.bincount(asked, passages.closing[count:], count).astype(np.float32)
    signals |= _conversation(index, match, candidates, held_around[0])
    signals |= _claims(index, query, candidates, claim_cosines, claim_coverage, signals)
    signals |= _people(index, query, match, rows)
    signals |= _style(index, query, rows, passages)
    compared: Floats = np.array([signals[name] for name in _COMPARED])
    best = compared.max(axis=1)
    signals.update(zip(_BEHIND, compared - best[:, None], strict=True))
    shared = _question(query, match) | dict(zip(_BEST, best.tolist(), strict=True))
    table = np.empty((len(signals) + len(shared), count), np.float32)
    np.concatenate(list(signals.values()), out=table[: len(signals)].reshape(-1))
    table[len(signals) :].T[:] = list(shared.values())
    return Evidence((*signals, *shared), table, passages, claim_cosines[:, 0], claim_coverage)


def _own(match: Match, rows: Rows, cosines: Floats, held: Floats, passages: Passages) -> Signals:
    count = len(rows)
    best = np.maximum(passages.cosines[:count], cosines).T.copy()
    words = list(zip(match.words, match.weight.tolist(), match.frequency.tolist(), strict=True))
    known = max(sum(weight for _, weight, holders in words if holders), 1e-9)
    ways = [(1, weight, weight / known, weight * word.is_name, weight * word.is_code) for word, weight, _ in words]
    matched, coverage, of_known, names, codes = np.array(ways, np.float32).reshape(-1, 5).T @ held.T
    return {
        "words.bm25": match.lexical[rows],
        "words.coverage": coverage,
        "words.coverage_of_known": of_known,
        "words.matched": np.log1p(matched),
        "words.rarest": np.maximum.reduce(held * match.rarity, axis=1, initial=0) / log(2 * match.size + 40),
        "words.names": names,
        "words.codes": codes,
        "words.sentence": passages.coverage[:count],
        "words.two_sentences": passages.pair_coverage[:count],
        "words.phrases": passages.phrases[:count],
        "meaning.whole": cosines[:, 0],
        "meaning.with_names": cosines[:, 1],
        "meaning.rare_words": cosines[:, 2],
        "meaning.sentence": passages.cosines[:count, 0],
        "meaning.sentence_rare_words": best[2],
        "meaning.each_word": match.weight @ best[3:],
        "meaning.missing_words": match.weight @ (best[3:] * (1 - held.T)),
        "meaning.best_word": np.maximum.reduce(best[2:]),
        "meaning.worst_word": np.minimum.reduce(best[2:]),
    }


def _neighbours(index: Index, match: Match, window: Rows, cosines: Floats, held: Floats) -> Signals:
    columns, near = index.columns, window[:3]
    lexical, dense = match.lexical[window], cosines[:, :, 0]
    voice = columns.speaker[:, 0][near] + columns.form[near]
    same, asks = voice == voice[0], columns.traits[near] & _ASKS
    asked = asks[1] > same[1]
    added = (held[1:] > held[0]) @ match.weight
    adds, same_voice = np.maximum(added[:2], added[2:]), (lexical[:3] + dense[:3]) * same
    return {
        "reply.words": lexical[1] * asked,
        "reply.meaning": dense[1] * asked,
        "reply.adds_words": added[0] * asked,
        "style.follows_question": asked,
        "nearby.words_before": lexical[1],
        "nearby.words_after": lexical[2],
        "nearby.words_two_before": lexical[3],
        "nearby.words_two_after": lexical[4],
        "nearby.meaning_before": dense[1],
        "nearby.meaning_after": dense[2],
        "nearby.meaning_two_before": dense[3],
        "nearby.meaning_two_after": dense[4],
        "nearby.adds_before": adds[0],
        "nearby.adds_after": adds[1],
        "nearby.coverage": np.maximum.reduce(held) @ match.weight,
        "nearby.each_word": np.maximum.reduce(cosines)[:, 3:] @ match.weight,
        "nearby.same_voice_before": same_voice[1],
        "nearby.same_voice_after": same_voice[2],
        "style.continues": same[1],
        "style.is_continued": same[2],
        "style.is_asked_about": asks[2],
    }


def _conversation(index: Index, match: Match, candidates: Candidates, held: Floats) -> Signals:
    rows, rough, columns = candidates.rows, candidates.rough, index.columns
    numbers, seq = columns.conversation[rows], columns.seq[rows]
    turns = np.maximum(match.by_conversation.take(numbers, axis=0), held)
    strength = np.exp(2 * (rough - rough[0]))
    share = strength / np.add.reduce(strength)
    # By the other candidate, then this one. A row with no conversation is in one of its own.
    numbers = np.where(numbers, numbers, -rows)
    together, earlier = (numbers == numbers[:, None]) * strength[:, None], seq > seq[:, None]
    before, after = np.maximum.reduce(together * earlier), np.maximum.reduce(together * earlier.T)
    vectors = columns.vector.take(rows, axis=0) * columns.scale[rows][:, None]
    lead = strength[:_LEADERS] / np.add.reduce(strength[:_LEADERS])
    alike = vectors @ (lead @ vectors[:_LEADERS])
    alike[:_LEADERS] -= lead  # their likeness to themselves
    return {
        "conversation.coverage": (turns > 0) @ match.weight,
        "conversation.bm25": (turns / (turns + 1.5)) @ match.weight,
        "conversation.best": np.maximum(np.maximum(before, after), strength),
        "conversation.share": np.add.reduce(together) * (share[0] / strength[0]),
        "conversation.best_earlier": before,
        "conversation.best_later": after,
        "meaning.like_the_best": alike,
        "meaning.rough": strength,
        "style.earlier_matches": share @ earlier,
    }


def _claims(
    index: Index, query: Query, candidates: Candidates, cosines: Floats, coverage: Floats, own: Signals
) -> Signals:
    rows, owners, occurred = candidates.rows, candidates.owners, index.columns.occurred
    is_claim = index.columns.form[rows] == Form.CLAIM

    def best(itself: Floats, of_claims: Floats) -> Floats:
        np.maximum.at(itself, owners, of_claims)
        return itself

    dated = happened = closeness(query, occurred[rows])
    if query.windows:
        happened = best(dated.copy(), closeness(query, occurred[candidates.claims]))
    return {
        "style.claims": np.log1p(np.bincount(owners, minlength=len(rows)) + is_claim),
        "claim.meaning": best(own["meaning.with_names"] * is_claim, cosines[:, 1]),
        "claim.rare_words": best(own["meaning.rare_words"] * is_claim, cosines[:, 2]),
        "claim.coverage": best(own["words.coverage"] * is_claim, coverage),
        "time.said": dated,
        "time.inside": dated == 1,
        "time.happened": happened,
    }


def _people(index: Index, query: Query, match: Match, rows: Rows) -> Signals:
    form, nobody = index.columns.form[rows], np.zeros(len(rows), bool)
    spoken = other = naming = nobody
    if match.names:
        everywhere = np.zeros(len(index.memories), bool)
        everywhere[match.naming] = True
        naming = everywhere[rows]
        spoken = spoken_by(index, rows, match.names) | (naming & (form >= Form.DOCUMENT))
        other = ~spoken
    reply, yours = form == Form.REPLY, "yours" in query.cues
    return {
        "speaker.named": spoken,
        "speaker.other": other,
        "speaker.mentioned": naming & other,
        "role.assistant_asked_for": reply if yours else nobody,
        "role.assistant_not_asked_for": nobody if yours else reply,
        "role.user_asked_for": ~reply if "mine" in query.cues and not yours else nobody,
        "style.document": form == Form.DOCUMENT,
        "style.claim": form >= Form.CLAIM,
    }


def _style(index: Index, query: Query, rows: Rows, passages: Passages) -> Signals:
    both = np.array((index.columns.traits[rows], passages.traits[: len(rows)]))
    traits, none = (both[:, None] & _TRAIT_BITS > 0).reshape(-1, len(rows)), np.zeros(len(rows), bool)
    return {
        "style.length": np.log1p(np.minimum(index.columns.length[rows], 200)),
        **dict(zip(_TRAIT_SIGNALS, traits, strict=True)),
        **{name: traits[trait] if cue in query.cues else none for name, cue, trait in _ANSWERS},
    }


def _question(query: Query, match: Match) -> dict[str, float]:
    """What is the same for every candidate."""
    words = zip(match.words, match.weight.tolist(), match.frequency.tolist(), strict=True)
    unknown = [(word, weight) for word, weight, holders in words if not holders]
    return {
        **{name: cue in query.cues for name, cue in _CUES.items()},
        "question.terms": log(1 + len(match.terms)),
        "question.names_speaker": bool(match.names),
        "question.names_time": bool(query.windows),
        "store.unknown_words": sum(weight for _, weight in unknown),
        "store.unknown_name": any(word.is_name for word, _ in unknown),
        "store.size": log(min(match.size, 3000)),
    }
