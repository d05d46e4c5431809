"""What `vc approve`, `reject`, `undo`, `takeover` and `submit` share."""

import os

from executor.cli.result import exit_if_signalled
from executor.landing.recorded_gates import with_gates_of_issue
from executor.operations.manual_run import require_landing
from executor.project import Project, open_project
from executor.run.context import ExecutorContext, build_context_without_agents
from storage.ledger.runs import Run
from storage.model import Json
from storage.terminal import write_json


def open_context(issue_id: str, flags: Json) -> ExecutorContext:
    """Open the project with the issue's recorded gates, unless the flags give others."""
    project = open_project(flags)
    os.chdir(project.root)  # the current directory may be a sandbox that is about to be removed
    if flags["gates"] is None:
        project = with_gates_of_issue(project, issue_id)
    context = build_context_without_agents(project)
    project.stop.listen_for_signals()
    return context


def report_landing(
    project: Project, run: Run, hint: str, as_json: bool, more: Json | None = None
) -> None:
    """Print the run if JSON is wanted, and fail with the hint if nothing landed."""
    if as_json:
        write_json(run.as_json() | {"pull_request": run.pull_request} | (more or {}))
    exit_if_signalled(project)
    require_landing(run, hint)


def saved_work_lines(run: Run) -> list[str]:
    return [f"The work is kept: git show {run.saved_ref}"] if run.saved_ref else []
