"""Warnings that the user should read before leaving the executor unattended."""

from executor.gates.missing_files import is_env_file
from executor.gates.paths import path_warnings
from executor.landing.fast_forward import journal_file
from executor.landing.guard.change import Snapshot
from executor.project.repository import Repository
from executor.proposal.steps import any_runs_tests
from executor.run.context import ExecutorContext
from executor.sandbox.confinement import level_in_force, readable_logins, why_unconfined
from executor.sandbox.copying import files_to_copy
from executor.sandbox.filters import filter_warnings
from executor.sandbox.hooks import hook_warnings
from executor.sandbox.promises import PROMISES, strangers_warnings
from executor.sandbox.python.versions import version_warnings


def notices(shift: ExecutorContext) -> list[str]:
    uncapped = [
        f"{agent.name} reports no cost and has no `prices`, so no daily cap can hold it."
        for agent in shift.agents.everyone
        if not agent.knows_cost
    ]
    return [*safety_lines(shift.project), *repository_warnings(shift), *_untested(shift), *uncapped]


def _untested(shift: ExecutorContext) -> list[str]:
    gates = shift.plan.gates
    if not gates or any_runs_tests(Snapshot(shift.project.git, shift.target.tip()), gates):
        return []
    return ["No gate seems to run tests, so a bug can land. `vc doctor` says what is not covered."]


def repository_warnings(shift: ExecutorContext) -> list[str]:
    """Return the ways in which a sandbox will differ from the checkout."""
    project = shift.project
    lines = hook_warnings(project, shift.hooks, shift.target.tip()) + filter_warnings(project)
    lines += project.layout_warnings
    lines += version_warnings(project, shift.plan.setup)
    lines += path_warnings(project.git, shift.plan.gates, shift.target.tip())
    if not project.settings.sandbox.submodules and (project.root / ".gitmodules").exists():
        lines.append("Submodules stay empty in sandboxes, since `submodules = false`.")
    if (project.git_dir / "shallow").exists():
        lines.append("This is a shallow clone, so agents and gates see only part of the history.")
    if journal_file(project).exists():
        lines.append("Accepting was cut short in your checkout. `vc accept` finishes it.")
    return lines


def safety_lines(project: Repository) -> list[str]:
    """Return what agents and gates will be able to access."""
    if reason := why_unconfined(project):
        lines = [
            f"Not confined: {reason}. A worktree is no security boundary: agents and gates can "
            "write wherever you can. A change to your checkout is reported, not prevented."
        ]
    else:
        lines = [PROMISES[level_in_force(project)]]
    if names := ", ".join(filter(is_env_file, files_to_copy(project))):
        lines.append(
            f"Each sandbox gets a copy of {names}: agents and gates can use its secrets and "
            "reach its services."
        )
    return lines + strangers_warnings(project) + readable_logins(project)
