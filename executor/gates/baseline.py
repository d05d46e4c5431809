"""Whether a commit passes the gates before any agent has touched it."""

from dataclasses import replace

from executor.gates.plan import GatePlan
from executor.gates.runner import GateRunner
from executor.gates.uncopied import probably_missed
from executor.gates.verdict import Failure
from executor.project import Project
from executor.sandbox.lifecycle import open_sandbox
from storage.tracker.ids import random_digits


def check_baseline(project: Project, plan: GatePlan, commit: str) -> Failure | None:
    project.note("baseline", f"Checking the gates on {commit[:8]}, in a sandbox.", commit=commit)
    try:
        with open_sandbox(project, f"baseline-{random_digits(6)}", commit, plan.setup) as sandbox:
            failure = GateRunner(plan, sandbox).check(commit)
            return failure and replace(failure, missed=tuple(probably_missed(sandbox, failure)))
    finally:
        project.note("stage", "the check is over", stage="done")
