"""Every change to a run's row after `runs.begin`, in the order of a run's life."""

from collections.abc import Iterable

from storage import times
from storage.database import Connection
from storage.ledger.evidence import DoubtKind, with_result
from storage.ledger.outcomes import Cause, ManualAction, Outcome
from storage.ledger.runs import Run, update
from storage.terminal import well_formed

# While the run is in progress


def set_name(db: Connection, run_id: str, name: str | None) -> None:
    update(db, run_id, name=name)


def mark_manual(db: Connection, run_id: str, action: ManualAction) -> None:
    update(db, run_id, errand=action)


def record_progress(
    db: Connection, run_id: str, last_action: str | None, session_id: str | None = None
) -> None:
    """Record that the agent is active. Without a `session_id`, the stored one is kept."""
    session = {"session_id": session_id} if session_id else {}
    update(db, run_id, progress_at=times.now(), last_action=last_action, **session)


def record_report(db: Connection, run_id: str, report_json: str) -> None:
    update(db, run_id, report=report_json)


def record_matches(db: Connection, run_id: str, matches_json: str) -> None:
    update(db, run_id, matches=matches_json)


def record_gates(db: Connection, run_id: str, *, passed: bool | None) -> None:
    update(db, run_id, gates_passed=passed)


def record_proof(db: Connection, run_id: str, *, proven: bool | None) -> None:
    update(db, run_id, proven=proven)


def record_evidence(
    db: Connection, run_id: str, kind: DoubtKind, doubts: Iterable[str] = (), *, shown: str = ""
) -> None:
    """Record a check's doubts or, with none, what it showed, in place of its earlier result."""
    stored = db.value("SELECT evidence FROM runs WHERE id = :id", id=run_id)
    update(db, run_id, evidence=with_result(stored, kind, doubts, shown))


def inherit_evidence(db: Connection, run_id: str, source: Run) -> None:
    """Give the run the evidence of an earlier one, whose change it delivers."""
    update(db, run_id, evidence=source.evidence)


def clear_evidence(db: Connection, run_id: str) -> None:
    update(db, run_id, evidence=None)


def record_intent(db: Connection, run_id: str, outcome: Outcome, commit: str) -> None:
    """Record what is about to land, before the target moves, so that recovery can look for it."""
    update(db, run_id, intended_outcome=outcome, commit_id=commit)


def request_merge(db: Connection, run_id: str, outcome: Outcome, branch: str) -> None:
    """Record that a pull request is due. `pull_request` holds the branch until one is opened."""
    update(db, run_id, intended_outcome=outcome, pull_request=branch)


# Ending it. Called by executor/run/finish, and by executor/landing when a landing is lost.


def finish(
    db: Connection, run: Run, outcome: Outcome, cause: Cause | None, detail: str, *, parked: bool
) -> None:
    """End the run, with the `commit_id` and `saved_ref` that `run` has."""
    kept = {"commit_id": run.commit_id, "saved_ref": run.saved_ref}
    result = {"outcome": outcome, "cause": cause, "detail": well_formed(detail)}
    update(db, run.id, ended_at=times.now(), parked=parked, **result, **kept)


def revise_result(
    db: Connection, run_id: str, outcome: Outcome, cause: Cause | None, detail: str
) -> None:
    """Replace the result of a run that has already ended."""
    update(db, run_id, outcome=outcome, cause=cause, detail=detail)


def set_parked(db: Connection, run_id: str, *, parked: bool) -> None:
    update(db, run_id, parked=parked)


def abandon_merge(db: Connection, run_id: str, why: str) -> None:
    """Record that the run's pull request will never be merged, which parks it."""
    update(db, run_id, detail=well_formed(why), parked=True)


def send_back_unasked(db: Connection, run_id: str, why: str) -> None:
    """Record that the run's work is to be offered anew, though nobody has asked for changes."""
    revise_result(db, run_id, Outcome.INTERRUPTED, Cause.SUPERSEDED, why)
    update(db, run_id, revised_at=times.now())


def clear_landing(db: Connection, run: Run, saved_ref: str | None) -> None:
    """Record that the run's commit left the target. What it had undone then stands again."""
    update(db, run.id, intended_outcome=None, commit_id=None, saved_ref=saved_ref)
    if run.is_undo:
        db.run("UPDATE runs SET undone_at = NULL WHERE undone_at = :began", began=run.started_at)


# Afterwards


def record_pull_request(db: Connection, run_id: str, url: str) -> None:
    update(db, run_id, pull_request=url)


def record_saved_ref(db: Connection, run_id: str, ref: str) -> None:
    update(db, run_id, saved_ref=ref)


def record_commit(db: Connection, run_id: str, commit: str) -> None:
    """Record the commit that now holds the run's change, after a replay or a merge."""
    update(db, run_id, commit_id=commit)


def mark_accepted(db: Connection, run_id: str) -> None:
    update(db, run_id, accepted_at=times.now())


def mark_cancelled(db: Connection, run_id: str) -> None:
    """Mark a landing or its undo as dropped with the other. As if accepted, it waits no more."""
    now = times.now()
    update(db, run_id, accepted_at=now, cancelled_at=now)


def mark_undone(db: Connection, run_id: str, *, by: Run) -> None:
    """Mark a landing as reverted. `undone_at` is the start of the undo run, which pairs the two."""
    update(db, run_id, undone_at=by.started_at)
