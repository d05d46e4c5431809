"""Find tests that ran before a change and would not run after it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

from executor.landing.guard.cases import Case, cases_in
from executor.landing.guard.change import MAX_TEXT_MIB, Change, Finding, Snapshot
from executor.landing.guard.languages import language_of
from executor.landing.guard.merging import merged
from executor.landing.guard.pairing import pair
from storage.terminal import some_of

MOST_NAMED = 5
TOO_LARGE = f"is over {MAX_TEXT_MIB} MiB, too large for its tests to be compared"
_CONFTEST_DESELECTS = re.compile(
    r"^[^#\n]*(collect_ignore|pytest_(ignore_collect|collection_modifyitems|runtest_makereport)"
    r"|\b(pytest|mark)\.(skip|xfail)|\bitems(\[:\]|\.(remove|pop|clear))|\.exitstatus *=).*",
    re.MULTILINE,
)


def weakened_tests(change: Change) -> list[Finding]:
    paths = [path for path in change.paths if language_of(path)]
    losses = defaultdict(list)
    after = _cases(change.new, paths)
    pairs = pair(_cases(change.old, paths), after)
    absorbed = merged(change, pairs, after)
    for case, successor in pairs:
        if successor is None and case not in absorbed:
            losses[case.path, "deletes"].append(case.name)
        elif successor and successor.skips > case.skips:
            losses[successor.path, "skips"].append(successor.name)
    findings = [Finding(path, f"{verb} {_listed(names)}") for (path, verb), names in losses.items()]
    findings += _deselections(change)
    unread = (change.old.too_large | change.new.too_large) & {*paths, *_conftests(change)}
    known = [finding for finding in findings if finding.path not in unread]
    return sorted([*known, *(Finding(path, TOO_LARGE) for path in unread)])


def _cases(snapshot: Snapshot, paths: list[str]) -> list[Case]:
    return [case for path, text in snapshot.texts(paths).items() for case in cases_in(path, text)]


def _conftests(change: Change) -> set[str]:
    return {path for path in change.paths if basename(path) == "conftest.py"}


def _deselections(change: Change) -> Iterator[Finding]:
    conftests = _conftests(change)
    known = {line for text in change.old.texts(conftests).values() for line in _deselecting(text)}
    for path in change.written:
        if path in conftests and _deselecting(change.new.text(path)) - known:
            yield Finding(path, "changes which tests are run, or what counts as passing")
        elif (language := language_of(path)) and language.focus:
            focus = re.compile(language.focus, re.MULTILINE)
            old, new = (len(focus.findall(side.text(path))) for side in (change.old, change.new))
            if new > old:
                yield Finding(path, "focuses on some tests, which skips the others")


def _deselecting(conftest: str) -> set[str]:
    """Return a conftest's statements that deselect tests, each with its continuation lines."""
    statements = set()
    for match in _CONFTEST_DESELECTS.finditer(conftest):
        depth = len(match[0]) - len(match[0].lstrip())
        whole = re.compile(rf".*(\n+[ \t]{{{depth + 1},}}.*)*").match(conftest, match.start())
        assert whole is not None
        statements.add("".join(whole[0].split()))
    return statements


def _listed(names: list[str]) -> str:
    return some_of([f"`{name}`" for name in names], MOST_NAMED)
