"""How well the local extractor finds the turns that hold a fact, on Multi-Session Chat."""

import argparse
import json
import lzma
import random
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from benchmarks.sets import CONVERSATION_SETS, read_set
from trodden.domain.claim import Turn
from trodden.domain.memory import Role
from trodden.embedded.packages import parser_model
from trodden.extract.local.extractor import LocalExtractor
from trodden.providers.parser import load_parser

# The rules were tuned on the chats before this one.
_FIRST_HELD_OUT = 150
_ANY_DAY = datetime(2026, 1, 14, 10, tzinfo=UTC)


def open_extractor() -> LocalExtractor:
    return LocalExtractor(load_parser(parser_model(lambda line: print(line, file=sys.stderr))))


def make_turn(text: str, at: datetime = _ANY_DAY, speaker: str | None = None, role: Role = "user") -> Turn:
    return Turn(id="", text=text, role=role, origin="stated", occurred_at=at, zone=ZoneInfo("UTC"), speaker=speaker)


def in_conversation(turns: Sequence[Turn]) -> list[Turn]:
    return [replace(turn, before=tuple(turns[max(0, at - 2) : at])) for at, turn in enumerate(turns)]


def read_chats(folder: Path) -> list[list[tuple[Turn, bool]]]:
    """Each chat's turns, and whether a crowdworker found a fact in each."""
    path = folder / "msc.jsonl.xz"
    if not path.is_file():
        raise SystemExit(f"{path} is missing. docs/claims.md says where it comes from.")
    chats = []
    with lzma.open(path) as lines:
        for raw in (json.loads(line)["turns"] for line in lines):
            turns = in_conversation([make_turn(turn["text"], speaker=turn["name"]) for turn in raw])
            chats.append([(turn, bool(row["facts"])) for turn, row in zip(turns, raw, strict=True)])
    return chats


def score(extractor: LocalExtractor, name: str, chats: Sequence[Sequence[tuple[Turn, bool]]]) -> None:
    turns, labels = zip(*(row for chat in chats for row in chat), strict=True)
    began = time.process_time()
    extractions = extractor.extract_batch(turns)
    cost_ms = (time.process_time() - began) * 1000 / len(turns)
    found = [label for label, extraction in zip(labels, extractions, strict=True) if extraction.claims]
    lengths = [len(claim.text.split()) for extraction in extractions for claim in extraction.claims]
    print(
        f"{name:9} {len(turns)} turns  precision {sum(found) / len(found):.3f}  recall {sum(found) / sum(labels):.3f}  "
        f"{len(lengths)} claims of {sum(lengths) / len(lengths):.1f} words  {cost_ms:.1f} ms of CPU a turn"
    )


def _user_turns(folder: Path) -> Iterator[list[Turn]]:
    yield [turn for chat in read_chats(folder) for turn, _ in chat]
    for name in CONVERSATION_SETS:
        cases = ([make_turn(t.text, t.at, t.name, t.role) for t in case.turns] for case in read_set(folder, name))
        yield [turn for turns in cases for turn in in_conversation(turns) if turn.role == "user"]


def sample(extractor: LocalExtractor, folder: Path, count: int, seed: int) -> None:
    """Print random claims beside their words, as many from each of the four sets, to be read and judged."""
    rng = random.Random(seed)
    for turns in _user_turns(folder):
        drawn = rng.sample(turns, min(len(turns), count))
        pairs = zip(drawn, extractor.extract_batch(drawn), strict=True)
        claims = [(turn, claim) for turn, extraction in pairs for claim in extraction.claims]
        for turn, claim in rng.sample(claims, min(len(claims), count // 4)):
            start, end = claim.span.start, claim.span.end
            words = f"{turn.text[max(0, start - 40) : start]}[{turn.text[start:end]}]{turn.text[end : end + 25]}"
            print(f"{claim.text}\n    {' '.join(words.split())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds msc.jsonl.xz")
    parser.add_argument("--sample", type=int, metavar="N", help="print N random claims from four sets instead")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.sample:
        sample(open_extractor(), arguments.folder, arguments.sample, arguments.seed)
        return
    chats, extractor = read_chats(arguments.folder), open_extractor()
    score(extractor, "tuned on", chats[:_FIRST_HELD_OUT])
    score(extractor, "held out", chats[_FIRST_HELD_OUT:])


if __name__ == "__main__":
    main()
