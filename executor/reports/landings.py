"""Landings as a person reviews them. Their order and the remarks on each are decided only here."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from executor.landing.sure import doubts_about
from executor.outcome import ManualAction, Outcome
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.evidence import Doubt, gravity
from storage.ledger.landings.commits import Commit
from storage.ledger.runs import Run
from storage.model import Issue, Json
from storage.tracker import lookup

PROVEN, APPROVED, SUBMITTED = "proven", "approved", "submitted"
REASSURING = (PROVEN, APPROVED, SUBMITTED)
Work = tuple[Commit | None, Run | None]


class Landing(NamedTuple):
    """A commit with what is known of it. Git and the ledger can each outlive the other's record."""

    commit: Commit | None
    run: Run | None
    issue_id: str | None
    issue: Issue | None
    remarks: list[str]

    @property
    def doubts(self) -> list[Doubt]:
        return doubts_about(self.commit, self.run)

    def as_json(self) -> Json:
        commit, run = self.commit, self.run
        return {
            "issue": self.issue_id,
            "title": self.issue.title if self.issue else "",
            "run": run.id if run else commit and commit.run_id,
            "outcome": run.outcome if run else Outcome.LANDED,
            "commit": commit.id if commit else run and run.commit_id,
            "subject": commit.subject if commit else None,
            "remarks": self.remarks,
            "doubts": [doubt.as_json() for doubt in self.doubts],
            "shown": list(run.shown.values()) if run else [],
        }


def with_runs(db: Connection, commits: Sequence[Commit]) -> list[Work]:
    known = {run.id: run for run in runs.with_ids(db, [it.run_id or "" for it in commits])}
    return [(commit, known.get(commit.run_id or "")) for commit in commits]


def for_review(db: Connection, work: Sequence[Work]) -> list[Landing]:
    """Return the work in the order in which to read it: by its gravest doubt, then as it landed."""
    ids = [run.issue_id if run else commit and commit.issue_id for commit, run in work]
    issues = lookup.find_all(db, filter(None, ids))
    landings = [
        Landing(commit, run, issue_id, issues.get(issue_id or ""), _remarks(commit, run))
        for (commit, run), issue_id in zip(work, ids, strict=True)
    ]
    return sorted(landings, key=lambda it: min((gravity(d.kind) for d in it.doubts), default=inf))


def _remarks(commit: Commit | None, run: Run | None) -> list[str]:
    if not run:
        return ["no record of its run" if commit and commit.run_id else "not landed by vc"]
    remarks = {
        "revert": run.is_undo,
        APPROVED: run.errand == ManualAction.APPROVE,
        SUBMITTED: run.errand == ManualAction.SUBMIT,
        "undone": run.undone_at,
        "sent back": run.revised_at,
        "still being checked": run.is_running and commit,
        "unverified": run.commit_id and not run.gates_passed,
        "in part": run.outcome == Outcome.PARTIAL,
        PROVEN: run.proven,
        "not proven": run.proven is False,
    }
    return [remark for remark, holds in remarks.items() if holds]
