"""The supervisor's stored assessments and reviews."""

from storage import times
from storage.database import Connection


def record(db: Connection, run_id: str, phase: str, verdict: str, answer: str, about: str) -> None:
    """Store an answer. `about` identifies what was judged: a wording, or a review's subject."""
    columns = {"phase": phase, "verdict": verdict, "answer": answer, "about": about}
    db.add("opinions", at=times.now(), run_id=run_id, **columns)


def is_found_incomplete(db: Connection, run_ids: list[str]) -> bool:
    """Whether the latest review of these runs' work said that much of the issue is left."""
    sql = "SELECT verdict FROM opinions WHERE run_id IN :ids AND phase = 'review' ORDER BY id DESC"
    return bool(db.value(sql, ids=run_ids) == "incomplete")


def latest(db: Connection, issue_id: str, phase: str, about: str) -> str | None:
    answer: str | None = db.value(
        """SELECT o.answer FROM runs r JOIN opinions o ON o.run_id = r.id
           WHERE r.issue_id = :issue AND o.phase = :phase AND o.about = :about
           ORDER BY o.id DESC LIMIT 1""",
        issue=issue_id,
        phase=phase,
        about=about,
    )
    return answer
