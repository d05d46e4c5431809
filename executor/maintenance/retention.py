"""Deleting old events, logs and saved refs. Runs, and all that metrics need, are kept."""

from pathlib import Path
from typing import NamedTuple

from executor.concurrency.locks import Lock
from executor.landing.backends import configured_backend
from executor.project import Project
from executor.project.store import Store, logs_of_executor
from executor.sandbox.record import recorded_names
from executor.sandbox.removal import remove
from storage import times
from storage.ledger import events, executors, result_lists, runs
from storage.refs import INCLUDED, OLD_TIPS, SAVED


class Expired(NamedTuple):
    events: int
    logs: list[Path]
    refs: list[str]


def find_expired(project: Store) -> Expired:
    """Return what `expire` would delete."""
    keep = project.settings.keep
    with project.reading() as db:
        old_events = events.count_expired(db, _ago(keep.events))
    return Expired(old_events, _logs(project, _ago(keep.logs)), _refs(project, _ago(keep.refs)))


def expire(project: Project) -> Expired:
    """Delete what is older than the `keep` settings allow, and return it."""
    with project.lock(Lock.RECOVERY):
        expired = find_expired(project)
        for folder in expired.logs:
            remove(folder)
        with project.writing() as db:  # before the refs go: no run may name one that is gone
            events.expire(db, _ago(project.settings.keep.events))
            result_lists.expire(db, _ago(project.settings.keep.logs))
            runs.forget_saved_refs(db, expired.refs)
        configured_backend(project).prune(expired.refs, _ago(project.settings.keep.refs))
        if expired.refs:
            deletions = "".join(f"delete {ref}\n" for ref in expired.refs)
            project.git("update-ref", "--stdin", stdin=deletions)
    return expired


def _logs(project: Store, moment: int) -> list[Path]:
    wanted = _still_wanted(project, moment)
    with project.reading() as db:
        wanted.update(map(logs_of_executor, executors.not_ended(db)))
    folders = sorted(Path(project.session.workspace.logs).glob("*"))
    unwanted = (folder for folder in folders if folder.name not in wanted)
    return [folder for folder in unwanted if folder.lstat().st_mtime * times.SECOND < moment]


def _refs(project: Store, moment: int) -> list[str]:
    wanted = {kind + name for name in _still_wanted(project, moment) for kind in (SAVED, INCLUDED)}
    layout = "--format=%(refname) %(committerdate:unix)"
    expired = []
    for line in project.git.lines("for-each-ref", layout, SAVED, INCLUDED, OLD_TIPS):
        ref, _, second = line.partition(" ")
        stamp = ref.removeprefix(OLD_TIPS)
        made = int(stamp) if stamp.isdecimal() else int(second or 0) * times.SECOND
        if made < moment and ref not in wanted:
            expired.append(ref)
    return expired


def _still_wanted(project: Store, moment: int) -> set[str]:
    """Name the existing sandboxes, the recent runs, and all runs of unfinished issues."""
    with project.reading() as db:
        return {*recorded_names(project), *(it.id for it in runs.to_retain(db, moment))}


def _ago(seconds: float) -> int:
    return max(times.now() - int(seconds * times.SECOND), 0)
