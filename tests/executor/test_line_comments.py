"""Comments on lines are read as reviewers write and save them."""

import pytest

from executor.operations.line_comments import parse


@pytest.mark.parametrize(
    ("message", "comments"),
    [
        ("\ufeffa.py:1: One\r\ntwo\r\n", ["a.py:1: One\ntwo"]),
        ("- a.py:1: One\n* my docs/ls.1:22: Two", ["a.py:1: One", "my docs/ls.1:22: Two"]),
        ("a.py:1:5: One\nb.py:10-12: Two", ["a.py:1: One", "b.py:10: (to line 12) Two"]),
    ],
)
def test_a_comment_starts_at_its_file_and_line(message, comments):
    general, found = parse([message])

    assert (general, list(map(str, found))) == ("", comments)


@pytest.mark.parametrize(
    "message",
    ["Failed at 12:30:45: timeout", "9:30: too late", "2026-01-02T12:30:45: boom", "[12:30:45: x]"],
)
def test_a_time_of_day_stays_as_written(message):
    assert parse([message]) == (message, [])
