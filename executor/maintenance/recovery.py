"""Crash recovery: finish or undo what a dead executor left. It may be killed at any point."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from executor.backlog import park
from executor.cluster import liveness
from executor.concurrency.locks import Lock
from executor.landing.backends import configured_backend
from executor.landing.message import ISSUE, issues_named
from executor.maintenance.stale_locks import clear_stale_locks
from executor.outcome import Cause, interrupted
from executor.process import git_commands
from executor.project import Project
from executor.project.store import Store
from executor.run.finish import finish_run
from executor.run.steps.proposals import rescue_proposals
from executor.sandbox.lifecycle import clear_abandoned
from executor.sandbox.record import abandoned_names
from executor.sandbox.worktree import saved_ref
from storage import times
from storage.errors import DatabaseUnavailable, Unreachable
from storage.ledger import executors, runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.runs import Run
from storage.model import IN_PROGRESS, OPEN
from storage.refs import OURS
from storage.tracker import changes, lookup

CRASHED = interrupted(Cause.CRASH, "Its executor died.")
FELL_SILENT = interrupted(Cause.CRASH, "Its executor fell silent for longer than its lease.")
UNRECORDED = interrupted(Cause.ENVIRONMENT, "Its ending could not be recorded at the time.")
LANDED_UNRECORDED = """\
{commit} on {target} is work on this issue, but the database that knew whether it is all of the \
work is gone. If it is: bd close {issue}. If not: vc retry {issue}"""
RECENT_LANDINGS = 100


def recover(
    project: Project, under_way: Collection[str] = (), *, check_refs: bool = True
) -> list[str]:
    """Clean up after dead executors. Return what failed, which is tried again next time.

    `under_way` names the runs that the caller is working on. Any other of its own is over.
    """
    failures: list[str] = []
    isolating = partial(_isolating, project, failures)
    with project.lock(Lock.RECOVERY):
        # List the dead last, so that we wait for the git commands of every orphan's executor.
        orphans, abandoned = _orphans(project, under_way), abandoned_names(project)
        dead = liveness.dead(project)
        if died_here := [each for each in dead if liveness.lock_of(project, each).exists()]:
            git_commands.wait_for_those_of(died_here, project.stop)
        with isolating("remove git's stale lock files"):
            for lock in clear_stale_locks(project, after_a_crash=bool(died_here)):
                project.log_event(EventKind.RECOVERY, f"Removed the stale lock file {lock}.")
        if check_refs:
            with isolating("remove the refs whose commits are gone"):
                _remove_broken_refs(project)
        for orphan in orphans:  # while its sandbox is still there
            with isolating(f"read the issues that {orphan.id} proposed"):
                rescue_proposals(project, orphan)
        for name in abandoned:
            with isolating(f"clear the sandbox of {name}"):
                if clear_abandoned(project, [name]):
                    _record_cleared(project, name)
        for run in orphans:
            was_here = run.executor_id in died_here or not project.is_shared
            result = CRASHED if was_here else FELL_SILENT
            with isolating(f"finish {run.id}"):
                finish_run(project, run.id, result if run.executor_id in dead else UNRECORDED)
        for executor_id in dead:
            with project.writing() as db:
                executors.end(db, executor_id, CRASHED.detail, crashed=True)
            liveness.lock_of(project, executor_id).unlink(missing_ok=True)
        _park_what_landed_unrecorded(project)
        _free_claims_without_a_run(project)
    return failures


@contextmanager
def _isolating(project: Project, failures: list[str], task: str) -> Iterator[None]:
    """Collect a failure, so that one damaged run or sandbox does not block every command."""
    try:
        yield
    except Exception as error:
        remote_is_down = isinstance(error, Unreachable) and project.settings.remote
        if isinstance(error, DatabaseUnavailable) or remote_is_down or project.stop.requested:
            raise  # the other tasks would fare no better
        failures.append(f"Could not {task}: {str(error) or type(error).__name__}")
        if task not in project.warned_of:
            project.warn(f"{failures[-1]}\nIt is left for `vc cleanup`.")
            project.warned_of.add(task)


def _orphans(project: Project, under_way: Collection[str]) -> list[Run]:
    with project.reading() as db:
        running = [run for run in runs.running(db) if run.id not in under_way]
    others = set(liveness.living(project)) - {project.executor_id}
    return [run for run in running if run.executor_id not in others]


def _remove_broken_refs(project: Project) -> None:
    """`git gc --prune=now` can take a commit just as it gets its ref, which then breaks git."""
    if not (refs := project.git.refs(OURS)):
        return
    answers = project.git("cat-file", "--batch-check", stdin="\n".join(refs.values()))
    for (ref, commit), answer in zip(refs.items(), answers.splitlines(), strict=True):
        if answer.endswith(" missing"):
            project.git("update-ref", "-d", ref, commit)
            project.warn(f"Removed {ref}, since git no longer has its commit.")


def _record_cleared(project: Store, name: str) -> None:
    """Log a cleared sandbox. Link its work to a run that ended without it, as on a full disk."""
    ref, message = saved_ref(name), f"Cleared the leftover sandbox of {name}."
    if project.git.resolve(ref):
        message += f" Its work: git show {ref}"
        with project.writing() as db:
            if (run := runs.find(db, name)) and not run.is_running:
                transitions.record_saved_ref(db, run.id, ref)
    project.log_event(EventKind.RECOVERY, message)


def _park_what_landed_unrecorded(project: Project) -> None:
    """With a new database, park the open issues that git shows a landing for.

    Only git knows of a landing whose close never reached the issue file.
    """
    with project.reading() as db:
        if executors.has_any(db):
            return
    target, ref = project.settings.into, configured_backend(project).ref
    recent = (f"--max-count={RECENT_LANDINGS}", f"--grep=^{ISSUE}", "--ignore-missing")
    layout = ("--no-show-signature", "--format=%h %at %B")
    for entry in project.git.entries("log", *recent, *layout, ref, "--"):
        commit, second, message = entry.split(" ", 2)
        with project.writing() as db:
            issue = lookup.find(db, issues_named(message)[-1])
            if not issue or issue.status not in (OPEN, IN_PROGRESS):
                continue
            if times.parse(issue.text("updated_at")) // times.SECOND > int(second):
                continue  # a change made since the landing takes precedence
            why = LANDED_UNRECORDED.format(commit=commit, target=target, issue=issue.id)
            park(db, issue, why)
        project.log_event(EventKind.RECOVERY, why, issue_id=issue.id)


def _free_claims_without_a_run(project: Project) -> None:
    with project.reading() as db:
        if not liveness.claims_without_a_run(project, db):
            return
    with project.writing() as db:
        stale = liveness.claims_without_a_run(project, db)
        freed = [changes.move(db, issue, OPEN, assignee=None) for issue in stale]
    for issue in freed:
        message = f"Freed {issue.id}, whose claim no executor here holds."
        project.log_event(EventKind.RECOVERY, message, issue_id=issue.id)
