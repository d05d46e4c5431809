"""The supervisor's reviews, found by the change that they were about."""

from typing import NamedTuple

from storage.database import Connection


class Subject(NamedTuple):
    """What a review was about. Its text is the `about` that `assessments.record` stores."""

    change: str  # a fingerprint, which stays the same on another parent
    task: str  # a digest of what the change was judged against
    commit: str

    def __str__(self) -> str:
        return " ".join(self)


class StoredReview(NamedTuple):
    subject: Subject
    verdict: str
    answer: str


def latest(db: Connection, issue_id: str, change: str) -> StoredReview | None:
    """Return the last review of this very change, in any run of the issue."""
    rows = db.rows(
        """SELECT o.about, o.verdict, o.answer FROM runs r JOIN opinions o ON o.run_id = r.id
           WHERE r.issue_id = :issue AND o.phase = 'review' AND o.about LIKE :change
           ORDER BY o.id DESC LIMIT 1""",
        issue=issue_id,
        change=f"{change} %",
    )
    return next((StoredReview(Subject(*about.split()), *rest) for about, *rest in rows), None)
