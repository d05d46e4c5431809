"""A client's tasks: filing them, and turning the ledger's events about them into messages."""

from executor.backlog import is_parked
from executor.errors import UsageError
from executor.operations.launch import title_of
from executor.outcome import CLOSING
from executor.project import Project
from executor.web.messages import Init
from storage.database import Connection
from storage.ledger import events, runs
from storage.ledger.events import Event, EventKind
from storage.model import CLOSED, Issue, Json
from storage.tracker import filing, lookup

TASK_FILED = EventKind.TASK_FILED
URGENT = 0  # someone is waiting for it, so it goes ahead of the backlog
PAGE = 200


class Feed:
    def __init__(self, project: Project, init: Init) -> None:
        self._project = project
        self._watching = init.watch
        self._at_work: set[str | None] = set()  # the runs whose agent has yet to complete
        with project.reading() as db:
            last = max((event.id or 0 for event in events.recent(db, limit=1)), default=0)
            self.position = last if init.after is None else min(init.after, last)
            self.awaited = {_known(db, it) for it in init.issues or ()}
            if init.issues is None and init.after is not None:
                self.awaited = _unanswered(db, self.position)
            for issue_id in self.awaited:
                for event in events.recent(db, issue_id=issue_id):
                    if (event.id or 0) <= self.position:
                        self._type_of(event)

    def file(self, content: str) -> Issue:
        if not (text := content.strip()):
            raise UsageError("The task is empty. Say in `content` what is to be done.")
        title, person = title_of(text), self._project.user
        with self._project.session.writing() as db:
            issue = filing.file_issue(db, title, actor=person, description=text, priority=URGENT)
            news = f"{person} filed: {issue.title}"
            events.record(db, self._project.event(TASK_FILED, news, issue_id=issue.id))
        self.awaited.add(issue.id)
        return issue

    def news(self) -> list[Json]:
        """The next messages. A result comes only after every event that led to it."""
        with self._project.reading() as db:
            page = events.after(db, self.position, limit=PAGE)
            messages = [message for event in page for message in self._tell(event)]
            if len(page) == PAGE:
                return messages
            for issue_id in sorted(self.awaited):
                if _has_ended(issue := lookup.find(db, issue_id)):
                    self.awaited.remove(issue_id)
                    messages.append(_result(db, issue_id, issue) | {"event_id": self.position})
        return messages

    def _tell(self, event: Event) -> list[Json]:
        self.position = event.id or self.position
        if event.issue_id not in self.awaited and not self._watching:
            return []
        kind = self._type_of(event) if event.issue_id in self.awaited else "event"
        return [event.as_json() | {"type": kind, "event_id": event.id}]

    def _type_of(self, event: Event) -> str:
        """An agent has completed once its run goes on to another stage, or ends."""
        if event.kind == "repair" or event.data.get("phase") == "work":
            self._at_work.add(event.run_id)
            return "agent_start"
        if event.kind in ("stage", "run_ended") and event.run_id in self._at_work:
            self._at_work.remove(event.run_id)
            return "agent_complete"
        return "progress"


def _known(db: Connection, issue_id: str) -> str:
    """A task that has been deleted is still owed its result."""
    return (
        issue_id if events.recent(db, issue_id=issue_id, limit=1) else lookup.get(db, issue_id).id
    )


def _unanswered(db: Connection, position: int) -> set[str]:
    """The socket's tasks that have not ended, or had not when that event was the last."""
    filed = {event.issue_id for event in events.recent(db, kinds=[TASK_FILED]) if event.issue_id}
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
