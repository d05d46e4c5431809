"""Close an issue on the forge once its work is on the remote's base, and not before."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from executor.forge.address import find_address, main_remote, place_of
from executor.landing.remote import RemoteBranch
from executor.landing.target import find_target
from executor.project import Project
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.forge.outbox import Entry, Kind
from storage.ledger.landings.commits import commits, runs_in
from storage.ledger.runs import Run
from storage.model import CLOSED, Issue
from storage.refs import REMOTES
from storage.tracker import queries
from storage.tracker.queries import Filter


class Finished(NamedTuple):
    closing: Entry
    landings: list[Run]


def landings_of(db: Connection, issue: Issue) -> list[Run]:
    """Return what stands of the work on a closed issue and on its parts, oldest first."""
    if issue.status != CLOSED:
        return []
    family = [issue, *queries.matching(db, Filter(under=[issue.id]))]
    standing = (run for it in family for run in runs.of_issue(db, it.id) if run.is_standing)
    return sorted(standing, key=lambda run: run.started_at)


def key_of(number: int, landings: list[Run]) -> str:
    """Name the latest landing, so that an issue which a person reopens is not closed again."""
    return f"close:{number}:{landings[-1].id}"


def finished(
    db: Connection, issues: Mapping[int, Issue], asked: Collection[str]
) -> Iterator[Finished]:
    """Yield the issues that are done here, and that the forge has not been asked to close."""
    for number, issue in issues.items():
        if (landings := landings_of(db, issue)) and (key := key_of(number, landings)) not in asked:
            yield Finished(Entry(key, number, issue.text("external_ref"), Kind.CLOSE), landings)


def closings(project: Project, issues: list[Finished]) -> list[Entry]:
    """Return an entry for each issue whose landings have all arrived."""
    awaited = {run.id for it in issues for run in it.landings if not run.pull_request}
    if awaited:
        awaited -= _on_the_remote_base(project, awaited)
    return [it.closing for it in issues if awaited.isdisjoint(run.id for run in it.landings)]


def _on_the_remote_base(project: Project, run_ids: set[str]) -> set[str]:
    """Go by the commits' trailers, which outlast a rebase or a squash."""
    if not (remote := _forges_remote(project)):
        return set()
    base = _branch(project.git_dir, remote, find_target(project).base_branch)
    base.mark_due()
    base.fetch_if_due(project)
    named = ("--fixed-strings", *(f"--grep={run_id}" for run_id in run_ids), "--ignore-missing")
    return runs_in(commits(project.git, *named, f"{REMOTES}{remote}/{base.branch}"))


def _forges_remote(project: Project) -> str | None:
    """Prefer a remote that has the forge's repository: arriving in a fork closes nothing."""
    repo, remotes = find_address(project).repo.lower(), project.git.lines("remote")
    places = {name: place_of(project.git, name) for name in remotes}
    same = [name for name, place in places.items() if place and place.repo.lower() == repo]
    main = main_remote(project)
    return next(iter(same), main if main in places and not places[main] else None)


@cache
def _branch(clone: Path, remote: str, branch: str) -> RemoteBranch:
    """Keep one for each clone, which remembers that it has warned of a failing fetch."""
    return RemoteBranch(remote, branch)
