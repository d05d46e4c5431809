"""Choose the waiting landings that have no doubt, and that stand without those that have."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from executor import trees
from executor.landing.replay import pick, undone_pairs
from executor.landing.target import Commit, Target, commits
from executor.landing.trial_gates import TrialGates
from executor.landing.waiting import on_trial
from executor.merging.changelog import is_changelog
from executor.project.store import Store
from storage.git import Git
from storage.ledger import events, runs
from storage.ledger.events import EventKind
from storage.ledger.evidence import Doubt, DoubtKind
from storage.ledger.landings.commits import runs_named
from storage.ledger.runs import Run
from storage.model import BLOCKS, Json
from storage.tracker import lookup

Reason = Literal["doubts", "running", "undone", "depends", "conflict", "gates", "not_named"]
RED = "it fails the gates without a landing that is left"


class Left(NamedTuple):
    """A landing that keeps waiting, and why."""

    landing: Commit
    reason: Reason
    why: str
    doubts: tuple[Doubt, ...] = ()

    def as_json(self) -> Json:
        it = self.landing
        return {
            "commit": it.id,
            "run": it.run_id,
            "issue": it.issue_id,
            "subject": it.subject,
            "reason": self.reason,
            "detail": self.why,
            "doubts": [doubt.as_json() for doubt in self.doubts],
        }


def doubts_about(commit: Commit | None, run: Run | None) -> list[Doubt]:
    """Return a landing's doubts. A commit that is not the work of one known run is unverified."""
    if not run:
        return [Doubt(DoubtKind.UNVERIFIED, "there is no record of any check on it")]
    if commit and not run.accepted_at and len(set(runs_named(commit.message))) > 1:
        return [*run.doubts, Doubt(DoubtKind.UNVERIFIED, "it holds several landings")]
    return run.doubts


@dataclass
class SureChoice:
    """Narrows the landings to accept. Afterwards, `left` has the others that were wanted.

    Without `gates`, as in a dry run, it cannot find a landing that only fails without another.
    An `unattended` choice is made again after each landing, so it avoids paying for gates twice.
    """

    project: Store
    gates: TrialGates | None = None
    unattended: bool = False
    left: list[Left] = field(default_factory=list)

    def narrow(self, target: Target, line: list[Commit], wanted: list[Commit]) -> list[Commit]:
        with self.project.reading() as db:
            known = {it.id: it for it in runs.with_ids(db, [it.run_id or "" for it in line])}
            undoing = {run.issue_id for run in runs.running(db) if run.is_undo}
        left = {it: Left(it, "not_named", "") for it in line if it not in wanted}
        for at, landing in enumerate(line):
            run = known.get(landing.run_id or "")
            if run and run.is_running and self.unattended:
                line = line[:at]  # its end brings another try, which may need no replay
                break
            if landing in wanted and (found := _own_reason(landing, run, undoing)):
                left[landing] = found
        while left and (more := self._next_to_leave(target, line, left)):
            left |= {it.landing: it for it in more}
        self.left = [left[it] for it in wanted if it in left]
        return [it for it in line if it not in left]

    def _next_to_leave(
        self, target: Target, line: list[Commit], left: Collection[Commit]
    ) -> list[Left]:
        """Return more landings that must be left, asking the cheapest questions first."""
        if not (kept := [it for it in line if it not in left]):
            return []
        return (
            list(_halves_of_undos(target, line, left))
            or list(self._linked(line, left))
            or list(_entangled(on_trial(target).git, line, kept))
            or list(self._failing(target.git, line, kept))
        )

    def _linked(self, line: list[Commit], left: Collection[Commit]) -> Iterator[Left]:
        """Yield the later parts of an issue whose work is left, and the issues that it blocks."""
        with self.project.reading() as db:
            issues = lookup.find_all(db, filter(None, (it.issue_id for it in line)))
            standing = {run.id for run in runs.unaccepted(db) if run.is_standing}
        waiting: set[str | None] = set()
        for landing in line:
            issue = issues.get(landing.issue_id or "")
            if landing in left:
                waiting |= {landing.issue_id} if landing.run_id in standing else set()
            elif issue and issue.id in waiting:
                yield Left(landing, "depends", "an earlier part of its issue is left")
            elif issue and (blockers := [it for it in issue.depends_on(BLOCKS) if it in waiting]):
                yield Left(landing, "depends", f"its issue depends on {', '.join(blockers)}")

    def _failing(self, git: Git, line: list[Commit], kept: list[Commit]) -> Iterator[Left]:
        """Yield a landing that fails the gates without the others, and put that on record."""
        if not self.gates or kept == line[: len(kept)]:
            return
        others = {it.run_id or it.message for it in line if it not in kept}
        if self.unattended and (red := [it for it in kept if self._has_failed(it, others)]):
            yield from (Left(it, "gates", RED) for it in red)
            return
        fork_point = git("rev-parse", f"{line[0].id}^")
        rebuild = pick(git, kept, fork_point)
        replayed, untouched = (
            commits(git, f"{fork_point}..{rebuild.tip}"),
            len(kept) - len(rebuild.moved),
        )
        if (at := self.gates.first_to_fail(replayed, untouched, line[-1].id)) is not None:
            landing = kept[at]
            before = [it.run_id or it.message for it in line[: line.index(landing)]]
            data: Json = {"landing": landing.run_id, "without": sorted(others.intersection(before))}
            message = f"{landing.issue_id} has to wait: {RED}."
            self.project.log_event(EventKind.TARGET, message, issue_id=landing.issue_id, **data)
            yield Left(landing, "gates", RED)

    def _has_failed(self, landing: Commit, others: set[str]) -> bool:
        """Whether any machine has seen it fail without landings that are all still left."""
        with self.project.reading() as db:
            tried = events.recent(db, issue_id=landing.issue_id, kinds=[EventKind.TARGET])
        mine = (it.data for it in tried if it.data.get("landing") == landing.run_id)
        return any(others.issuperset(it["without"]) for it in mine)


def _own_reason(landing: Commit, run: Run | None, undoing: Collection[str]) -> Left | None:
    if doubts := doubts_about(landing, run):
        return Left(landing, "doubts", str(doubts[0]), tuple(doubts))
    if run and run.is_running:
        return Left(landing, "running", "its run has not ended, and may yet find a doubt")
    if landing.issue_id in undoing:
        return Left(landing, "undone", "it is being undone")
    return None


def _halves_of_undos(
    target: Target, line: list[Commit], left: Collection[Commit]
) -> Iterator[Left]:
    """Yield the other half of each pair: alone, a landing would bring back unwanted work."""
    by_key = {it.run_id or it.id: it for it in line}
    for pair in undone_pairs(line, [], target.expected()):
        if len(kept := [by_key[key] for key in pair if by_key[key] not in left]) == 1:
            yield Left(kept[0], "undone", "a landing and its undo go together, and one is left")


def _entangled(git: Git, line: list[Commit], kept: list[Commit]) -> Iterator[Left]:
    """Yield landings whose lines cannot be moved ahead of those that are left.

    The others must apply afterwards and give the same files, or accepting would drop a landing,
    or let it bring back what a later one had removed.
    """
    if kept == line[: len(kept)]:
        return
    first = pick(git, kept, git("rev-parse", f"{line[0].id}^"))
    for landing, files in first.dropped.items():
        yield _in_conflict(landing, files)
    for landing in first.accepted:
        yield Left(landing, "conflict", "it changes nothing without a landing that is left")
    if first.dropped or first.accepted:
        return
    rest = pick(git, [it for it in line if it not in kept], first.tip)
    differing = trees.changed_paths(git, line[-1].id, rest.tip)
    clashes = {path for path in differing if not is_changelog(path)}.union(*rest.dropped.values())
    if clashes:
        paths = {it: trees.changed_paths(git, f"{it.id}^", it.id) for it in first.moved}
        culprit = next((it for it in paths if clashes.intersection(paths[it])), [*paths][-1])
        yield _in_conflict(culprit, sorted(clashes))


def _in_conflict(landing: Commit, files: list[str]) -> Left:
    return Left(landing, "conflict", f"it builds on a landing that is left, in {', '.join(files)}")
