"""Whether a second turn retires the first when it should, and only then."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from benchmarks.extract import make_turn, open_extractor
from trodden.domain.claim import Claim
from trodden.extract.local.extractor import LocalExtractor
from trodden.reconcile.claims import lookup_keys, reconcile
from trodden.reconcile.entities import Directory
from trodden.reconcile.records import Known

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


class Ledger:
    """The claims of one user, kept in memory as the store keeps them: related claims are found by their keys alone."""

    def __init__(self) -> None:
        self.claims: dict[str, Known] = {}
        self._directory = Directory((), map(str, count()).__next__)

    def tell(self, claim: Claim) -> None:
        placed = [(one, self._directory.place(one)) for one in claim.mentions]
        self.add(
            Known(
                id=str(len(self.claims)),
                text=claim.text,
                occurred_at=claim.occurred_at,
                kind=claim.kind,
                subject=claim.subject,
                subject_key=next((entity for one, entity in placed if one.is_subject), None),
                attribute=claim.attribute,
                value=claim.value,
                negated=claim.negated,
                change=claim.change,
                origin=claim.origin,
                scope=claim.scope,
                valid_from=claim.valid_from,
                valid_until=claim.valid_until,
            )
        )

    def add(self, new: Known) -> None:
        keys = set(lookup_keys(new))
        outcome = reconcile(new, [old for old in self.claims.values() if not keys.isdisjoint(lookup_keys(old))])
        if outcome.same_as:
            same = self.claims[outcome.same_as]
            self.claims[same.id] = replace(same, occurred_at=max(same.occurred_at, new.occurred_at))
        else:
            self.claims[new.id] = replace(
                new, status=outcome.status, valid_from=outcome.valid_from, valid_until=outcome.valid_until
            )
        for retired in outcome.supersedes:
            old = self.claims[retired.id]
            status = old.status if retired.at > max(new.occurred_at, old.occurred_at) else "superseded"
            self.claims[old.id] = replace(old, status=status, valid_until=retired.at)


def judge(extractor: LocalExtractor, pair: Pair) -> str:
    """ "retired", "kept", or "missed" when the first turn gave no claim that holds its fact."""
    first, second = extractor.extract_batch([make_turn(pair.first, _FIRST_SAID), make_turn(pair.second, _SECOND_SAID)])
    ledger = Ledger()
    for claim in first.claims:
        ledger.tell(claim)
    told = [old for old in ledger.claims.values() if pair.old.casefold() in old.text.casefold()]
    told = told or list(ledger.claims.values())
    for claim in second.claims:
        ledger.tell(claim)
    if not told:
        return "missed"
    return "retired" if any(ledger.claims[old.id].valid_until != old.valid_until for old in told) else "kept"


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
