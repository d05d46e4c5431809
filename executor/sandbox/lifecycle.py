"""Create and remove sandboxes, including those that a dead executor abandoned."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from platformdirs.unix import Unix

from executor.concurrency.locks import Lock
from executor.outcome import Cause, EndRun, interrupted
from executor.process.orphans import kill_orphans
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from executor.sandbox.python.editable import point_back
from executor.sandbox.record import (
    Record,
    is_taken_over,
    read_record,
    record_file,
    takeover_records,
)
from executor.sandbox.removal import remove
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.setup import set_up, tear_down
from executor.sandbox.strict.refusals import explain
from executor.sandbox.temp_folder import make_temp_folder, new_temp_folder
from executor.sandbox.worktree import Worktree
from storage.errors import GitError
from storage.files import try_lock
from storage.ledger.events import EventKind
from storage.terminal import counted


@contextmanager
def open_sandbox(
    project: Project, name: str, commit: str, setup: str | None, *, with_slot: bool = True
) -> Iterator[Sandbox]:
    """Create a sandbox at `commit` and set it up. On exit, save its work and remove it.

    One without a slot must be given a `free_slot` before any command runs in it.
    """
    record = Record(name, str(sandbox_root(project) / name), repository=str(project.git_dir))
    record.temp = new_temp_folder(project)
    record.is_strict = project.settings.confine == "strict"
    with project.lock(Lock.SANDBOXES):
        ownership = try_lock(record_file(project, name, ".lock"))
    assert ownership, "a sandbox's name is never used twice"
    with ownership, free_slot(project) if with_slot else nullcontext(0) as slot:
        sandbox = Sandbox(project, record, slot)
        try:
            project.mark(record_file(project, name, ".lock"))
            record.write(project)
            _populate(sandbox, commit)
            if problem := set_up(sandbox, setup, commit):
                hint = "Fix it, or set `setup` under [sandbox] in vc.toml."
                if refused := sandbox.refusals.latest:
                    hint = explain(project, refused)
                raise EndRun(interrupted(Cause.ENVIRONMENT, f"{problem}\n{hint}"))
            if sandbox.worktree.setup_edits:  # they are not the agent's, and must not land
                sandbox.worktree.fill(commit)
            yield sandbox
        finally:
            if not is_taken_over(project, name):
                try:
                    tear_down(sandbox)
                finally:
                    _remove(project, name)


def clear_abandoned(project: Project, names: Iterable[str]) -> list[str]:
    """Save and remove the named sandboxes that still have no owner, and return their names."""
    cleared = []
    for name in names:
        with project.lock(Lock.SANDBOXES):  # or we could take the lock of one that is being made
            ownership = try_lock(record_file(project, name, ".lock"))
        if ownership:
            with ownership:
                if record := read_record(project, name):
                    cleared.append(name)
                    orphans = kill_orphans(record.folder)  # they may be writing
                    Worktree(project, record).make_room()  # before anything is written
                    log_orphans(project, name, orphans)
                    _tear_down_abandoned(project, record)
                _remove(project, name)
    return cleared


def sandbox_root(project: Repository) -> Path:
    if chosen := project.settings.sandbox.root:
        return (project.root / chosen.expanduser()).resolve()
    return own_sandbox_root(project)


def own_sandbox_root(project: Repository) -> Path:
    """Return the folder that holds the sandboxes unless the user has chosen one."""
    digest = hashlib.sha256(os.fsencode(project.root)).hexdigest()[:6]
    # On macOS too, whose own state folder has a space in its name. That breaks many builds.
    name = re.sub(r"[^\w.-]", "-", project.root.name[:20])
    return (Unix("vc").user_state_path / f"{name}-{digest}").resolve()


def log_orphans(project: Store, name: str, count: int) -> None:
    if count:
        project.log_event(
            EventKind.STRAYS, f"Ended {counted(count, 'stray')} of {name}.", count=count
        )


@contextmanager
def free_slot(project: Repository) -> Iterator[int]:
    taken_over = {record.teardown_slot for record in takeover_records(project)}
    for slot in count(1):
        if slot not in taken_over and (held := try_lock(_slot_file(project, slot))):
            with held:
                yield slot
            return


def _slot_file(project: Repository, slot: int) -> Path:
    return project.state / "slots" / f"{slot}.lock"


def _populate(sandbox: Sandbox, commit: str) -> None:
    project, folder = sandbox.project, Path(sandbox.record.folder)
    with project.lock(Lock.SANDBOXES):  # the last sandbox to go takes the root with it
        folder.mkdir(mode=0o700, parents=True)
    make_temp_folder(sandbox.record)
    (folder / ".gitignore").write_text("*\n")  # in case the root lies inside the checkout
    sandbox.worktree.register(commit)
    sandbox.worktree.fill(commit)
    sandbox.made_from = commit


def _tear_down_abandoned(project: Project, record: Record) -> None:
    """Run the teardown, unless a live sandbox now has the slot and uses its resources."""
    slot = record.teardown_slot
    if record.is_strict:  # its executor may have had that from a flag
        settings = project.settings.model_copy(update={"confine": "strict"})
        project = replace(project, settings=settings)
    if slot and (held := try_lock(_slot_file(project, slot))):
        with held:
            tear_down(Sandbox(project, record, slot))


def _remove(project: Project, name: str) -> None:
    """Save the work and delete the sandbox. If saving fails, raise and leave it for recovery."""
    found = 0
    if record := read_record(project, name):
        found = kill_orphans(record.folder)
        _save(project, record)
        if record.editing:  # otherwise nothing is written, so a full disk can still be emptied
            record.editing = None  # a half-deleted worktree must not be saved over the whole one
            record.write(project)
        for folder in record.own_folders:
            _remove_or_warn(project, folder)
        for file in point_back(project, record.worktree):
            project.warn(f"{file} was aimed at a sandbox. It now names your checkout.")
    Worktree(project, record or Record(name, "")).unregister()  # a copy of the project has one too
    with project.lock(Lock.SANDBOXES):
        if not project.settings.sandbox.root:  # a chosen root is the user's own folder
            with suppress(OSError):  # other sandboxes are still in there
                (Path(record.folder).parent if record else sandbox_root(project)).rmdir()
        for file in record_file(project, name).parent.glob(f"{name}.*"):
            remove(file)
    log_orphans(project, name, found)


def _save(project: Project, record: Record) -> None:
    try:
        Worktree(project, record).save()
    except (GitError, OSError) as error:
        raise GitError(
            f"The work in {record.worktree} cannot be saved, so that sandbox stays: {error}. "
            "Fix that and run `vc cleanup`, or delete the folder to give the work up."
        ) from error


def _remove_or_warn(project: Store, folder: Path) -> None:
    """Delete the folder. Files that we cannot delete, such as a container's, only warn."""
    try:
        remove(folder)
    except (OSError, RecursionError) as error:
        project.warn(f"Could not remove {folder} ({error}). Delete it yourself.")
