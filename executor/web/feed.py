"""File a client's tasks, and turn the events about them into messages."""

from executor.backlog import is_parked
from executor.errors import UsageError
from executor.operations.launch import title_of
from executor.outcome import CLOSING
from executor.project import Project
from executor.web.messages import Init
from storage.database import Connection
from storage.ledger import events, runs
from storage.ledger.events import Event, EventKind, RunStage
from storage.model import CLOSED, Issue, Json
from storage.tracker import filing, lookup

URGENT = 0  # someone is waiting for it, so it goes ahead of the backlog
PAGE = 200


class Feed:
    """A client's position in the event log, and the issues whose results it awaits."""

    def __init__(self, project: Project, init: Init) -> None:
        self._project = project
        self._watching = init.watch
        self._at_work: set[str | None] = set()  # the runs whose agent has yet to complete
        with project.reading() as db:
            last = max((event.id or 0 for event in events.recent(db, limit=1)), default=0)
            self.position = last if init.after is None else min(init.after, last)
            self.awaited = {_resolve_id(db, it) for it in init.issues or ()}
            if init.issues is None and init.after is not None:
                self.awaited = _unanswered(db, self.position)
            for issue_id in self.awaited:
                for event in events.recent(db, issue_id=issue_id):
                    if (event.id or 0) <= self.position:
                        self._track_agent(event)

    def file(self, content: str) -> Issue:
        if not (text := content.strip()):
            raise UsageError("The task is empty. Say in `content` what is to be done.")
        title, person = title_of(text), self._project.user
        with self._project.session.writing() as db:
            issue = filing.file_issue(db, title, actor=person, description=text, priority=URGENT)
            message = f"{person} filed: {issue.title}"
            events.record(db, self._project.event(EventKind.TASK_FILED, message, issue_id=issue.id))
        self.awaited.add(issue.id)
        return issue

    def next_messages(self) -> list[Json]:
        """Return the next messages. A result comes only after every event that led to it."""
        with self._project.reading() as db:
            page = events.after(db, self.position, limit=PAGE)
            messages = []
            for event in page:
                self.position = event.id or self.position
                if event.issue_id in self.awaited or self._watching:
                    kind = self._track_agent(event) if event.issue_id in self.awaited else "event"
                    messages.append(event.as_json() | {"type": kind, "event_id": event.id})
            if len(page) == PAGE:
                return messages
            for issue_id in sorted(self.awaited):
                if _has_ended(issue := lookup.find(db, issue_id)):
                    self.awaited.remove(issue_id)
                    messages.append(_result(db, issue_id, issue) | {"event_id": self.position})
        return messages

    def _track_agent(self, event: Event) -> str:
        """Record whether the event starts or ends an agent's work, and return its message type."""
        if event.stage in (RunStage.WORK, RunStage.REPAIR):
            self._at_work.add(event.run_id)
            return "agent_start"
        if event.kind in (EventKind.STAGE, EventKind.RUN_ENDED) and event.run_id in self._at_work:
            self._at_work.remove(event.run_id)
            return "agent_complete"
        return "progress"


def _resolve_id(db: Connection, issue_id: str) -> str:
    """Return the issue's full id. A deleted issue that has events still gets a result."""
    has_events = events.recent(db, issue_id=issue_id, limit=1)
    return issue_id if has_events else lookup.get(db, issue_id).id


def _unanswered(db: Connection, position: int) -> set[str]:
    """Return the tasks filed over a socket that had not ended at this position in the log."""
    filings = events.recent(db, kinds=[EventKind.TASK_FILED])
    filed = {event.issue_id for event in filings if event.issue_id}
    return {
        issue_id
        for issue_id in filed
        if not _has_ended(lookup.find(db, issue_id))
        or events.after(db, position, issue_id=issue_id, limit=1)
    }


def _has_ended(issue: Issue | None) -> bool:
    return issue is None or issue.status == CLOSED or is_parked(issue)


def _result(db: Connection, issue_id: str, issue: Issue | None) -> Json:
    last = next(reversed(runs.of_issue(db, issue_id)), None)
    if issue is None:
        status, message = "deleted", "It was deleted."
    elif issue.status == CLOSED:
        status, message = "closed", issue.text("close_reason") or "It was closed."
    else:
        status, message = "parked", (last and last.detail) or "It waits for you."
    return {
        "type": "result",
        "issue": issue_id,
        "status": status,
        "success": bool(status == "closed" and last and last.outcome in CLOSING),
        "message": message,
        "run": last and last.as_json(),
    }
