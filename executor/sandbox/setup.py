"""Run a sandbox's set-up and teardown commands.

Set-up may read any file, or git itself, so its output is trusted for one commit only, and only
until something changes it.
"""

import os

from executor.concurrency.cancel import CancelToken
from executor.configuration.durations import format_duration
from executor.process.output import end_of
from executor.sandbox.artefacts import Stamps, stamps_of
from executor.sandbox.copying import copy_in, files_to_copy
from executor.sandbox.python.editable import editable_installs
from executor.sandbox.python.overlay import Overlay
from executor.sandbox.removal import remove
from executor.sandbox.sandbox import Sandbox, shell
from executor.sandbox.temp_folder import make_temp_folder
from executor.sandbox.tracker import proposals_file

TEARDOWN_SECONDS = 120


def set_up_afresh(sandbox: Sandbox, script: str | None, commit: str) -> str | None:
    """Reset the sandbox to the commit and its set-up's output. Return the error, if any."""
    if sandbox.set_up_for == commit:
        sandbox.worktree.reset(commit)
        if is_as_set_up(sandbox):
            return None
    if script:
        tear_down(sandbox)
    sandbox.worktree.forget_artefacts()
    sandbox.worktree.reset(commit)
    _empty_temp_folder(sandbox)
    return set_up(sandbox, script, commit)


def set_up(sandbox: Sandbox, script: str | None, commit: str) -> str | None:
    """Copy files in, run set-up, and keep the output out of commits. Return the error, if any."""
    worktree = sandbox.worktree
    if installs := editable_installs(sandbox.project):
        sandbox.overlay = Overlay(installs, sandbox.path)
        sandbox.overlay.create()
    sandbox.surroundings(script).put_beside(sandbox.record)
    copied = _copy_ignored_files(sandbox)
    sandbox.record.teardown_slot = sandbox.slot
    if sandbox.project.settings.sandbox.teardown:
        sandbox.record.write(sandbox.project)
    problem = _run(sandbox, script) if script else None
    if script or copied:
        worktree.mark_artefacts()
    worktree.setup_edits = set(worktree.edited()) if script else set()
    worktree.setup_stamps = _stamps(sandbox)
    sandbox.set_up_for = None if problem else commit
    return problem


def start_over(sandbox: Sandbox, commit: str) -> bool:
    """Make a sandbox in which no command has run as if it were made from `commit`, if it can be."""
    if sandbox.worktree.has_submodules:  # their repositories are those that the old commit named
        return False
    sandbox.worktree.first_commit = sandbox.made_from = commit
    return not set_up_afresh(sandbox, None, commit)


def is_as_set_up(sandbox: Sandbox) -> bool:
    """Whether nothing has touched what set-up made."""
    return _stamps(sandbox) == sandbox.worktree.setup_stamps


def tear_down(sandbox: Sandbox) -> None:
    """Run the teardown command, unless it has already run for this set-up."""
    project = sandbox.project
    script = project.settings.sandbox.teardown
    if not script or sandbox.record.teardown_slot is None:
        return
    if not sandbox.worktree.exists:
        project.warn(f"The teardown, `{script}`, was not run: its sandbox is gone.")
        return
    sandbox.worktree.save()
    sandbox.record.teardown_slot = None
    sandbox.open_for_editing(None)
    log = sandbox.new_log("teardown")
    # It has its own cancel token, because it must run even when the executor is stopping.
    if sandbox.run(shell(script), log=log, timeout=TEARDOWN_SECONDS, stop=CancelToken()).status:
        project.warn(f"The teardown, `{script}`, failed. See {log}")


def _run(sandbox: Sandbox, script: str) -> str | None:
    log, timeout = sandbox.new_log("setup"), sandbox.project.settings.sandbox.timeout
    ended = sandbox.run_script(script, log=log, timeout=timeout)
    if ended.status == 0 and not ended.cut:
        return None
    how = f"ran over {format_duration(timeout)}" if ended.cut else f"exited with {ended.status}"
    return f"The sandbox's set-up, `{script}`, {how}:\n{end_of(log)}"


def _copy_ignored_files(sandbox: Sandbox) -> list[str]:
    wanted = files_to_copy(sandbox.project)
    missing = [path for path in wanted if not os.path.lexists(sandbox.path / path)]
    copy_in(sandbox.project, missing, sandbox.path)
    return missing


def _empty_temp_folder(sandbox: Sandbox) -> None:
    """Empty `TMPDIR` except for our two files, since an agent's files there are not committed."""
    folder = sandbox.scratch
    if folder.is_symlink() or not folder.is_dir():
        remove(folder)
        make_temp_folder(sandbox.record)
    for entry in {*folder.iterdir()} - {folder / "issue.json", proposals_file(sandbox.record)}:
        remove(entry)


def _stamps(sandbox: Sandbox) -> Stamps:
    overlay = [str(sandbox.overlay.prefix)] if sandbox.overlay else []
    made = [*sandbox.record.artefacts, *sandbox.worktree.setup_edits, *overlay]
    return stamps_of(sandbox.path, made)
