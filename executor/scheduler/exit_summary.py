"""The executor's final message: why it exited, and what now waits for the user."""

from executor import backlog
from executor.landing.acceptance import count_waiting
from executor.landing.pull_branches import is_unopened
from executor.run.context import ExecutorContext
from storage.ledger import runs
from storage.ledger.forge import health
from storage.terminal import counted
from storage.tracker import queries
from storage.tracker.queries import Filter


def exit_summary(shift: ExecutorContext, scope: Filter, reason: str) -> str:
    lines = [reason]
    with shift.project.reading() as db:
        if scope.ids:
            lines += [f"{it.id} was left: {why}." for it, why in backlog.skipped(db, scope)]
        elif scope.any_labels and not queries.count(db, scope):
            lines.append(f"No issue has the label {' or '.join(scope.any_labels)}.")
        elif parked := queries.count(db, backlog.PARKED):
            lines.append(f"{counted(parked, 'issue')} waiting for you: vc inbox")
        offered = runs.awaiting_merge(db)
        unopened = sum(map(is_unopened, offered))
        for requests, state in ((len(offered) - unopened, "merged"), (unopened, "opened")):
            if requests:
                lines.append(f"{counted(requests, 'pull request')} not yet {state}: vc runs")
        if shift.project.settings.forge and health.get(db).problem:
            lines.append("The last sync with the forge failed: vc sync")
        unaccepted = runs.unaccepted(db, shift.target.name)
    if landings := count_waiting(shift.project, shift.target):
        if doubtful := sum(bool(run.doubts) and not run.is_sent_back for run in unaccepted):
            lines.append(f"{counted(doubtful, 'doubtful landing')} to read first: vc diff")
        lines.append(f"{counted(landings, 'landing')} waiting on {shift.target.name}: vc accept")
    return "\n".join(lines)
