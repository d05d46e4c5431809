"""Work out which landings must leave the target along with an issue's, moving no ref."""

from dataclasses import dataclass, field

from executor.landing.removal import reopens
from executor.landing.replay import pick
from executor.landing.target import Commit, Target, commits
from executor.landing.trial_gates import TrialGates
from executor.project.store import Store
from storage.database import Connection
from storage.ledger import claimable, runs
from storage.ledger.landings.commits import runs_named
from storage.model import BLOCKS
from storage.tracker import lookup

OWN = "is being revised"
RED = "fails the gates without it"


@dataclass
class Withdrawal:
    leaving: dict[str, str] = field(default_factory=dict)  # the runs, each with the reason
    stays_because: str | None = None  # why the issue's landing cannot leave


@dataclass
class WithdrawalPlanner:
    """Plans against the target as it is at each call, and remembers what the gates showed."""

    project: Store
    target: Target
    issue_id: str
    _red: set[str | None] = field(default_factory=set)  # runs that failed without the issue's work

    def plan(self, gates: TrialGates | None = None) -> Withdrawal:
        """Withdraw the issue's waiting landings and all that depends on them.

        If something would be lost, its earlier parts stay, and in the end the last one too.
        """
        gone = self.target.leaving()
        line = self.target.waiting()
        with self.project.reading() as db:
            standing = {run.id for run in runs.of_issue(db, self.issue_id) if run.is_standing}
        parts = [it for it in line if it.run_id in standing - gone]
        obstacle = None
        for first in range(len(parts)):
            leaving = dict.fromkeys(parts[first:], OWN)
            self._add_dependents(leaving, line, gone, gates)
            with self.project.reading() as db:
                obstacle = self._obstacle(db, [it for it in line if it in leaving])
            if not obstacle:
                return Withdrawal({str(it.run_id): why for it, why in leaving.items()})
        return Withdrawal(stays_because=obstacle)

    def _add_dependents(
        self,
        leaving: dict[Commit, str],
        line: list[Commit],
        gone: set[str],
        gates: TrialGates | None,
    ) -> None:
        """Add to `leaving` until the rest of the line applies, and passes its gates."""
        git, fork_point = self.target.git, self.target.git("rev-parse", f"{line[0].id}^")
        leaving |= {it: RED for it in line if it.run_id in self._red and it not in leaving}
        while True:
            with self.project.reading() as db:
                _add_linked(db, leaving, line)
            rest = [it for it in line if it not in leaving and it.run_id not in gone]
            rebuild = pick(git, rest, fork_point)
            for landing, files in rebuild.dropped.items():
                leaving[landing] = f"conflicts without it, in {', '.join(files)}"
            leaving |= dict.fromkeys(rebuild.accepted, "changes nothing without it")
            if rebuild.dropped or rebuild.accepted:
                continue
            replayed, untouched = (
                commits(git, rebuild.tip, f"^{fork_point}"),
                len(rest) - len(rebuild.moved),
            )
            if not gates or (at := gates.first_to_fail(replayed, untouched, line[-1].id)) is None:
                return
            leaving[rest[at]] = RED
            self._red.add(rest[at].run_id)

    def _obstacle(self, db: Connection, leaving: list[Commit]) -> str | None:
        """Say why one of these landings would never return, if that is so."""
        for position, landing in enumerate(leaving):
            run = runs.find(db, landing.run_id)
            if len(runs_named(landing.message)) > 1:
                return f'"{landing.subject}" holds several landings'
            if not run or run.undone_at or run.is_undo:
                return f'"{landing.subject}" builds on it, and could not be put back'
            issue = lookup.find(db, run.issue_id)
            if not issue or not (issue.id == self.issue_id or reopens(issue)):
                return f"{run.issue_id} builds on it, and is {issue.status if issue else 'deleted'}"
            awaited = set(claimable.with_prerequisites(db, issue.id)) - {issue.id}
            for later in leaving[position:]:
                if later.issue_id in awaited:
                    return f"{later.issue_id} builds on it, and {issue.id} would wait for that"
        return None


def _add_linked(db: Connection, leaving: dict[Commit, str], line: list[Commit]) -> None:
    """Add the later landings of a leaving issue, and of each issue that it blocks."""
    issues: set[str | None] = set()
    for landing in line:
        if issues and landing not in leaving and (issue := lookup.find(db, landing.issue_id or "")):
            if issue.id in issues:
                leaving[landing] = "is a later part of work that leaves"
            elif blockers := [it for it in issue.depends_on(BLOCKS) if it in issues]:
                leaving[landing] = f"depends on {', '.join(blockers)}"
        if landing in leaving:
            issues.add(landing.issue_id)
