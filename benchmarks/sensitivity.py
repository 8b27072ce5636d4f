"""How much sensitive text the detector catches, and how much ordinary text it holds back."""

import argparse
import json
import lzma
import time
from collections import Counter
from pathlib import Path

from trodden.govern.sensitivity import classify

SENTENCES = Path(__file__).parent / "data"


def score_sentences(name: str, *, show_errors: bool) -> None:
    rows = [json.loads(line) for line in (SENTENCES / f"sensitive-{name}.jsonl").read_text("utf-8").splitlines()]
    counts: Counter[str] = Counter()
    for row in rows:
        found = {category for span in classify(row["text"]) for category in span.categories}
        label = "sensitive" if row["categories"] else "ordinary"
        counts[label] += 1
        counts[f"{label} flagged"] += bool(found)
        counts["right category"] += bool(found & set(row["categories"]))
        if show_errors and bool(found) != bool(row["categories"]):
            print(f"  {row['categories']} read as {sorted(found)}: {row['text']}")
    print(
        f"{name}: caught {_share(counts['sensitive flagged'], counts['sensitive'])}, "
        f"in a right category {_share(counts['right category'], counts['sensitive'])}; "
        f"ordinary flagged {_share(counts['ordinary flagged'], counts['ordinary'])}"
    )


def score_chats(path: Path) -> None:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        turns = [turn["text"] for line in lines for turn in json.loads(line)["turns"]]
    started = time.process_time()
    found = [classify(text) for text in turns]
    each = (time.process_time() - started) / len(turns)
    hidden = sum(span.end - span.start for spans in found for span in spans)
    categories = Counter(name for spans in found for name in {name for span in spans for name in span.categories})
    print(
        f"{path.name}: `ask` withholds part or all of {_share(sum(map(bool, found)), len(turns))} turns, "
        f"{hidden / sum(map(len, turns)):.1%} of the text, at {each * 1e6:.0f} µs of CPU a turn: {dict(categories)}"
    )


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder that holds locomo.jsonl.xz")
    parser.add_argument("--unseen", action="store_true", help="also score the third that is kept from tuning")
    parser.add_argument("--errors", action="store_true", help="list the development sentences that were misread")
    arguments = parser.parse_args()
    score_sentences("dev", show_errors=arguments.errors)
    if arguments.unseen:
        score_sentences("unseen", show_errors=False)
    if arguments.data:
        score_chats(arguments.data / "locomo.jsonl.xz")


if __name__ == "__main__":
    main()
