"""Check what must hold however an executor ended. The checks repair nothing.

What a live executor is working on does not count as a leftover, so they can run at any time.
"""

from collections import Counter, defaultdict
from pathlib import Path

from executor import trees
from executor.cluster import liveness
from executor.concurrency.locks import Lock
from executor.landing.backends import recorded_backend
from executor.landing.message import ANY_LANDING, UNGATED
from executor.landing.target import Commit, commits
from executor.maintenance.stale_locks import is_stale, ref_locks
from executor.outcome import Outcome
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from executor.reports.snapshot import Snapshot, changes_since
from executor.sandbox.lifecycle import sandbox_root
from executor.sandbox.record import Record, abandoned_names, recorded_names
from executor.sandbox.sweep import find_orphans
from storage import dialects, times
from storage.doctor import agreement, file
from storage.doctor.findings import Finding
from storage.ledger import runs, verdicts
from storage.ledger.runs import Run
from storage.refs import OLD_TIPS

CLEAN_UP = "Run `vc cleanup`."
PUT_BACK = "`vc accept` or `vc execute` puts them back."
UNVERIFIED = f"\n{UNGATED}"


def examine(project: Project, before: Snapshot | None = None) -> list[Finding]:
    """Run every check. A finding with subjects is a violation.

    Pass `before` only if no person has acted since that snapshot.
    """
    findings = [*_landings(project), *leftovers(project), *_remains(project), *_tracker(project)]
    if before is not None:
        changed = changes_since(project, before)
        findings += [
            Finding("checkout", "Your checkout has changed", changed, "See `git status`."),
            Finding("redone", "Landed issues were run again", _redone(project), "See `vc runs`."),
        ]
    return findings


def leftovers(project: Project) -> list[Finding]:
    """Return what recovery would clear away."""
    dead = liveness.dead(project)
    with project.reading() as db:
        claims = [run.issue_id for run in runs.running(db) if run.executor_id in dead]
        claims += [issue.id for issue in liveness.claims_without_a_run(project, db)]
    orphans = [str(it.pid) for processes in find_orphans(project).values() for it in processes]
    locks = [str(lock) for lock in ref_locks(project) if is_stale(lock)]
    return [
        Finding("executors", "Executors have died", dead, CLEAN_UP),
        Finding("claims", "Issues are claimed by no live executor", claims, CLEAN_UP),
        Finding("sandboxes", "Sandboxes have no owner", abandoned_names(project), CLEAN_UP),
        Finding("processes", "Processes have outlived their sandbox", orphans, CLEAN_UP),
        Finding("locks", "Git has left lock files on vc's refs", locks, CLEAN_UP),
    ]


def _remains(project: Store) -> list[Finding]:
    """Find the remains of sandboxes with no record, which recovery cannot prove to be ours."""
    with project.reading() as db:
        names = {run.id for run in runs.every(db)}
    root = sandbox_root(project)
    with project.lock(Lock.SANDBOXES):
        if not project.settings.sandbox.root:  # everything in the default root is ours
            names |= {folder.name for folder in root.glob("*")}
        gone = [Record(name, str(root / name)) for name in names - set(recorded_names(project))]
        folders = [record.folder for record in gone if Path(record.folder).exists()]
        records = [project.git_dir / "worktrees" / record.worktree_name for record in gone]
        found = sorted([*folders, *(str(record) for record in records if record.exists())])
    hint = "Take from them what you want, and delete them."
    return [Finding("folders", "Sandboxes' folders or worktree records remain", found, hint)]


def _landings(project: Project) -> list[Finding]:
    lost, twice, unproven, unrecorded = [], [], [], []
    with project.lock(Lock.LANDING):
        with project.reading() as db:
            history = runs.ended_unaccepted(db)
        on_target = {}
        for target in {run.target for run in history}:
            backend = recorded_backend(project, target)
            backend.fetch()
            on_target[target] = _by_run(project, backend.ref)
        replaced = _by_run(project, f"--glob={OLD_TIPS}")
    for run in history:
        found = on_target[run.target][run.id]
        if not run.commit_id:
            if found and not run.pull_request:  # a merge may keep the commits of earlier revisions
                unrecorded.append(run.id)
        elif not found:
            if not run.withdrawn_at:  # else the next rebuild records that it has left
                lost.append(run.id)
        elif len(found) > 1:
            twice.append(run.id)
        elif not _has_passed(project, run, found[0], replaced[run.id]):
            unproven.append(run.id)
    hint = "See `vc runs`, and `git reflog` of the target."
    return [
        Finding("landed", "Landed runs are neither on the target nor accepted", lost, PUT_BACK),
        Finding("once", "Runs are on the target more than once", twice, hint),
        Finding("proven", "Runs landed a tree on which no gates passed", unproven, hint),
        Finding("recorded", "Runs are on the target, but not as landed", unrecorded, hint),
    ]


def _by_run(project: Repository, tips: str) -> dict[str | None, list[Commit]]:
    found = defaultdict(list)
    for commit in commits(project.git, ANY_LANDING, "--ignore-missing", tips, "--"):
        found[commit.run_id].append(commit)
    return found


def _has_passed(project: Store, run: Run, landing: Commit, earlier: list[Commit]) -> bool:
    """Whether gates passed on the tree as first landed. The baseline check covers a replay."""
    if UNVERIFIED in landing.message:
        return True
    for commit in (landing, *earlier):
        tree = trees.code_key(project.git, commit.id)
        with project.reading() as db:
            if verdicts.passed_on(db, tree):
                return True
    made = int(project.git("log", "-1", "--no-show-signature", "--format=%ct", landing.id))
    return not earlier and made * times.SECOND > (run.ended_at or 0)  # its original has expired


def _tracker(project: Project) -> list[Finding]:
    with project.session.writing(export=False) as db:  # the lock keeps file and database in step
        damage = dialects.of(db).damage(db)
        damage += [stored.issue.id for stored in agreement.misindexed(db)]
        # An executor exports only every few seconds, and another clone never writes our file.
        if project.is_shared or liveness.living(project):
            content = project.session.current_content(db)
        else:
            content = file.content_of(project.session.workspace)
        differing = agreement.differences(db, content)
    return [
        Finding("database", "The database is not sound", damage),
        Finding("file", "The issue file and the database differ", differing),
    ]


def _redone(project: Store) -> list[str]:
    since_landing: Counter[str] = Counter()
    with project.reading() as db:
        for run in runs.every(db):
            if run.is_sent_back:
                since_landing.pop(run.issue_id, None)
            elif run.issue_id in since_landing or run.outcome == Outcome.LANDED:
                since_landing[run.issue_id] += 1
    return [issue_id for issue_id, count in since_landing.items() if count > 1]
