"""Pause and stop executors, wherever they run, through rows in the database."""

from executor.cluster.liveness import living
from executor.errors import ExecutorError
from executor.maintenance.recovery import recover
from executor.project import Project
from executor.project.store import Store
from storage.ledger import events, executors, requests, runs
from storage.ledger.events import EventKind
from storage.ledger.requests import EVERYONE, Ask
from storage.ledger.runs import Run


def pause(project: Store) -> bool:
    """Keep all executors from claiming until `resume`. Return False if already paused."""
    person = project.user
    with project.writing() as db:
        if requests.find(db, Ask.PAUSE, EVERYONE):
            return False
        requests.make(db, Ask.PAUSE, EVERYONE, person)
        events.record(db, project.event(EventKind.PAUSED, f"{person} paused the work."))
    return True


def resume(project: Store) -> bool:
    """Lift the pause. Return False if there was none."""
    person = project.user
    with project.writing() as db:
        if not requests.find(db, Ask.PAUSE, EVERYONE):
            return False
        requests.withdraw(db, Ask.PAUSE, EVERYONE)
        events.record(db, project.event(EventKind.RESUMED, f"{person} resumed the work."))
    return True


def stop(project: Project, run: str | None = None, after_current: bool = False) -> list[str]:
    """Ask one run (by id or name) or else every executor to stop, and return the ids asked.

    It does not wait. With `after_current` no run is cut short: the executors, or the run's own,
    end when their current runs do.
    """
    person, alive = project.user, living(project)
    with project.writing() as db:
        chosen = _stoppable(runs.named(db, run)) if run is not None else None
        if chosen:
            subjects = [chosen.executor_id if after_current else chosen.id]
        else:
            manual = {it.executor_id for it in runs.running(db) if it.is_manual}
            subjects = sorted({*alive} & {*executors.not_ended(db)} - manual)
        kind, when = (Ask.FINISH, " after its runs") if after_current else (Ask.STOP, "")
        for subject in subjects:
            requests.make(db, kind, subject, person)
            message = f"{person} asked {subject} to stop{when}."
            events.record(
                db, project.event(EventKind.STOP_REQUESTED, message, chosen, subject=subject)
            )
    if chosen and chosen.executor_id not in living(project):  # its executor is dead
        recover(project)
        project.session.flush()
    return subjects


def still_going(project: Project, subjects: list[str]) -> list[str]:
    """Return those of `stop`'s runs and executors that have not ended yet."""
    alive = living(project)
    with project.reading() as db:
        going = [*alive, *(run.id for run in runs.running(db) if run.executor_id in alive)]
    return [subject for subject in subjects if subject in going]


def _stoppable(run: Run) -> Run:
    if run.ended_at:
        raise ExecutorError(f"{run.id} has already ended ({run.outcome}). See `vc status`.")
    if run.is_manual:
        raise ExecutorError(f"{run.id} is a person's own command. Stop it there, with Ctrl+C.")
    return run
