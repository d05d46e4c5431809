"""Compare a target with the ledger, since a person can delete, rename or reset a branch."""

from dataclasses import dataclass, field
from typing import NamedTuple

from storage.database import Connection
from storage.git import Git
from storage.ledger import executors, runs
from storage.ledger.landings import deleted
from storage.ledger.landings.acceptance import taken_by_base
from storage.ledger.landings.commits import RUN, Commit, commits, runs_in
from storage.ledger.runs import Run
from storage.ledger.target_remotes import get_remote
from storage.refs import FORK_POINTS, HEADS, OLD_TIPS, backup_of


class TargetRefs(NamedTuple):
    tip: str
    fork_point: str
    backup: str

    @classmethod
    def local(cls, name: str) -> "TargetRefs":
        return cls(HEADS + name, FORK_POINTS + name, backup_of(HEADS + name))


@dataclass
class Survey:
    present: list[Commit] = field(default_factory=list)  # on the target, oldest first
    missing: list[Commit] = field(default_factory=list)  # gone from it, but git still has them
    lost: list[Run] = field(default_factory=list)  # git no longer has their commits
    taken: set[Commit] = field(default_factory=set)  # the present or missing that the base has
    merged: set[str] = field(default_factory=set)  # runs that the base names, and the target not
    presumed: list[Run] = field(default_factory=list)  # gone from git, most likely after a squash

    @property
    def is_whole(self) -> bool:
        """Whether the target has just what the ledger says it has."""
        return not (self.missing or self.lost or self.merged or self.presumed)

    @property
    def waiting(self) -> list[Commit]:
        return [it for it in (*self.present, *self.missing) if it not in self.taken]

    @property
    def to_restore(self) -> list[Commit]:
        return [it for it in self.missing if it not in self.taken]

    @property
    def accepted_runs(self) -> set[str]:
        taken = {it.run_id for it in self.taken if it.run_id}
        return self.merged | taken | {run.id for run in self.presumed}


def expected_on(db: Connection, name: str, *, clone: str | None, remote: bool = False) -> list[Run]:
    """Return the runs whose landings a target must have. Give `clone` if the database is shared."""
    if remote != bool(get_remote(db, name)):
        return []  # they are on the branch of that name in the other place
    landed = runs.unaccepted(db, name)
    if remote or not clone:
        return landed
    return [run for run in landed if executors.clone_of(db, run.executor_id) in (None, clone)]


def survey(git: Git, refs: TargetRefs, base_ref: str, expected: list[Run]) -> Survey:
    """Find where each expected landing is, moving no ref. With no base, the survey is empty."""
    tip, fork_point, backup, base = git.resolve_each(*refs, base_ref)
    if not base:
        return Survey()
    fork_point = fork_point or base
    found = Survey(commits(git, "--first-parent", tip, f"^{fork_point}") if tip else [])
    named = runs_in(found.present)
    if absent := [run for run in expected if run.id not in named]:
        _look_elsewhere(git, found, absent, refs.backup, base)
    elif backup and not tip and refs.tip.startswith(HEADS):  # the ledger is gone as well
        line = commits(git, "--first-parent", backup, f"^{fork_point}")
        found.missing = [it for it in line if it.run_id]
    if found.missing and not tip:
        found.missing = deleted.with_reverts(git, found.missing, refs.backup, base)
    if found.lost and not backup and refs.tip.startswith(HEADS):
        # Earlier versions kept no backup, and did not notice a squash once the target was deleted.
        found.presumed = deleted.possibly_squashed(git, found.lost, base)
        found.lost = [run for run in found.lost if run not in found.presumed]
    found.taken = taken_by_base(git, found.present + found.missing, fork_point, base)
    if missing := found.to_restore:  # it may have been squashed before the fork point last moved
        found.taken |= taken_by_base(git, missing, git("rev-parse", f"{missing[0].id}^"), base)
    if tip:  # a person may have folded landings together on the target
        folded = taken_by_base(git, found.to_restore, fork_point, tip)
        found.missing = [it for it in found.missing if it not in folded]
    elif found.to_restore:
        found.taken |= deleted.squashed_with_edits(git, found.missing, base)
    return found


def _look_elsewhere(git: Git, found: Survey, absent: list[Run], backup: str, base: str) -> None:
    """Look for absent landings in the base, by their recorded commits, and in earlier tips."""
    sought = {run.id: run for run in absent}
    found.merged = sought.keys() & runs_in(commits(git, f"--grep={RUN}", base))
    for run_id in found.merged:
        del sought[run_id]
    for tips in ([str(run.commit_id) for run in absent], [backup], [f"--glob={OLD_TIPS}"]):
        history = commits(git, "--topo-order", "--ignore-missing", *tips, f"^{base}", "--")
        found.missing += [it for it in history if sought.pop(it.run_id or "", None)]
    found.lost = list(sought.values())
