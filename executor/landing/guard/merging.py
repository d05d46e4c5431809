"""Tell a test that was merged into others, such as into a table of cases, from one that is gone."""

import re
from collections import defaultdict
from collections.abc import Sequence

from executor.landing.guard.cases import Case
from executor.landing.guard.change import Change
from executor.landing.guard.languages import language_of


def merged(
    change: Change, pairs: Sequence[tuple[Case, Case | None]], after: Sequence[Case]
) -> set[Case]:
    """Return the unpaired tests whose every word is in what the change wrote in their file.

    Some of those words must be the test's own, or any edit of a similar test would stand for it.
    """
    gone = {old for old, new in pairs if new is None}
    paths, before = {case.path for case in gone}, {old for old, _ in pairs}
    written, kept = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for case in after:
        if case.path in paths and case not in before and not case.skips:
            written[case.path] |= case.words
    for path in written:
        written[path] |= _words_of_new_lines(change, path)
    for old, new in pairs:
        if new and (new.name == old.name or new.words == old.words):
            kept[old.path] |= old.words
    return {it for it in gone if it.words <= written[it.path] and not it.words <= kept[it.path]}


def _words_of_new_lines(change: Change, path: str) -> set[str]:
    language = language_of(path)
    assert language is not None
    old, new = (
        set(re.sub(language.inert, "", side.text(path), flags=re.MULTILINE).split("\n"))
        for side in (change.old, change.new)
    )
    return set(re.findall(r"\w+", " ".join(new - old)))
