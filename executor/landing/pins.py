"""Refs that protect commits from `git gc` for as long as they are needed."""

from executor.landing.target import Target
from executor.project.store import Store
from storage import times
from storage.git import Git
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.refs import CANDIDATES, OLD_TIPS


def pin_draft(git: Git, run_id: str, commit: str) -> None:
    """Protect a run's commit until the run ends or pins another."""
    git("update-ref", CANDIDATES + run_id, commit)


def release_drafts(project: Store, ended: Run) -> None:
    """Unpin the commits of this run and of all ended ones. If git is busy, the next call does."""
    if not (pinned := project.git.refs(CANDIDATES)):
        return
    with project.reading() as db:
        needed = {CANDIDATES + run.id for run in runs.running(db) if run.id != ended.id}
    commands = "".join(f"delete {ref}\n" for ref in pinned.keys() - needed)
    project.git.attempt("update-ref", "--stdin", stdin=commands)


def back_up(target: Target, *, replaced: str | None = None) -> None:
    """Keep a second ref to the tip while landings wait: deleting a branch deletes its reflog."""
    git, ref = target.git, target.refs.backup
    tip, fork_point, old = git.resolve_each(*target.refs)
    new = tip if tip != fork_point else None
    if old == new:
        return
    commands = f"update {ref} {new}\n" if new else f"delete {ref}\n"
    if old and old != replaced and not (target.is_remote or git.is_ancestor(old, target.ref)):
        commands += f"update {OLD_TIPS}{times.now()} {old}\n"  # it may hold a person's own commits
    git("update-ref", "--stdin", stdin=commands)
