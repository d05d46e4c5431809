"""Run the repository's commit hooks in the sandbox, before the gates."""

import os
import shlex

from executor import trees
from executor.configuration.durations import format_duration
from executor.configuration.globs import matches
from executor.gates.verdict import SHELL_COULD_NOT_RUN
from executor.landing.message import issues_named, runs_named
from executor.landing.target import message_of
from executor.outcome import Cause, EndRun, failed, interrupted
from executor.process.output import end_of
from executor.run.state import RepairNeeded, RunState
from executor.run.steps.commit import commit_draft
from executor.run.steps.guard import guard
from executor.run.steps.message import compose_message
from executor.sandbox.hooks import COMMIT_MSG, PRE_COMMIT
from storage.git import NO_HOOKS
from storage.inputs import Limit, read_file

LONGEST_MESSAGE = Limit(1, "Have the commit-msg hook write a shorter message.")
OR_SKIP = "or set `commit_hooks = false` in vc.toml"
ORIGIN = """\
It is made from the report's `subject` and `summary`, and from `commit_subject` in vc.toml if that
is set."""
CHANGES_HOOKS = "{path}: alters the commit hooks"


def run_hooks(job: RunState, commit: str) -> str:
    """Return the commit as the hooks leave it. A repository without hooks costs no git call."""
    project, hooks = job.project, job.shift.hooks
    has_hooks = hooks.present(project.root) or hooks.present(job.sandbox.path)
    if not (project.settings.commit_hooks and has_hooks):
        return commit
    if not job.is_manual and (altered := _altered_hooks(job, commit)):
        job.findings |= {CHANGES_HOOKS.format(path=it): Cause.PROTECTED_PATH for it in altered}
        return commit  # a hook that the agent rewrote has no say
    if failure := job.gates.prepare(commit):
        raise RepairNeeded(Cause.GATE, failure.explanation, failure)
    job.sandbox.worktree.fill(commit)  # or what set-up changed would pass for the hook's doing
    job.sandbox.worktree.detach(job.parent)  # so that the change is staged, as hooks expect
    present = hooks.present(job.sandbox.path)
    for name in sorted({*hooks.present(project.root)} - {*present}):
        job.warn(f"The {name} hook did not run: the sandbox has none in {hooks.folder}.")
    tree, message = before = trees.tree_of(project.git, commit), message_of(project.git, commit)
    if PRE_COMMIT in present:
        tree = _pre_commit(job, tree)
    if COMMIT_MSG in present:
        message = _accepted_message(job, message, tree)
    if (tree, message) == before:
        return commit
    if not (amended := commit_draft(job, tree, message)):
        raise EndRun(failed(Cause.NO_CHANGE, "The pre-commit hook undid the whole change."))
    guard(job, amended)
    return amended


def _altered_hooks(job: RunState, commit: str) -> list[str]:
    changed = job.shift.hooks.among(trees.changed_paths(job.project.git, job.parent, commit))
    return [path for path in changed if not matches(path, job.project.settings.guard.allow)]


def _pre_commit(job: RunState, tree: str) -> str:
    """Return the tree after the hook. Formatters that fail on a change get a second try."""
    rejection, formatted = _format(job)
    if rejection and formatted != tree:
        job.sandbox.worktree.fill(formatted)
        rejection, formatted = _format(job)
    if rejection:
        raise RepairNeeded(Cause.REJECTED, rejection)
    return formatted


def _format(job: RunState) -> tuple[str | None, str]:
    """Return the hook's rejection and the tree that it leaves. A new file counts if staged."""
    staged = job.sandbox.scratch / "staged"
    staged.unlink(missing_ok=True)
    staged.touch()
    # Confined, the index lasts for one command, so it is listed by the same one.
    listing = shlex.join(["git", *NO_HOOKS, "ls-files", "-z"])
    rejection = _run(job, PRE_COMMIT, then=f"{listing} > {shlex.quote(str(staged))}")
    paths = set(os.fsdecode(staged.read_bytes()).split("\0"))
    formatted = job.sandbox.worktree.stage(only_adding=paths)
    if formatted.refused:
        why = f"The pre-commit hook's files cannot land:\n{formatted.refusals}"
        raise RepairNeeded(Cause.REJECTED, why)
    return rejection, formatted.tree


def _accepted_message(job: RunState, message: str, tree: str) -> str:
    """A hook outranks the history: if it rejects a restyled subject, offer the agent's own."""
    try:
        return _commit_msg(job, message)
    except RepairNeeded:
        if (as_written := compose_message(job, tree, restyle=False)) == message:
            raise
    return _commit_msg(job, as_written)


def _commit_msg(job: RunState, message: str) -> str:
    file = job.sandbox.scratch / "COMMIT_EDITMSG"
    file.unlink(missing_ok=True)
    file.write_bytes(os.fsencode(message))
    if rejection := _run(job, COMMIT_MSG, str(file)):
        raise RepairNeeded(Cause.REJECTED, f"{rejection}\nThe message was:\n{message}\n{ORIGIN}")
    edited = os.fsdecode(read_file(file, LONGEST_MESSAGE))
    if (runs_named(edited), issues_named(edited)) != (runs_named(message), issues_named(message)):
        why = "The commit-msg hook alters the Vc- trailers, by which a landing is recognised."
        raise EndRun(interrupted(Cause.ENVIRONMENT, f"{why} Have it keep them, {OR_SKIP}."))
    return edited


def _run(job: RunState, name: str, *arguments: str, then: str = ":") -> str | None:
    """Run a hook, and return why it rejects the commit, if it does."""
    sandbox, timeout = job.sandbox, job.project.settings.sandbox.timeout
    folder = f"core.hooksPath={job.shift.hooks.folder}"
    hook = shlex.join(["git", "-c", folder, "hook", "run", name, "--", *arguments])
    script = f"{hook}; verdict=$?; {then}; exit $verdict"
    log = sandbox.new_log(f"hook {name}")
    ended = sandbox.run_script(script, log=log, timeout=timeout)
    if ended.status == 0 and not ended.cut:
        return None
    if ended.status in SHELL_COULD_NOT_RUN:
        sandbox.worktree.reset(job.parent)
        if sandbox.run_script(script, log=log, timeout=timeout).status in SHELL_COULD_NOT_RUN:
            why = f"The {name} hook cannot run in a sandbox, even without the change."
            hint = f"Have `setup` under [sandbox] install what it needs, {OR_SKIP}."
            raise EndRun(interrupted(Cause.ENVIRONMENT, f"{why} {hint}\n{end_of(log)}"))
        sandbox.worktree.reset(job.draft, head=job.parent)
    how = f"ran over {format_duration(timeout)}" if ended.cut else "rejected the commit"
    return f"The repository's {name} hook {how}:\n{end_of(log)}"
