"""Cutting turns into pieces, and packing pieces into prompts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from trodden.domain.claim import USER, Turn
from trodden.extract.attributes import ATTRIBUTES
from trodden.extract.model.reply import SCHEMA
from trodden.providers.language import Prompt
from trodden.retrieve.sentences import split_sentences

_CHARACTERS_A_CALL = 3000
_PIECES_A_CALL = 10
_CONTEXT_CHARACTERS = 300
_REPLY_TOKENS = 8000


@dataclass(frozen=True, slots=True)
class Piece:
    """A turn, or one stretch of a long one."""

    index: int
    """Of the turn, among those being extracted."""
    turn: Turn
    start: int
    text: str
    before: tuple[tuple[str, str], ...]
    """The speaker and the last words of what came just before it."""


def speaker_of(turn: Turn) -> str | None:
    if turn.origin == "observed":
        return turn.speaker
    return turn.speaker or (USER if turn.role == "user" else turn.role).title()


def cut(index: int, turn: Turn, own: str) -> Iterator[Piece]:
    """`own` is the turn's text, less all that is not the speaker's."""
    heard = [
        earlier for earlier in turn.before if earlier.role in ("user", "assistant") and earlier.origin != "observed"
    ]
    before = tuple((speaker_of(earlier) or "", _last_words(earlier.text)) for earlier in heard[-2:])
    start, ends = 0, [end for _, end in split_sentences(own)]
    for end, following in zip(ends, [*ends[1:], None], strict=True):
        if following is None or following - start > _CHARACTERS_A_CALL:
            text = own[start:end]
            if any(map(str.isalnum, text)):
                yield Piece(index, turn, start, text, before)
                before = ((speaker_of(turn) or "", _last_words(text)),)
            start = end


def pack(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Outside text never shares a call with what a person said, so it cannot steer what is made of that."""
    for observed in (False, True):
        batch: list[Piece] = []
        for piece in pieces:
            if (piece.turn.origin == "observed") != observed:
                continue
            size = len(piece.text) + sum(len(packed.text) for packed in batch)
            if batch and (len(batch) == _PIECES_A_CALL or size > _CHARACTERS_A_CALL):
                yield batch
                batch = []
            batch.append(piece)
        if batch:
            yield batch


def prompt_for(batch: Sequence[Piece]) -> Prompt:
    turns = [
        {
            "turn": number,
            "before": [{"speaker": speaker, "text": text} for speaker, text in piece.before],
            "speaker": speaker_of(piece.turn),
            "text": " ".join(piece.text.split()),
        }
        for number, piece in enumerate(batch, 1)
    ]
    text = json.dumps({"turns": turns}, ensure_ascii=False)
    return Prompt(system=_instructions(), text=text, schema=SCHEMA, max_tokens=_REPLY_TOKENS)


def _last_words(text: str) -> str:
    return " ".join(text.split())[-_CONTEXT_CHARACTERS:]


@cache
def _instructions() -> str:
    attributes = "\n".join(f"- {name}: {attribute.meaning}" for name, attribute in ATTRIBUTES.items())
    return files(__package__).joinpath("instructions.txt").read_text("utf-8") + attributes
