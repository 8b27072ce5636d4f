"""The numbers that the learned ranker reads, one array a signal and one item a candidate.

The part of a name before the dot is its group, which is what a `reason` speaks of.
"""

from dataclasses import dataclass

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

Signals = dict[str, Floats | Mask | float]
_TRAIT_BITS = np.array([trait.value for trait in Trait], np.uint8)[:, None]
_TRAIT_NAMES = [str(trait.name).lower() for trait in Trait]
_ASKS = Trait.ASKS.value


@dataclass(frozen=True, slots=True)
class Evidence:
    """What was measured of the candidates."""

    signals: Signals
    passages: Passages
    claim_cosines: Floats
    claim_coverage: Floats
    """These two have one item for each of the candidates' claims."""

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self.signals[name])


def measure(index: Index, query: Query, match: Match, rules: Eligibility, candidates: Candidates) -> Evidence:
    columns, rows, count = index.columns, candidates.rows, len(candidates.rows)
    before, after = columns.before[rows], columns.after[rows]
    window = np.array((rows, before, after, columns.before[before], columns.after[after]))
    window[1:] *= rules.usable[window[1:]]
    every = np.concatenate((window.ravel(), candidates.claims))
    distinct, places = np.unique(every, return_inverse=True)
    cosines = ((columns.cosines(distinct, match.probes) - query.floor) / (1 - query.floor))[places]
    cosines[every == 0] = 0
    held = (match.counts[:, every] > 0).T
    asked = (columns.last_traits[window[1]] & _ASKS).nonzero()[0]
    read = np.concatenate((np.arange(count), asked + count))
    passages = read_passages(index, every[read], match, cosines[read], query.floor)
    around = cosines[: 5 * count].reshape(5, count, cosines.shape[1])
    held_around = held[: 5 * count].reshape(5, count, len(match.terms))
    claim_cosines, claim_coverage = cosines[5 * count :], held[5 * count :] @ match.weight

    signals = _own(match, rows, around[0], held_around[0], passages)
    signals |= _neighbours(index, match, window, around, held_around)
    answered = np.zeros(count)
    answered[asked] = passages.closing[count:]
    signals["reply.to_matching_question"] = answered
    signals |= _conversation(index, match, candidates)
    signals |= _claims(index, query, candidates, claim_cosines, claim_coverage, signals)
    signals |= _people(index, query, match, rows)
    signals |= _style(index, query, rows, passages)
    signals |= _question(query, match)
    for name in ("words.bm25", "meaning.sentence", "meaning.whole", "words.coverage", "nearby.coverage"):
        values = np.asarray(signals[name])
        signals[f"store.best_{name}"] = best = float(values.max())
        signals[f"{name}_behind_best"] = values - best
    return Evidence(signals, passages, claim_cosines[:, 0], claim_coverage)


def _own(match: Match, rows: Rows, cosines: Floats, held: Mask, passages: Passages) -> Signals:
    count = len(rows)
    best = np.maximum(passages.cosines[:count], cosines)
    present = match.weight * (match.frequency > 0)
    return {
        "words.bm25": match.lexical[rows],
        "words.coverage": held @ match.weight,
        "words.coverage_of_known": held @ present / max(present.sum(), 1e-9),
        "words.matched": np.log1p(held.sum(axis=1)),
        "words.rarest": (held * match.rarity).max(axis=1, initial=0) / np.log(2 * match.size + 40),
        "words.names": held @ (match.weight * [word.is_name for word in match.words]),
        "words.sentence": passages.coverage[:count],
        "words.two_sentences": passages.pair_coverage[:count],
        "words.phrases": passages.phrases[:count],
        "meaning.whole": cosines[:, 0],
        "meaning.with_names": cosines[:, 1],
        "meaning.rare_words": cosines[:, 2],
        "meaning.sentence": passages.cosines[:count, 0],
        "meaning.sentence_rare_words": best[:, 2],
        "meaning.each_word": best[:, 3:] @ match.weight,
        "meaning.missing_words": (best[:, 3:] * ~held) @ match.weight,
        "meaning.best_word": best[:, 2:].max(axis=1),
        "meaning.worst_word": best[:, 2:].min(axis=1),
    }


def _neighbours(index: Index, match: Match, window: Rows, cosines: Floats, held: Mask) -> Signals:
    columns = index.columns
    lexical, dense = match.lexical[window], cosines[:, :, 0]
    voice = columns.speaker[window, 0] + columns.form[window]
    same = voice == voice[0]
    asked = (columns.traits[window[1]] & _ASKS > 0) & ~same[1]
    added = (held & ~held[0]) @ match.weight
    both = lexical + dense
    return {
        "reply.words": lexical[1] * asked,
        "reply.meaning": dense[1] * asked,
        "reply.adds_words": added[1] * asked,
        "style.follows_question": asked,
        "nearby.words_before": lexical[1],
        "nearby.words_after": lexical[2],
        "nearby.words_two_before": lexical[3],
        "nearby.words_two_after": lexical[4],
        "nearby.meaning_before": dense[1],
        "nearby.meaning_after": dense[2],
        "nearby.meaning_two_before": dense[3],
        "nearby.meaning_two_after": dense[4],
        "nearby.adds_before": np.maximum(added[1], added[3]),
        "nearby.adds_after": np.maximum(added[2], added[4]),
        "nearby.coverage": held.any(axis=0) @ match.weight,
        "nearby.each_word": cosines[:, :, 3:].max(axis=0) @ match.weight,
        "nearby.same_voice_before": both[1] * same[1],
        "nearby.same_voice_after": both[2] * same[2],
        "style.continues": same[1],
        "style.is_continued": same[2],
        "style.opens": columns.before[window[0]] == 0,
        "style.near_opening": columns.before[columns.before[window[0]]] == 0,
        "style.closes": columns.after[window[0]] == 0,
        "style.is_asked_about": columns.traits[window[2]] & _ASKS > 0,
    }


def _conversation(index: Index, match: Match, candidates: Candidates) -> Signals:
    rows, rough = candidates.rows, candidates.rough
    numbers = index.columns.conversation[rows]
    turns = np.maximum(match.by_conversation[numbers], match.counts[:, rows].T > 0)
    together = (numbers == numbers[:, None]) & (numbers > 0) | np.eye(len(rows), dtype=bool)
    seq = index.columns.seq[rows]
    strength = np.exp(2 * (rough - rough[0]))
    vectors = index.columns.vector[rows] * index.columns.scale[rows, None]
    alike = vectors[:8] @ vectors.T
    np.fill_diagonal(alike, 0)
    return {
        "conversation.coverage": (turns > 0) @ match.weight,
        "conversation.bm25": (turns / (turns + 1.5)) @ match.weight,
        "conversation.best": (together * strength).max(axis=1),
        "conversation.share": together @ strength / strength.sum(),
        "conversation.best_earlier": ((together & (seq < seq[:, None])) * strength).max(axis=1),
        "conversation.best_later": ((together & (seq > seq[:, None])) * strength).max(axis=1),
        "meaning.like_the_best": strength[:8] @ alike / strength[:8].sum(),
        "meaning.rough": strength,
        "style.earlier_matches": (seq < seq[:, None]) @ strength / strength.sum(),
    }


def _claims(
    index: Index, query: Query, candidates: Candidates, cosines: Floats, coverage: Floats, own: Signals
) -> Signals:
    rows, occurred = candidates.rows, index.columns.occurred
    is_claim = index.columns.form[rows] == Form.CLAIM
    dated = closeness(query, occurred[rows])

    def best(values: Floats, itself: Floats | Mask | float) -> Floats:
        found = np.where(is_claim, itself, 0.0)
        np.maximum.at(found, candidates.owners, values.astype(float))
        return found

    return {
        "style.claims": np.log1p(np.bincount(candidates.owners, minlength=len(rows)) + is_claim),
        "claim.meaning": best(cosines[:, 1], own["meaning.with_names"]),
        "claim.rare_words": best(cosines[:, 2], own["meaning.rare_words"]),
        "claim.coverage": best(coverage, own["words.coverage"]),
        "time.said": dated,
        "time.inside": dated == 1,
        "time.happened": np.maximum(best(closeness(query, occurred[candidates.claims]), dated), dated),
    }


def _people(index: Index, query: Query, match: Match, rows: Rows) -> Signals:
    form = index.columns.form[rows]
    naming = np.zeros(len(index.memories), bool)
    naming[match.naming] = True
    spoken = spoken_by(index, rows, match.names) | (naming[rows] & (form >= Form.DOCUMENT))
    reply, yours = form == Form.REPLY, "yours" in query.cues
    return {
        "speaker.named": spoken,
        "speaker.other": ~spoken & bool(match.names),
        "speaker.mentioned": naming[rows] & ~spoken,
        "role.assistant_asked_for": reply & yours,
        "role.assistant_not_asked_for": reply & (not yours),
        "role.user_asked_for": ~reply & ("mine" in query.cues and not yours),
        "style.document": form == Form.DOCUMENT,
        "style.claim": form >= Form.CLAIM,
    }


def _style(index: Index, query: Query, rows: Rows, passages: Passages) -> Signals:
    anywhere = index.columns.traits[rows] & _TRAIT_BITS > 0
    in_best = passages.traits[: len(rows)] & _TRAIT_BITS > 0
    signals: Signals = {"style.length": np.log1p(np.minimum(index.columns.length[rows], 200))}
    for name, whole, best in zip(_TRAIT_NAMES, anywhere, in_best, strict=True):
        signals[f"style.{name}"], signals[f"style.best_{name}"] = whole, best
    for cue, trait in (("when", "time"), ("amount", "number"), ("name", "name"), ("past", "past")):
        signals[f"answer.has_{trait}"] = anywhere[_TRAIT_NAMES.index(trait)] & (cue in query.cues)
    return signals


def _question(query: Query, match: Match) -> Signals:
    unknown = match.frequency == 0
    names = np.array([word.is_name for word in match.words], bool)
    return {
        **{f"question.{cue}": cue in query.cues for cue in ("when", "amount", "several", "first", "yours", "past")},
        "question.terms": float(np.log1p(len(match.terms))),
        "question.names_speaker": bool(match.names),
        "question.names_time": bool(query.windows),
        "store.unknown_words": float(unknown @ match.weight),
        "store.unknown_name": bool((unknown & names).any()),
        "store.size": float(np.log(min(match.size, 3000))),
    }
