"""Find the tests that passed on the parent, and that the gates no longer ran."""

from executor import trees
from executor.gates.results.model import Results
from executor.gates.runner import is_green
from executor.landing.guard import Change
from executor.landing.lost_tests import Comparison, compare
from executor.landing.lost_tests.unlisted import weakened_out_of_sight
from executor.landing.suite import has_tests
from executor.run.state import RunState
from executor.run.steps.result_lists import (
    listed_afresh,
    on_record,
    on_record_for_both,
    on_record_or_listed,
)
from storage.ledger.evidence import DoubtKind

DRIFTED = "Some tests that once passed on the target no longer run, even without this change."


def find_lost_tests(job: RunState, commit: str) -> None:
    """Record which tests the draft loses. `commit` is the change on its own, unstacked, parent."""
    if not job.shift.plan.gates:
        return
    before, after = on_record(job, job.parent), on_record_or_listed(job, job.draft)
    if before is None and _can_spare_the_parent(job, after) and _seems_whole(job, after, commit):
        return
    job.changed_tests.compared_with = job.parent
    before = on_record_or_listed(job, job.parent) if before is None else before
    if not (before or after):
        return
    change, allow = job.change_to(job.draft), job.project.settings.guard.allow
    found = compare(before, after, change, allow)
    is_news = not set(found.details) <= set(job.changed_tests.details)
    if is_news and {loss.test.file for loss in found.losses}.difference(change.paths):
        # The list may be days old, or another machine's, where other tests could run.
        suspected, found = found, compare(listed_afresh(job, job.parent), after, change, allow)
        if len(found.losses) < len(suspected.losses):
            job.warn(DRIFTED)
    _record(job, found, before, change)


def loses_more_tests(job: RunState, commit: str) -> bool:
    """Compare again if the parent has changed, and return whether that raised a new doubt."""
    tests = job.changed_tests
    known = set(tests.details)
    if tests.compared_with != job.parent:
        find_lost_tests(job, commit)
    if has_news := not known.issuperset(tests.details):
        tests.is_approved = False
    return has_news


def _can_spare_the_parent(job: RunState, after: Results) -> bool:
    """Whether the parent's list is about to come from its own gates, or there are no tests."""
    parent = job.parent
    if not is_green(job.project, job.shift.plan, parent) and parent != job.shift.target.tip():
        return True
    return not (after or has_tests(job.change_to(job.draft).old, job.shift.plan.gates))


def _seems_whole(job: RunState, after: Results, commit: str) -> bool:
    """Whether nothing is lost since the commit that the change was first made on."""
    git = job.project.git
    base = trees.parent_of(git, commit)
    if (before := on_record(job, base)) is None or _was_doubted(job):
        return False
    return not (before or after) or not compare(before, after, Change(git, base, job.draft)).details


def _was_doubted(job: RunState) -> bool:
    return bool(job.changed_tests.doubts.get(DoubtKind.TESTS_LOST))


def _record(job: RunState, found: Comparison, before: Results, change: Change) -> None:
    """What ran replaces what the guard has read, wherever the lists can tell."""
    allow = job.project.settings.guard.allow
    read = weakened_out_of_sight(change, before, allow) if _was_doubted(job) else []
    ran = found.details or _lost_with_the_old_tests(job)
    job.doubt_tests(DoubtKind.TESTS_LOST, [*ran, *map(str, read)], shown=found.shown)
    if found.in_full and found.in_full not in job.changed_tests.particulars:
        job.changed_tests.particulars.append(found.in_full)


def _lost_with_the_old_tests(job: RunState) -> list[str]:
    """Their passing shows nothing if the new code skips them, or ends their runner."""
    if not (commits := job.changed_tests.passed_on):
        return []
    before, after = on_record_for_both(job, *commits)
    if not before:
        return []
    change, allow = Change(job.project.git, *commits), job.project.settings.guard.allow
    return [f"with the old tests, {it}" for it in compare(before, after, change, allow).details]
