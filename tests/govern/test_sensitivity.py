import json
from pathlib import Path

import pytest

from trodden.govern.sensitivity import classify


def flagged(text):
    return [(text[span.start : span.end], span.categories) for span in classify(text)]


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("I'm allergic to peanuts", "health"),
        ("Noor is allergic to peanuts.", "health"),
        ("Has type 2 diabetes", "health"),
        ("The user takes rosuvastatin.", "health"),
        ("Since you have diabetes, go easy on the syrup.", "health"),
        ("I'm writing an essay about my depression.", "health"),
        ("The doctor changed my tablets.", "health"),
        ("Tengo diabetes desde niño.", "health"),
        ("我对花生过敏", "health"),
        ("Noor earns $85,000 a year.", "finance"),
        ("We're behind on the mortgage.", "finance"),
        ("Noor is bisexual.", "sexuality"),
        ("I identify as a woman.", "sexuality"),
        ("I'm two-spirit.", "sexuality"),
        ("I go by she/they.", "sexuality"),
        ("I started my transition two years ago.", "sexuality"),
        ("I belong to an LGBTQ+ youth group.", "sexuality"),
        ("Noor attends a transgender support group.", "sexuality"),
        ("Just joined a lesbian hiking club!", "sexuality"),
        ("I was raised Catholic.", "religion"),
        ("I voted Labour.", "politics"),
        ("My brother was arrested in May.", "legal"),
        ("My passport number is X4410938.", "government_id"),
    ],
)
def test_what_is_said_of_somebody_is_flagged(text, category):
    assert flagged(text) == [(text, (category,))]


@pytest.mark.parametrize(
    "text",
    [
        "I'm sick of this bug",
        "We walked along the bank of the river.",
        "I'm allergic to meetings.",
        "Asthma is common in cities.",
        "Is diabetes curable?",
        "I read an article about diabetes.",
        "Our cancer dataset has a new column.",
        "We have a lot of technical debt.",
        "I broke the build.",
        "The LGBTQ community celebrates Pride in June.",
        "I identify as a morning person.",
        "My transition to management was hard.",
        "I joined the BI group at work.",
        "We voted for pizza.",
        "I paid $12 for lunch and $4 for coffee.",
        "I need to renew my passport in 2027.",
    ],
)
def test_idioms_and_general_talk_are_not(text):
    assert flagged(text) == []


def test_only_the_sensitive_clause_is_flagged():
    text = "Hi! I live in York and I'm allergic to peanuts, but I love figs. Dr. Hale says my asthma is mild."
    assert [words for words, _ in flagged(text)] == ["I'm allergic to peanuts", "Dr. Hale says my asthma is mild."]


def test_the_development_sentences_meet_the_targets():
    lines = (Path(__file__).parents[2] / "benchmarks/data/sensitive-dev.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    sensitive = [bool(classify(row["text"])) for row in rows if row["categories"]]
    ordinary = [bool(classify(row["text"])) for row in rows if not row["categories"]]
    assert sum(sensitive) / len(sensitive) >= 0.9
    assert sum(ordinary) / len(ordinary) < 0.03
