"""Runs, one row for each attempt on an issue, and the queries on them. See also `transitions`."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from storage import times
from storage.database import Connection, Row
from storage.errors import InvalidInput, UnknownIssue
from storage.ledger.evidence import Doubt, DoubtKind, doubts_in, gravity, shown_in
from storage.ledger.outcomes import Cause, ManualAction, Outcome
from storage.model import Json
from storage.tracker import lookup
from storage.tracker.ids import random_digits
from storage.tracker.readiness import unfinished

RUNNING = Outcome.RUNNING
PERSON = "(person)"  # the `agent` of a manual run
# `Run.is_awaiting_merge`, as a condition on the table.
AWAITING_MERGE = "pull_request IS NOT NULL AND outcome = 'held' AND NOT parked"
_LANDED = "commit_id IS NOT NULL AND ended_at IS NOT NULL"
NO_GATES = Doubt(DoubtKind.UNVERIFIED, "no gates were run on it")
FAILED_GATES = Doubt(DoubtKind.UNVERIFIED, "it did not pass the gates")


@dataclass(frozen=True)
class Run:
    id: str
    name: str | None
    issue_id: str
    attempt: int
    agent: str
    executor_id: str
    target: str
    started_at: int
    ended_at: int | None
    outcome: Outcome
    cause: Cause | None
    detail: str | None
    parked: bool | None  # whether it left its issue waiting for a person
    report: str | None
    matches: str | None
    session_id: str | None
    progress_at: int | None
    last_action: str | None
    cost_usd: float | None
    gates_passed: bool | None
    proven: bool | None
    intended_outcome: Outcome | None
    commit_id: str | None  # until the run ends, only the commit that it means to land
    pull_request: str | None  # the branch, then the URL once the request is open
    accepted_at: int | None
    undone_at: int | None
    errand: ManualAction | None
    saved_ref: str | None
    fence: int | None = None
    revised_at: int | None = None
    change_requests: str | None = None
    withdrawn_at: int | None = None
    withdrawn_for: str | None = None
    evidence: str | None = None
    cancelled_at: int | None = None

    @property
    def is_running(self) -> bool:
        return self.ended_at is None

    @property
    def is_manual(self) -> bool:
        """Whether a person's approve, undo or submit started it. Such a run has no agent."""
        return self.agent == PERSON

    @property
    def is_adopted(self) -> bool:
        """Whether it ran under another database, and is known here by its pull request alone."""
        return self.executor_id == self.id and bool(self.pull_request)

    @property
    def is_undo(self) -> bool:
        return self.errand == ManualAction.UNDO

    @property
    def has_landed(self) -> bool:
        return bool(self.commit_id) and not self.is_running

    @property
    def is_standing(self) -> bool:
        """Whether it landed a change that is not a revert and has not been reverted."""
        return self.has_landed and not self.undone_at and not self.is_undo

    @property
    def is_sent_back(self) -> bool:
        """Whether a person asked for changes to its work, or to work that it built on."""
        return bool(self.revised_at or self.withdrawn_at)

    @property
    def is_awaiting_merge(self) -> bool:
        """Whether it ended in a pull request that is not yet merged or given up."""
        return bool(self.pull_request) and self.outcome == Outcome.HELD and not self.parked

    @property
    def doubts(self) -> list[Doubt]:
        """Its doubts, gravest first. Work that has not passed any gates is unverified."""
        found = doubts_in(self.evidence)
        is_offered = self.pull_request or (self.outcome == Outcome.HELD and self.saved_ref)
        is_ungated = (self.has_landed or is_offered) and not self.gates_passed
        if is_ungated and all(doubt.kind != NO_GATES.kind for doubt in found):
            doubt = NO_GATES if self.gates_passed is None else FAILED_GATES
            return sorted([*found, doubt], key=lambda doubt: gravity(doubt.kind))
        return found

    @property
    def shown(self) -> dict[str, str]:
        """What the checks that found no doubt showed, by kind."""
        return shown_in(self.evidence)

    @property
    def is_sure(self) -> bool:
        return not self.doubts

    def as_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "issue": self.issue_id,
            "attempt": self.attempt,
            "agent": self.agent,
            "outcome": self.outcome,
            "cause": self.cause,
            "detail": self.detail,
            "started_at": times.format_utc(self.started_at),
            "ended_at": times.format_utc(self.ended_at) if self.ended_at else None,
            "commit": self.commit_id if self.ended_at else None,
            "verified": bool(self.gates_passed),
            "proven": self.proven,
            "doubts": [doubt.as_json() for doubt in self.doubts],
            "shown": list(self.shown.values()),
            "revised": bool(self.revised_at),
            "saved_ref": self.saved_ref,
            "cost_usd": self.cost_usd,
        }


_COLUMNS = [field.name for field in fields(Run)]
_TYPES = {
    "outcome": Outcome,
    "intended_outcome": Outcome,
    "cause": Cause,
    "errand": ManualAction,
    "parked": bool,
    "gates_passed": bool,
    "proven": bool,
}
_CONVERTERS = [(_COLUMNS.index(name), convert) for name, convert in _TYPES.items()]


def new_id() -> str:
    return f"r-{random_digits(8)}"


def begin(
    db: Connection,
    *,
    issue_id: str,
    agent: str,
    executor_id: str,
    target: str,
    run_id: str | None = None,
) -> Run:
    run_id = run_id or new_id()
    last_fence = db.value("SELECT max(fence) FROM runs WHERE issue_id = :id", id=issue_id) or 0
    db.add(
        "runs",
        id=run_id,
        name=db.value("SELECT max(name) FROM runs WHERE issue_id = :id", id=issue_id),
        issue_id=issue_id,
        attempt=db.value("SELECT count(*) + 1 FROM runs WHERE issue_id = :id", id=issue_id),
        agent=agent,
        executor_id=executor_id,
        target=target,
        started_at=times.now(),
        outcome=RUNNING,
        fence=max(db.now(), last_fence + 1),  # a time, so that it still rises in a new database
    )
    return get(db, run_id)


def update(db: Connection, run_id: str, /, **columns: Any) -> None:
    """Set columns. Outside the ledger, use the named functions of `transitions`."""
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    db.run(f"UPDATE runs SET {assignments} WHERE id = :run_id", run_id=run_id, **columns)


def is_running(db: Connection, run_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM runs WHERE id = :id AND ended_at IS NULL", id=run_id))


def running_elsewhere(db: Connection, clone: str) -> list[Run]:
    elsewhere = "executor_id IN (SELECT id FROM executors WHERE clone != :clone)"
    return select(db, f"outcome = 'running' AND {elsewhere}", clone=clone)


def forget_saved_refs(db: Connection, refs: list[str]) -> None:
    db.run("UPDATE runs SET saved_ref = NULL WHERE saved_ref IN :refs", refs=refs)


def get(db: Connection, run_id: str) -> Run:
    [run] = select(db, "id = :id", id=run_id)
    return run


def find(db: Connection, run_id: str | None) -> Run | None:
    return next(iter(select(db, "id = :id", id=run_id)), None)


def with_ids(db: Connection, run_ids: Collection[str]) -> list[Run]:
    return select(db, "id IN :ids", ids=list(run_ids))


def matching(db: Connection, key: str) -> list[Run]:
    """Return the runs that have `key` as their id, their name or their issue's id."""
    return select(db, "id = :key OR name = :key OR issue_id = :key", key=key)


def named(db: Connection, id_or_name: str) -> Run:
    """Return the run with this id, or else the latest with this name, or of this issue."""
    key = id_or_name
    if found := select(db, "id = :key", key=key) or with_name(db, key) or of_issue(db, key):
        return found[-1]
    try:
        issue = lookup.get(db, key)
    except UnknownIssue as unknown:
        raise InvalidInput(
            f"No run has the id or name {key!r} (`vc runs` lists them), and {unknown}"
        ) from None
    if found := of_issue(db, issue.id):
        return found[-1]
    raise InvalidInput(f"{issue.id} has had no run yet. Start one: vc execute --issue {issue.id}")


def with_name(db: Connection, name: str) -> list[Run]:
    return select(db, "name = :name", name=name)


def of_issue(db: Connection, issue_id: str) -> list[Run]:
    return select(db, "issue_id = :id", id=issue_id)


def of_executors(db: Connection, executor_ids: Collection[str]) -> list[Run]:
    return select(db, "executor_id IN :ids", ids=list(executor_ids))


def standing_landing(db: Connection, issue_id: str) -> Run | None:
    """Return the issue's latest landing that has not been undone."""
    return next((run for run in reversed(of_issue(db, issue_id)) if run.is_standing), None)


def ended_after(db: Connection, moment: int) -> list[Run]:
    return select(db, "ended_at > :moment", moment=moment)


def started_since(db: Connection, moment: int) -> list[Run]:
    return select(db, "started_at >= :moment", moment=moment)


def landed_with_fences(db: Connection, fences: Collection[int]) -> list[Run]:
    return select(db, f"fence IN :fences AND {_LANDED}", fences=list(fences))


def unaccepted(db: Connection, target: str | None = None) -> list[Run]:
    landed = select(db, f"{_LANDED} AND accepted_at IS NULL")
    return [run for run in landed if target in (None, run.target)]


def ended_unaccepted(db: Connection) -> list[Run]:
    """Return the ended runs that were never accepted, whether or not they landed."""
    return select(db, "ended_at IS NOT NULL AND accepted_at IS NULL")


def awaiting_merge(db: Connection) -> list[Run]:
    return select(db, AWAITING_MERGE)


def merges_to_poll(db: Connection, target: str) -> list[Run]:
    """Return the runs that await a merge into `target`, and whose issues still wait for it."""
    waiting = "issue_id IN (SELECT id FROM issues WHERE status IN ('open', 'blocked'))"
    return select(db, f"{AWAITING_MERGE} AND target = :target AND {waiting}", target=target)


def to_retain(db: Connection, cutoff: int) -> list[Run]:
    """Return the runs that had not ended before `cutoff`, and all runs of unfinished issues."""
    issues = f"SELECT i.id FROM issues i WHERE {unfinished('i')}"
    wanted = f"ended_at IS NULL OR ended_at >= :cutoff OR issue_id IN ({issues})"
    return select(db, wanted, cutoff=cutoff)


def running(db: Connection) -> list[Run]:
    return select(db, "id IN (SELECT id FROM runs WHERE outcome = 'running')")


def latest(db: Connection) -> Run | None:
    return next(iter(select(db, "started_at = (SELECT max(started_at) FROM runs)")), None)


def recent(db: Connection, limit: int) -> list[Run]:
    newest = "SELECT id FROM runs ORDER BY started_at DESC LIMIT :limit"
    return select(db, f"id IN ({newest})", limit=limit)


def every(db: Connection) -> list[Run]:
    return select(db)


def select(db: Connection, condition: str = "TRUE", /, **parameters: Any) -> list[Run]:
    """Return the runs that meet a condition, oldest first. Outside storage, use a named query."""
    sql = f"SELECT {', '.join(_COLUMNS)} FROM runs WHERE {condition} ORDER BY started_at, attempt"
    return [_from_row(row) for row in db.stream(sql, **parameters)]


def _from_row(row: Row) -> Run:
    values = list(row)
    for index, convert in _CONVERTERS:
        if values[index] is not None:
            values[index] = convert(values[index])
    return Run(*values)
