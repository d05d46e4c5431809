"""Try the commit hooks, if there are any, on a trial commit in the doctor's sandbox."""

from collections.abc import Iterator

from executor.operations.doctor.check import Check, attempt
from executor.run.hook_trial import TITLE, HookTrial
from executor.sandbox.hooks import Hooks, find_hooks, hook_warnings
from executor.sandbox.sandbox import Sandbox
from storage.model import Issue
from storage.tracker import readiness

ANY_ISSUE = Issue({"id": "trial-1", "title": TITLE})


def check_hooks(sandbox: Sandbox, tip: str) -> Iterator[Check]:
    project, hooks = sandbox.project, find_hooks(sandbox.project)
    for warning in hook_warnings(project, hooks, tip):
        yield Check("hooks", "warning", warning)
    if project.settings.commit_hooks and hooks.are_in(project.root, sandbox.path):
        yield attempt("hooks", "Then run `vc doctor` again.", lambda: _try(sandbox, hooks, tip))


def _try(sandbox: Sandbox, hooks: Hooks, tip: str) -> str:
    with sandbox.project.reading() as db:
        [issue] = readiness.ready(db, limit=1) or [ANY_ISSUE]
    trial = HookTrial(sandbox, hooks, tip)
    trial.try_files()
    trial.try_messages(issue)
    names = ", ".join(hooks.present(sandbox.path))
    return f"A trial commit passes: {names}." if names else "None runs in a sandbox."
