"""Resolve a `RUN|ID` argument to an issue and its runs."""

from typing import NamedTuple

from executor.errors import UsageError
from storage.database import Connection
from storage.errors import UnknownIssue
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.model import Issue
from storage.terminal import well_formed
from storage.tracker import lookup


class Subject(NamedTuple):
    issue_id: str
    issue: Issue | None  # runs outlive a deleted issue
    runs: list[Run]

    @property
    def title(self) -> str:
        return self.issue.title if self.issue else ""


def find_subject(db: Connection, ref: str) -> Subject:
    """Return one run for a run's id, and all of the issue's runs for a name or an issue's id."""
    ref = well_formed(ref)
    if found := runs.matching(db, ref):
        issue_id = found[-1].issue_id
        chosen = [run for run in found if run.id == ref] or runs.of_issue(db, issue_id)
        return Subject(issue_id, lookup.find(db, issue_id), chosen)
    try:
        issue = lookup.get(db, ref)
    except UnknownIssue as unknown:
        raise UsageError(f"`vc runs` has no run {ref!r}, and {unknown}") from None
    return Subject(issue.id, issue, runs.of_issue(db, issue.id))


def issue_title(db: Connection, run: Run) -> str:
    """Return the title of a run's issue, which is empty once the issue has been deleted."""
    issue = lookup.find(db, run.issue_id)
    return issue.title if issue else ""
