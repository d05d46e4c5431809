"""What an update does to a pull request's body, and when two logs tell of the same failure."""

import pytest

from executor.forge.text import marked
from executor.maintenance.pull_posts import body_of
from executor.sync.feedback.head import complaints

DOUBTS = "**Doubts**\n\n    - no test\n      covers it"
GATES = "**Gates passed**\n\n    - pytest"
ACCOUNT = "Charge tax, for @sam.\n\nThe law asks for it."


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_update_renews_the_evidence_and_keeps_all_other_words(newline):
    first = body_of("Refs #1", f"{DOUBTS}\n\n{GATES}", ACCOUNT)
    edited = marked("pull:x", first.replace("#1", "#1\nCloses #12") + "\n\nAsk @olive.")

    second = body_of("Closes #1", GATES, "Round it.", edited.replace("\n", newline))

    change = first[first.index("**The change**") :]
    parts = ["Closes #1", GATES, "Closes #12", change, "Ask @olive.", "**Revised**"]
    assert second == "\n\n".join([*parts, "    Round it."])
    for told in (ACCOUNT, "Round\nit.", ""):
        assert body_of("Closes #1", GATES, told, second) == second


@pytest.mark.parametrize(
    ("base", "head", "is_alike"),
    [
        ("== 1 failed, 8 passed in 2.1s ==", "=== 1 failed, 10 passed in 13.0s ===", True),
        ("error: /tmp/a1/x.c:3 at 9fe31ab", "built\nerror: /tmp/b2/x.c:7 at c04d1e2", True),
        ("--- FAIL: TestTax (0.01s)", "\x1b[31m--- FAIL: TestTax (0.20s)", True),
        ("FAILED test_1", "FAILED test_1\nFAILED test_2", False),
        ("not ok 1 - tax", "not ok 1 - refund", False),
        ("OSError: no mirror", "TypeError: no tax", False),
    ],
)
def test_failures_are_alike_whatever_their_times_counts_and_commits(base, head, is_alike):
    assert (complaints(head) <= complaints(base)) == is_alike
