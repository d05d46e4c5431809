"""What every view calls a run. Its outcome alone would call a revert, and what it undid, landed."""

from collections.abc import Collection

from executor.outcome import ManualAction, Outcome
from storage.ledger.runs import Run
from storage.model import Json

ABANDONED = "abandoned"
_ERRANDS = {
    ManualAction.APPROVE: "approval",
    ManualAction.UNDO: "undo",
    ManualAction.SUBMIT: "submission",
}


def named(run: Run, alive: Collection[str]) -> Json:
    """Return the run's JSON with its `heading` and `state`, given the executors that are alive."""
    heading = _ERRANDS[run.errand].capitalize() if run.errand else f"Attempt {run.attempt}"
    return run.as_json() | {"heading": heading, "state": state_of(run, alive)}


def state_of(run: Run, alive: Collection[str]) -> str:
    """Return what has become of the run by now."""
    if run.is_running:
        return Outcome.RUNNING if run.executor_id in alive else ABANDONED
    if run.undone_at:
        return "undone"
    if run.is_sent_back:
        return "sent_back"
    if run.is_awaiting_merge:
        return "pull_request"
    if run.is_undo and run.has_landed:
        return "revert"
    if run.errand and run.outcome == Outcome.FAILED:
        return f"{_ERRANDS[run.errand]}_refused"
    return run.outcome
