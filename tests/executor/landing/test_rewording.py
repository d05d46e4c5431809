"""The forms in which a rejected commit message is offered again."""

import random
import re

import pytest

from executor.landing.message import Message
from executor.landing.rewording import rewordings

TRAILERS = "Vc-Issue: shop-1\nVc-Run: r-1"
LONG = "Quote commas in the exported cells, so that names stay in one column"


@pytest.mark.parametrize(
    ("subject", "rule", "reworded"),
    [
        ("Quote commas", ".*", "Quote commas"),
        ("fix: Quote commas.", "fix: [a-z].*[^.]", "fix: quote commas"),
        ("Quote commas (shop-1)", "fix: [a-z].*", "fix: quote commas (shop-1)"),
        ("CSV export breaks", "fix: [^A-Z].*", "fix: `CSV` export breaks"),
        ("CSV export breaks", "fix: [a-z].*", "fix: csv export breaks"),
        ("Feature: Add CSV", "feat: [a-z].*", "feat: add CSV"),
        ("export: quote commas", r"fix\(.*", "fix(export): quote commas"),
        ("feat(odd)!: drop tabs", "[^(]*", "feat!: drop tabs"),
        ("quote commas", "fix: [A-Z].*", "fix: Quote commas"),
        ("fix: quote commas", "[A-Z][^:]*", "Quote commas"),
        (LONG, ".{,50}", "Quote commas in the exported cells"),
    ],
)
def test_the_least_changed_form_that_meets_a_rule_comes_first(subject, rule, reworded):
    forms = (it.subject for it in rewordings(Message(subject, "Why.", TRAILERS), "fix"))

    assert next(it for it in forms if re.fullmatch(rule, it)) == reworded


def test_a_line_that_wrapping_keeps_whole_is_broken_in_the_end():
    forms = rewordings(Message("Quote commas", "    " + "x" * 120, TRAILERS), "fix")

    assert any(max(map(len, str(it).split("\n"))) <= 72 for it in forms)


def test_no_form_loses_a_word_or_a_trailer():
    chance = random.Random(1)
    words = ["Quote", "CSV", "commas,", "when", "`a b`", "(x)", "é", "...", "so", "parseArgs."]
    for _ in range(100):
        subject = " ".join(chance.choices(words, k=chance.randint(1, 30)))
        for form in map(str, rewordings(Message(subject, "Why.", TRAILERS, "Fixes #1"), "fix")):
            assert {*re.findall(r"\w+", subject.lower())} <= {*re.findall(r"\w+", form.lower())}
            assert form.endswith(f"Why.\n\nFixes #1\n\n{TRAILERS}\n")
