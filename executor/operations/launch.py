"""`vc run` and `vc resume`: claim a new issue, or one whose run was stopped."""

import json
import re
from dataclasses import replace
from pathlib import Path

from executor import backlog
from executor.backlog import Claim
from executor.errors import ExecutorError, UsageError
from executor.operations.refusals import revise_hint
from executor.project.store import Store
from executor.run.context import ExecutorContext
from executor.scheduler import limits
from storage.database import Connection
from storage.ledger import events, runs, transitions
from storage.ledger.events import EventKind
from storage.model import BLOCKED, OPEN, Issue, Json
from storage.tracker import changes, lookup
from storage.tracker.queries import Filter

MAX_TITLE = 100
NAME = re.compile(r"(?!r-)\w[\w./-]{0,63}")


def file_and_claim(
    shift: ExecutorContext, text: str, name: str | None, flags: Json, db: Connection
) -> Claim:
    """Create an issue and claim it in one transaction, so that no other executor takes it."""
    if not (text := text.strip()):
        raise UsageError("The task is empty. Say what to do: vc run 'Quote commas in CSV cells'")
    if name is not None:
        _require_free(db, name)
    title = title_of(text)
    description = "" if title == text else text
    issue = changes.create(db, title, actor=shift.project.user, description=description)
    run, issue = _claim(shift, db, issue, flags)
    transitions.set_name(db, run.id, name)
    return Claim(replace(run, name=name), issue)


def hand_back_and_claim(
    shift: ExecutorContext, issue_id: str, answer: str, flags: Json, db: Connection
) -> Claim:
    project, issue = shift.project, lookup.get(db, issue_id)
    if issue.status not in (BLOCKED, OPEN):
        hint = revise_hint(db, issue)
        raise ExecutorError(f"{issue.id} is {issue.status}, so nothing waits to be resumed.{hint}")
    labels = backlog.without_parking(issue)
    issue = changes.move(db, issue, OPEN, why=answer.strip(), actor=project.user, labels=labels)
    for _, why in backlog.skipped(db, Filter(ids=[issue.id])):
        raise ExecutorError(f"{issue.id} cannot be taken: {why}. See `bd show {issue.id}`.")
    claim = _claim(shift, db, issue, flags)
    message = f"{project.user} handed {issue.id} back."
    events.record(db, project.event(EventKind.RETRY, message, claim.run))
    return claim


def flags_of_launch(project: Store, issue_id: str) -> Json | None:
    """Return the flags of the `vc run` that filed the issue, while its logs are kept."""
    with project.reading() as db:
        files = [_flags_file(project, run.id) for run in reversed(runs.of_issue(db, issue_id))]
    return next((json.loads(file.read_bytes()) for file in files if file.exists()), None)


def title_of(task: str) -> str:
    first = task.splitlines()[0].strip()
    return first if len(first) <= MAX_TITLE else f"{first[: MAX_TITLE - 1]}…"


def _claim(context: ExecutorContext, db: Connection, issue: Issue, flags: Json) -> Claim:
    project = context.project
    if reason := limits.daily_cap_reached(project) or limits.disk_nearly_full(project):
        raise ExecutorError(f"Nothing was started. {reason}")
    claim = backlog.claim(
        db, issue, project.executor_id, context.target.name, context.agent_name_for
    )
    project.logs(claim.run.id)
    _flags_file(project, claim.run.id).write_text(json.dumps(flags))
    return claim


def _flags_file(project: Store, run_id: str) -> Path:
    return Path(project.session.workspace.logs, run_id, "flags.json")


def _require_free(db: Connection, name: str) -> None:
    if not NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot be a name. Use up to 64 letters, digits and . _ / -, "
            "and do not start with `r-`, as a run's id does."
        )
    if holders := runs.with_name(db, name):
        raise UsageError(f"The name {name} is taken, by {holders[-1].issue_id}. Choose another.")
    if lookup.find(db, name):
        raise UsageError(f"The name {name} is an issue's id. Choose another.")
