"""Work that a person sent back: what they asked for, and the landings withdrawn because of it.

A request is stored on the run whose work it is about. A withdrawn landing keeps its `commit_id`
until a rebuild has taken it off the target.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from storage import times
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.outcomes import Outcome
from storage.ledger.runs import Run
from storage.tracker.readiness import unfinished

CI = "(CI)"  # the `person` of a request that failed checks made
LEAVING = "withdrawn_for IS NOT NULL AND commit_id IS NOT NULL AND accepted_at IS NULL"
# On the issue `i`. Its landing was withdrawn for another issue, and returns after that one and
# after the landings that stood between them.
AWAITS_REVISION = f"""EXISTS (
    SELECT 1 FROM runs ours WHERE ours.issue_id = i.id AND ours.withdrawn_for != i.id
      AND NOT EXISTS (SELECT 1 FROM runs WHERE issue_id = i.id AND attempt > ours.attempt
                        AND (errand IS NULL OR commit_id IS NOT NULL))
      AND (EXISTS (SELECT 1 FROM issues revised
                   WHERE revised.id = ours.withdrawn_for AND {unfinished("revised")})
        OR EXISTS (SELECT 1 FROM runs ahead JOIN issues its ON its.id = ahead.issue_id
                   WHERE ahead.withdrawn_for = ours.withdrawn_for
                     AND ahead.withdrawn_at = ours.withdrawn_at AND ahead.ended_at < ours.ended_at
                     AND its.id != i.id AND its.status IN ('open', 'in_progress')
                     AND NOT EXISTS (SELECT 1 FROM runs WHERE issue_id = its.id
                                       AND withdrawn_at > ahead.withdrawn_at))))"""


class LineComment(NamedTuple):
    path: str  # from the repository's root
    line: int
    text: str
    quote: str = ""  # that line and its neighbours, numbered, as the person saw them

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.text}"


class ChangeRequest(NamedTuple):
    person: str
    at: int
    text: str  # about the change as a whole
    comments: Sequence[LineComment] = ()

    @property
    def words(self) -> str:
        """All that the person wrote, as the comment on the issue has it."""
        return "\n\n".join(filter(None, [self.text, *map(str, self.comments)]))


class Revision(NamedTuple):
    """What a person has asked of an issue since its work was last delivered."""

    requests: list[ChangeRequest]  # oldest first, and at least one
    follows: Run | None  # the landing that they are about, if it stays: the change is a follow-up
    in_pull_request: bool = False


def pending(db: Connection, issue_id: str) -> Revision | None:
    """Return the requests for changes that no landing or pull request has answered yet, if any."""
    recent = list(since_delivery(runs.of_issue(db, issue_id)))
    offered = next((place for place, run in enumerate(recent) if run.pull_request), len(recent))
    unanswered = reversed(recent[: offered + 1])
    requests = [request for run in unanswered for request in requests_on(run)]
    if not requests:
        return None
    last = recent[-1]
    follows = last if last.revised_at and last.is_standing else None
    return Revision(requests, follows, in_pull_request=offered < len(recent))


def is_sent_back(db: Connection, issue_id: str) -> bool:
    """Whether the issue is open because of a revision: its own, or of work that it built on."""
    return any(run.is_sent_back for run in since_delivery(runs.of_issue(db, issue_id)))


def since_delivery(history: Sequence[Run]) -> Iterator[Run]:
    """Yield an issue's ended runs, latest first, down to the last that landed or closed it."""
    for run in reversed(history):
        if run.ended_at:
            yield run
            if run.commit_id or run.withdrawn_at or run.outcome == Outcome.ALREADY_DONE:
                return


def saved_refs(history: Sequence[Run], run: Run) -> list[str]:
    """Return the refs of a run's saved work, after those of the parts withdrawn along with it."""
    parts = [it for it in history if it.withdrawn_at == run.withdrawn_at]
    return [it.saved_ref for it in (parts if run.withdrawn_at else [run]) if it.saved_ref]


def requests_on(run: Run) -> list[ChangeRequest]:
    return [
        ChangeRequest(person, at, text, [LineComment(*it) for it in comments])
        for person, at, text, comments in json.loads(run.change_requests or "[]")
    ]


def request_changes(db: Connection, run: Run, request: ChangeRequest) -> None:
    stored = json.dumps([*requests_on(run), request])
    runs.update(db, run.id, revised_at=request.at, change_requests=stored)


def withdraw(db: Connection, run_ids: Collection[str], revised_issue_id: str) -> None:
    """Have the next rebuild of the target leave these landings out."""
    now = times.now()
    for run_id in run_ids:
        runs.update(db, run_id, withdrawn_at=now, withdrawn_for=revised_issue_id)


def cancel_withdrawal(db: Connection, run_id: str) -> None:
    runs.update(db, run_id, withdrawn_at=None, withdrawn_for=None)


def withdrawn_with(db: Connection, run: Run) -> list[Run]:
    """Return the landings that were withdrawn for this run's issue at the same time as its own."""
    together = "withdrawn_for = :issue AND withdrawn_at = :moment"
    return runs.select(db, together, issue=run.issue_id, moment=run.withdrawn_at or 0)


def leaving(db: Connection) -> list[Run]:
    """Return the withdrawn landings that are still on their targets."""
    return runs.select(db, f"id IN (SELECT id FROM runs WHERE {LEAVING})")
