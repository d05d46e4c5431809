"""Say why an issue that was just filed will not start."""

from executor.backlog import skipped
from executor.cluster.liveness import living
from executor.project import Project
from storage.ledger import intents, requests, runs
from storage.ledger.requests import EVERYONE, Ask
from storage.tracker import queries
from storage.tracker.queries import Filter

NO_EXECUTOR = "No executor is running, so it waits. Start one with `vc execute`."


def why_it_waits(project: Project, issue_id: str) -> str | None:
    """Return every reason, since mending one alone would not start it."""
    alive = set(living(project))
    with project.reading() as db:
        running = runs.running(db)
        if any(run.issue_id == issue_id for run in running):
            return None
        alive -= {run.executor_id for run in running if run.is_manual}
        staying = [it for it in sorted(alive) if not requests.find(db, Ask.FINISH, it)]
        scopes = [intents.scope_of(db, it) for it in staying]
        only = [issue_id]
        reasons = [f"It cannot be taken yet ({why})." for _, why in skipped(db, Filter(ids=only))]
        if not alive:
            reasons.append(NO_EXECUTOR)
        elif not staying:
            reasons.append("The executor stops after its current runs, so it waits.")
        elif not any(queries.count(db, it._replace(ids=only)) for it in scopes if not it.ids):
            reasons.append(_out_of_scope(issue_id, scopes))
        if pause := requests.find(db, Ask.PAUSE, EVERYONE):
            reasons.append(f"{pause.person} paused the work, so it will not start until resumed.")
    return " ".join(reasons) or None


def _out_of_scope(issue_id: str, scopes: list[Filter]) -> str:
    if labels := sorted({label for it in scopes if not it.ids for label in it.any_labels or ()}):
        return (
            f"It will not start: the executor takes only issues labelled {' or '.join(labels)}. "
            f"To add that: `bd label add {issue_id} {labels[0]}`."
        )
    return "It will not start: the executor works only on the issues that it was given."
