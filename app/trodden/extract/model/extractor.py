"""Several turns a call. The model proposes claims, and only those that the turn supports are kept."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from trodden.domain.claim import Claim, Dropped, Extraction, Turn
from trodden.domain.memory import Span
from trodden.extract.model.grounding import ground
from trodden.extract.model.pieces import Piece, cut, pack, prompt_for
from trodden.extract.model.reply import Found, read_answer
from trodden.extract.own_words import own_words
from trodden.providers.language import BadReply, LanguageModel, Reply

_NOT_THE_USER = {"assistant": "the assistant's words", "system": "a system prompt"}


class ModelExtractor:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    async def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        extractions, pieces = await asyncio.to_thread(self._prepare, turns)
        for batch in pack(pieces):
            for asked, reply in await self._ask(batch):
                await asyncio.to_thread(_record, extractions, asked, reply)
        return extractions

    def _prepare(self, turns: Sequence[Turn]) -> tuple[list[Extraction], list[Piece]]:
        extractions: list[Extraction] = []
        pieces: list[Piece] = []
        for index, turn in enumerate(turns):
            if why := _NOT_THE_USER.get(turn.role):
                dropped: tuple[Dropped, ...] = (Dropped(Span(0, len(turn.text)), why),)
            else:
                own = own_words(turn.text)
                dropped = own.dropped
                pieces += cut(index, turn, own.text)
            extractions.append(Extraction(extractor=self._model.name, dropped=dropped))
        return extractions, pieces

    async def _ask(self, batch: list[Piece]) -> list[tuple[list[Piece], Reply[list[Found]]]]:
        try:
            return [(batch, await self._model.ask(prompt_for(batch), read_answer))]
        except BadReply:
            if len(batch) == 1:
                raise
        # A reply that was cut off may fit when there is half as much to say.
        half = len(batch) // 2
        return await self._ask(batch[:half]) + await self._ask(batch[half:])


def _record(extractions: list[Extraction], batch: list[Piece], reply: Reply[list[Found]]) -> None:
    for number, piece in enumerate(batch, 1):
        # Models miscount. A claim for no turn of the batch is tried on each, and its quote decides.
        own = [found for found in reply.value if found.turn == number or not 0 < found.turn <= len(batch)]
        results = list(dict.fromkeys(ground(found, piece) for found in own))
        nothing = Dropped(Span(piece.start, piece.start + len(piece.text)), "the model found no claim")
        so_far = extractions[piece.index]
        extractions[piece.index] = replace(
            so_far,
            claims=(*so_far.claims, *(result for result in results if isinstance(result, Claim))),
            dropped=(*so_far.dropped, *(result for result in results or [nothing] if isinstance(result, Dropped))),
            input_tokens=so_far.input_tokens + _share(reply.input_tokens, number, len(batch)),
            output_tokens=so_far.output_tokens + _share(reply.output_tokens, number, len(batch)),
        )


def _share(tokens: int, number: int, among: int) -> int:
    """Even shares that add up to the whole."""
    return tokens * number // among - tokens * (number - 1) // among
