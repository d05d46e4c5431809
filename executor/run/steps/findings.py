"""Tell a person why the guard holds a change, and all that its checks showed."""

from dataclasses import replace

from executor import trees
from executor.gates.verdict import Result
from executor.landing.fingerprint import fingerprint
from executor.landing.guard.languages import is_test_material
from executor.outcome import Cause, Outcome, RunResult, held
from executor.run.changed_tests import ChangedTests
from executor.run.state import RunState
from executor.run.steps.guard import HELD, MOST_LISTED
from executor.sandbox.worktree import saved_ref
from executor.supervisor.review import Review
from storage.ledger import reviews, verdicts
from storage.ledger.evidence import DoubtKind
from storage.terminal import bulleted

FOUND = "The guard would hold this change for a person:\n{findings}"
REPAIR_FAILED = "A repair round failed. Its edits, if any, are in the saved work, unchecked. {}"
_AGENT_FAULTS = (Cause.AGENT_ERROR, Cause.TIMEOUT, Cause.STALLED, Cause.INVALID_REPORT)


def held_by_guard(job: RunState, problem: str = "") -> RunResult:
    """Hold the draft. `problem` is what else is wrong with it, and was not repaired."""
    reason = job.report.commit_body and f"The agent says: {job.report.commit_body}"
    parts = [_listed(job), reason, f"Gates: {_gates(job)}.", _review(job, problem), problem]
    found = "\n".join(filter(None, [*parts, *job.changed_tests.particulars]))
    for kind, doubts in job.changed_tests.doubts.items():
        if doubts:  # a repair round that then failed has cleared the record
            job.record_evidence(kind, doubts)
    return held(
        Cause.WEAKENED_TESTS if _is_about_tests(job) else Cause.PROTECTED_PATH,
        HELD.format(findings=found, ref=saved_ref(job.run.id), issue=job.issue.id),
    )


def _is_about_tests(job: RunState) -> bool:
    """Where old tests fail and a gate's own machinery is changed, the latter is the graver news."""
    tests, paths = job.changed_tests, (finding.partition(": ")[0] for finding in job.findings)
    is_machinery = not all(map(is_test_material, paths))
    return bool(tests.objections() and (tests.doubts.get(DoubtKind.TESTS_LOST) or not is_machinery))


def with_findings(job: RunState, result: RunResult) -> RunResult:
    """Keep what the guard found in the result of a run that ended early.

    A failure becomes a hold: if a person has to decide anyway, another attempt is paid for in vain.
    """
    if not job.objections or result.outcome is Outcome.INTERRUPTED:
        return result
    if result.cause in _AGENT_FAULTS:
        return held_by_guard(job, REPAIR_FAILED.format(result.detail))
    if result.cause in (Cause.GATE, Cause.CONFLICT, Cause.REJECTED, Cause.REVIEW):
        return held_by_guard(job, result.detail)
    return replace(result, detail=f"{result.detail}\n{FOUND.format(findings=_listed(job))}")


def clear_findings(job: RunState) -> None:
    """Start afresh for a new commit. What was found in the last stays on record, as a warning."""
    if job.objections:
        job.warn(f"Before its repair, the guard found in the change:\n{_listed(job)}")
    job.findings.clear()
    job.changed_tests = ChangedTests(job.changed_tests.policy)


def _listed(job: RunState) -> str:
    return bulleted(job.objections, MOST_LISTED)


def _gates(job: RunState) -> str:
    if not (gates := job.shift.plan.gates):
        return "none, so it is unverified"
    tree = trees.code_key(job.project.git, job.draft)
    with job.project.reading() as db:
        results = {name: Result(it).words for name, it in verdicts.results_on(db, tree).items()}
    return ", ".join(f"{gate.name} {results.get(gate.name, 'did not run')}" for gate in gates)


def _review(job: RunState, problem: str) -> str:
    if not job.is_reviewed:
        return "Review: none, since no supervisor reviews changes."
    change = fingerprint(job.project.git, job.parent, job.draft)
    with job.project.reading() as db:
        stored = reviews.latest(db, job.issue.id, change)
    if not stored:
        return "Review: none, because of what follows."
    summary = Review.model_validate_json(stored.answer).summary
    return f"Review: {stored.verdict}. {'' if summary in problem else summary}".rstrip()
