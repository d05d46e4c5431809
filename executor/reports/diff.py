"""A run's diff. Changes to gates and tests come first, since they decide what passes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from executor.configuration.settings import GateSettings
from executor.errors import ExecutorError
from executor.gates.plan import detected
from executor.landing.backends import recorded_backend
from executor.landing.guard import Change, judge
from executor.landing.guard.languages import is_test_material
from executor.landing.message import find_landing
from executor.outcome import Outcome
from executor.project import Project
from executor.project.store import Store
from executor.reports.fetch_remote import fetch_remote
from executor.reports.landings import Landing, Work, for_review, with_runs
from executor.reports.resolve_ref import find_subject
from executor.sandbox.worktree import saved_ref
from storage.git import Git
from storage.ledger import verdicts
from storage.ledger.landings.commits import Commit, commits
from storage.ledger.runs import Run
from storage.model import Json
from storage.refs import HEADS

KINDS = ("gate", "test", "code")


def diff(project: Project, ref: str) -> Json:
    """Return the diff of a run, or of an issue's latest run that has landed or saved work."""
    stale = fetch_remote(project)
    with project.reading() as db:
        subject = find_subject(db, ref)
    # A refused undo changed nothing, so it is shown only when it is asked for.
    own = [run for run in subject.runs if not (run.is_undo and run.outcome == Outcome.FAILED)]
    for run in reversed(own or subject.runs):
        if commit := commit_of(project.git, run, recorded_backend(project, run.target).ref):
            work = [(it, run) for it in commits(project.git, "--no-walk", commit)]
            with project.reading() as db:
                [landing] = for_review(db, work)
            return _diff(project, landing, known_gates(project))
    raise ExecutorError(
        f"{ref} has no landed or saved work. " + (stale or f"`vc show {ref}` tells what happened.")
    )


def diffs(project: Store, landings: Sequence[Commit]) -> Iterator[Json]:
    """Yield the diff of each landing, one at a time, so that a pager can start at once."""
    gates = known_gates(project)
    with project.reading() as db:
        ordered = for_review(db, with_runs(db, landings))
    return (_diff(project, landing, gates) for landing in ordered)


def _diff(project: Store, landing: Landing, gates: list[GateSettings]) -> Json:
    assert landing.commit
    files = _files(project, landing.commit.id, gates)
    return landing.as_json() | {
        "description": landing.issue.text("description") if landing.issue else "",
        "message": as_text(landing.commit.message.strip()),
        "diffstat": diffstat(files),
        "files": files,
    }


def landed_commits(project: Project, landed: list[Run]) -> list[Work]:
    """Pair each run with its commit, if git still has it."""
    if not landed:
        return []
    git = project.git
    recorded = git.resolve_each(*(str(run.commit_id) for run in landed))
    ids = [
        commit or commit_of(git, run, recorded_backend(project, run.target).ref)
        for commit, run in zip(recorded, landed, strict=True)
    ]
    known = {it.id: it for it in commits(git, "--no-walk", *filter(None, ids))} if any(ids) else {}
    return [(known.get(commit or ""), run) for commit, run in zip(ids, landed, strict=True)]


def commit_of(git: Git, run: Run, target_ref: str | None = None) -> str | None:
    """Return the commit with the run's landed or saved work, if it still exists."""
    if not run.commit_id:
        return git.resolve(saved_ref(run.id))
    # Once a landing has been replayed, git may collect the original.
    return git.resolve(run.commit_id) or find_landing(git, run.id, target_ref or HEADS + run.target)


def changed_files(git: Git, commit: str) -> list[Json]:
    """Return each changed path with its line counts, which are None for a binary file."""
    rows = git.entries("diff-tree", "-r", "--numstat", f"{commit}^", commit)
    return list(map(_changed_file, rows))


def diffstats(git: Git, commit_ids: list[str]) -> dict[str, Json]:
    """Return each commit's diffstat, in one git call however many there are."""
    options = ("--stdin", "--always", "--root", "-r", "--numstat", "--diff-merges=first-parent")
    files: dict[str, list[Json]] = {}
    listed = git("diff-tree", *options, stdin="".join(f"{it}\n" for it in commit_ids))
    for row in listed.split("\n"):
        if "\t" not in row:
            files[row] = changed = []
        else:
            changed.append(_changed_file(row))
    return {commit: diffstat(files[commit]) for commit in commit_ids}


def _changed_file(row: str) -> Json:
    added, removed, path = row.split("\t", 2)
    return {"path": path, "added": _lines(added), "removed": _lines(removed)}


def diffstat(files: list[Json]) -> Json:
    lines = {side: sum(file[side] or 0 for file in files) for side in ("added", "removed")}
    return {"files": len(files), **lines}


def _files(project: Store, commit: str, gates: list[GateSettings]) -> list[Json]:
    files = judged_files(project, commit, gates)
    for file in files:
        path = file["path"]
        file |= {"path": as_text(path), "patch": as_text(patch(project.git, commit, [path]))}
    return files


def judged_files(project: Store, commit: str, gates: list[GateSettings]) -> list[Json]:
    """Return each changed file with its kind and the guard's notes, gates and tests first."""
    git = project.git.with_env(GIT_LITERAL_PATHSPECS="1")
    found = judge(Change(git, f"{commit}^", commit), gates, project.settings.guard)
    protected = {finding.path for finding in found.protected}
    notes = defaultdict(list)
    for finding in (*found.protected, *found.weakened):
        notes[finding.path].append(as_text(finding.reason))
    files = changed_files(git, commit)
    for file in files:
        path = file["path"]
        is_test = path in notes or is_test_material(path)
        file["kind"] = "gate" if path in protected else "test" if is_test else "code"
        file["notes"] = notes[path]
    return sorted(files, key=lambda file: KINDS.index(file["kind"]))


def patch(git: Git, commit: str, names: Sequence[str], *options: str) -> str:
    """Return one file's patch, without those in a folder that it replaces or is replaced by.

    A renamed file has two `names`, and one of them may lie in such a folder.
    """
    alone = [name for name in names if not any(it.startswith(f"{name}/") for it in names)]
    below = (re.sub(r"[*?[\\]", r"\\\g<0>", name) + "/*" for name in alone)
    paths = (*(f":(literal){it}" for it in names), *(f":(exclude){it}" for it in below))
    command = ("-c", "core.quotePath=false", "diff-tree", "-p", *options)
    return git(*command, f"{commit}^", commit, "--", *paths)


def known_gates(project: Store) -> list[GateSettings]:
    """Return the current gates, and any that a flag once gave, whose name is its command."""
    with project.reading() as db:
        ran = verdicts.gate_names(db)
    configured = project.settings.gates or []
    commands = {name: name for name in ran} | ({} if configured else detected(project).gates)
    return [*configured, *(GateSettings(name=name, run=it) for name, it in commands.items())]


def _lines(count: str) -> int | None:
    return None if count == "-" else int(count)


def as_text(output: str) -> str:
    return os.fsencode(output).decode(errors="replace")
