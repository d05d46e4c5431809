"""Check that a commit passes the gates before any agent has touched it."""

from dataclasses import replace

from executor.concurrency.folder_watch import INSTALLATION
from executor.gates.differences import find_difference
from executor.gates.missing_files import probably_missed
from executor.gates.plan import GatePlan
from executor.gates.runner import GateRunner
from executor.gates.verdict import Failure, Result
from executor.project import Project
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.strict.refusals import explain
from storage.ledger.events import EventKind, RunStage
from storage.tracker.ids import random_digits

OR_BROKEN = "If the gate fails in your checkout too, fix it there, or stop it asking for that."


def check_baseline(
    project: Project, plan: GatePlan, commit: str, *, compare: bool = False
) -> Failure | None:
    """Run the gates on the commit. A failure stops much, so a second sandbox must confirm it.

    With `compare`, that one also looks for a difference from the checkout that explains it.
    """
    project.log_event(
        EventKind.BASELINE, f"Checking the gates on {commit[:8]}, in a sandbox.", commit=commit
    )
    failure = _check(project, plan, commit)
    if failure and failure.result is Result.FAILED:
        return recheck_baseline(project, plan, commit, compare=compare)
    return failure


def recheck_baseline(
    project: Project, plan: GatePlan, commit: str, *, compare: bool = False
) -> Failure | None:
    words = f"Trying {commit[:8]} again in a new sandbox, in case the failure was a flake."
    project.log_event(EventKind.BASELINE, words, commit=commit)
    return _check(project, plan, commit, compare=compare)


def _check(
    project: Project, plan: GatePlan, commit: str, *, compare: bool = False
) -> Failure | None:
    try:
        with open_sandbox(project, f"baseline-{random_digits(6)}", commit, plan.setup) as sandbox:
            failure = GateRunner(plan, sandbox).check(commit)
            INSTALLATION.check()  # without our files, any gate fails
            if failure and failure.difference:  # it passed one of the sandbox's limits
                return failure
            if failure and (missed := probably_missed(sandbox, failure)):
                return replace(failure, missed=tuple(missed))
            if failure and (refused := failure.refused - sandbox.refusals.harmless):
                return replace(failure, difference=f"{explain(project, refused)}\n{OR_BROKEN}")
            if failure and compare:
                return replace(failure, difference=find_difference(sandbox, plan, commit, failure))
            return failure
    finally:
        project.log_event(EventKind.STAGE, "the check is over", stage=RunStage.DONE)
