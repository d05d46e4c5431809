"""The one comment on a mirrored issue: where the work stands, and what a reply will do."""

import re
from collections.abc import Collection
from typing import NamedTuple

from executor import backlog
from executor.forge import text
from executor.outcome import last_work
from executor.sync.outbound import arrival
from executor.sync.outbound.wording import Quoter
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.forge import mirrors
from storage.ledger.forge.mirrors import Hold, Mirror
from storage.ledger.forge.outbox import Entry, Kind
from storage.ledger.outcomes import Cause, Outcome
from storage.ledger.runs import Run
from storage.model import BLOCKS, CLOSED, OPEN, PARENT_CHILD, TOMBSTONE, Issue
from storage.terminal import counted
from storage.tracker import dependencies, lookup

PARKED = text.marker("parked")  # tells a rebuilt database not to pay for the same run again
OFFERED = "**vc has opened a pull request:**"
ISSUE_ADDRESS = re.compile(r"https?://\S+/(?:issues|pulls?)/\d+")
ONLY_WRITERS = "Only replies from people with write access count."
TO_ANSWER = f"Reply here to answer, and vc carries on. {ONLY_WRITERS}"
TO_RETRY = f"Reply here with what to do differently, and vc tries again. {ONLY_WRITERS}"
TO_APPROVE = (
    "To accept it, run `vc diff {id}` and `vc approve {id}` where vc runs. "
    f"A reply here does not approve it: it sends the issue back to the agent. {ONLY_WRITERS}"
)
TO_RELABEL = "To have vc work from the text as it is now, remove the label and add it again."
STOPPED = {
    Hold.UNLABELLED: "the label was removed. Add it again to carry on.",
    Hold.UNTRUSTED: f"it was labelled or reopened without write access. {TO_RELABEL}",
    Hold.CLOSED: "the issue was closed. Reopen it to carry on.",
}


class Status(NamedTuple):
    body: str
    needs_person: bool = False


def entry(
    db: Connection, mirror: Mirror, quoter: Quoter, asked: Collection[str], arrived: Collection[str]
) -> Entry | None:
    """Return the comment that the issue should have, if any."""
    key, history = f"status:{mirror.number}", runs.of_issue(db, mirror.issue.id)
    is_new_here = not history and key not in asked  # so another database may know more of it
    if is_new_here and (mirror.hold in STOPPED or mirror.issue.status in (CLOSED, TOMBSTONE)):
        return None
    body, needs_person = _status(db, mirror, history, quoter, arrived)
    was_parked_there = needs_person and key not in asked and all(it.is_adopted for it in history)
    if (is_new_here or was_parked_there) and not mirror.hold:
        return Entry(key, mirror.number, body, Kind.PLACEHOLDER)
    return Entry(key, mirror.number, body, Kind.NOTICE if needs_person else Kind.COMMENT)


def _status(
    db: Connection, mirror: Mirror, history: list[Run], quoter: Quoter, arrived: Collection[str]
) -> Status:
    issue, run = mirror.issue, last_work(history)
    if landings := arrival.landings_of(db, issue):
        has_arrived = arrival.key_of(mirror.number, landings) in arrived
        return _landed(landings[-1], mirror, has_arrived)
    if mirror.hold in STOPPED:
        return Status(f"**vc has stopped:** {STOPPED[mirror.hold]}")
    if mirror.hold is Hold.EDITED:
        why = "the issue was edited after it was labelled"
        return Status(f"**vc has parked this:** {why}.\n\n{TO_RELABEL} A reply does nothing.", True)
    if backlog.is_parked(issue):
        return Status(f"{_parked(issue, run, quoter)}\n\n{PARKED}", True)
    if issue.status in (CLOSED, TOMBSTONE):
        return _closed(issue, run, quoter)
    if run and run.is_running:
        return Status("**vc is working on this.** Remove the label to stop it.")
    if run and run.is_awaiting_merge and issue.status != OPEN:
        if not (link := _pull_request(run)):
            return Status("**vc has a change ready,** and is about to open a pull request.")
        return Status(f"{OFFERED} {link}\n\nReview it there.")
    return Status(_waiting(db, issue))


def _landed(run: Run, mirror: Mirror, has_arrived: bool) -> Status:
    if link := _pull_request(run):
        return Status(f"**vc has finished this:** {link} was merged.")
    checked = "It passed the gates." if run.gates_passed else "It has not passed any gates."
    if has_arrived or mirror.hold not in (None, Hold.UNLABELLED):
        return Status(f"**vc has finished its change.** {checked}")
    return Status(
        f"**vc has a change ready** on its branch `{run.target}`. {checked}\n\n"
        "This issue closes when the change reaches the base branch here: "
        "run `vc accept` where vc runs, and push. A reply does nothing."
    )


def _parked(issue: Issue, run: Run | None, quoter: Quoter) -> str:
    said = (str(it.get("text")) for it in issue.comments[::-1] if it.get("author") == backlog.ACTOR)
    why = next(said, "It is waiting for a person.")
    if not (run and run.parked and run.detail and run.detail in why):
        link = run and run.is_awaiting_merge and _pull_request(run)
        about = f" Its pull request is {link}" if link else ""
        return f"**vc has parked this.**{about}\n\n{quoter.quote(why)}\n\n{TO_RETRY}"
    if run.cause is Cause.QUESTION:
        return f"**vc has a question.**\n\n{quoter.quote(run.detail)}\n\n{TO_ANSWER}"
    if run.outcome is Outcome.HELD and not run.pull_request:
        reason = quoter.quote(run.detail.replace(f" you: vc approve {issue.id}", " you."))
        return f"**vc has a change for review.**\n\n{reason}\n\n{TO_APPROVE.format(id=issue.id)}"
    reason = quoter.failure(run.detail)
    return f"**vc has parked this** after {counted(run.attempt, 'run')}.\n\n{reason}\n\n{TO_RETRY}"


def _closed(issue: Issue, run: Run | None, quoter: Quoter) -> Status:
    if run and run.outcome is Outcome.ALREADY_DONE:
        reason = quoter.quote(run.detail or "It is already done.")
        cure = "Close the issue if you agree. If not, remove the label and add it again."
        return Status(f"**vc found nothing to change.**\n\n{reason}\n\n{cure}\n\n{PARKED}", True)
    return Status("**vc has stopped:** the issue was closed in its own tracker.")


def _waiting(db: Connection, issue: Issue) -> str:
    if backlog.why_not_ours(db, issue) or issue.status != OPEN:
        return "**vc has this on hold** in its own tracker."
    blockers = lookup.find_all(db, issue.depends_on(BLOCKS)).values()
    parts = dependencies.dependents(db, issue.id, PARENT_CHILD)
    if awaited := [f"- {_name(it)}" for it in (*blockers, *parts) if it.status != CLOSED]:
        return "\n".join(["**vc has taken this,** and waits for:\n", *awaited])
    return "**vc has taken this,** and keeps this comment up to date. Remove the label to stop it."


def _name(issue: Issue) -> str:
    """Name a local issue by its id alone, since its title was not written for the public."""
    if mirror := mirrors.of(issue):
        return f"#{mirror.number}"
    stands_for = ISSUE_ADDRESS.findall(issue.title) if issue.type == "gate" else []
    return ", ".join(stands_for) or f"`{issue.id}`"


def _pull_request(run: Run) -> str | None:
    """Return its address. Until it is open, the run has only its branch."""
    return run.pull_request if "://" in (run.pull_request or "") else None
