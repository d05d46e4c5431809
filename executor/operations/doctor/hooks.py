"""Try the commit hooks, if there are any, on a trial commit in the doctor's sandbox."""

from collections.abc import Iterator

from executor.errors import ENVIRONMENT_FAULTS
from executor.operations.doctor.check import Check
from executor.outcome import EndRun
from executor.run.hook_trial import FILES_HINT, TITLE, HookTrial
from executor.sandbox.hooks import find_hooks, hook_warnings
from executor.sandbox.sandbox import Sandbox
from storage.model import Issue
from storage.tracker import readiness

ANY_ISSUE = Issue({"id": "trial-1", "title": TITLE})
ONLY_SOME = "The files of your last commits are rejected, so work on such files may be as well."


def check_hooks(sandbox: Sandbox, tip: str) -> Iterator[Check]:
    project, hooks = sandbox.project, find_hooks(sandbox.project)
    for warning in hook_warnings(project, hooks, tip):
        yield Check("hooks", "warning", warning)
    if not (project.settings.commit_hooks and hooks.are_in(project.root, sandbox.path)):
        return
    with project.reading() as db:
        [issue] = readiness.ready(db, limit=1) or [ANY_ISSUE]
    trial = HookTrial(sandbox, hooks, tip)
    try:
        trial.try_files()
        trial.try_messages(issue)
        rejection = trial.rejection_of_own_work()
    except (EndRun, *ENVIRONMENT_FAULTS) as fault:
        yield Check("hooks", "failed", str(fault), "Then run `vc doctor` again.")
        return
    if rejection:
        yield Check("hooks", "warning", f"{ONLY_SOME}\n{rejection}", FILES_HINT)
    elif trial.warning:
        yield Check("hooks", "warning", trial.warning)
    elif names := hooks.present(sandbox.path):
        yield Check("hooks", "ok", f"A trial commit passes: {', '.join(names)}.")
