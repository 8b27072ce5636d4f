"""Whether a second turn retires the first when it should, and only then."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.extract import make_turn, open_extractor
from benchmarks.ranking.beliefs import Beliefs
from trodden.extract.local.extractor import LocalExtractor

_DATA = Path(__file__).parent / "data"
_FIRST_SAID = datetime(2026, 1, 14, 10, tzinfo=UTC)
_SECOND_SAID = _FIRST_SAID + timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Pair:
    first: str
    second: str
    relation: str
    old: str
    """A word of the first turn's fact."""


def judge(extractor: LocalExtractor, pair: Pair) -> str:
    """ "retired", "kept", or "missed" when the first turn gave no claim that holds its fact."""
    first, second = extractor.extract_batch([make_turn(pair.first, _FIRST_SAID), make_turn(pair.second, _SECOND_SAID)])
    beliefs = Beliefs(_SECOND_SAID)
    for claim in first.claims:
        beliefs.tell(claim)
    made = [held.record for held in beliefs.claims.values()]
    told = [old for old in made if pair.old.casefold() in old.text.casefold()] or made
    for claim in second.claims:
        beliefs.tell(claim)
    if not told:
        return "missed"
    return "retired" if any(beliefs.claims[old.id].record.valid_until != old.valid_until for old in told) else "kept"


def score(extractor: LocalExtractor, name: str, pairs: Sequence[Pair], *, failures: bool) -> None:
    for relation, right in (("update", "retired"), ("compatible", "kept")):
        results = [(pair, judge(extractor, pair)) for pair in pairs if pair.relation == relation]
        good, missed = (sum(result == wanted for _, result in results) for wanted in (right, "missed"))
        share = good / max(1, len(results))
        print(f"{name:7} {relation:10} {good}/{len(results)} {right} ({share:.1%}); {missed} gave no first claim")
        for pair, result in results if failures else ():
            if result != right:
                print(f"    {result}: {pair.first} | {pair.second}")


def read_pairs(path: Path) -> list[Pair]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Pair(row["first"], row["second"], row["relation"], row["old"]) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="score only the development pairs, and list the failures")
    arguments = parser.parse_args()
    extractor = open_extractor()
    score(extractor, "dev", read_pairs(_DATA / "pairs-dev.jsonl"), failures=arguments.dev)
    if not arguments.dev:
        score(extractor, "unseen", read_pairs(_DATA / "pairs-unseen.jsonl"), failures=False)


if __name__ == "__main__":
    main()
