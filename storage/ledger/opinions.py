"""What the supervisor said: its assessments and its reviews."""

from storage import times
from storage.database import Connection


def record(db: Connection, run_id: str, phase: str, verdict: str, answer: str, about: str) -> None:
    """`about` identifies what was judged: the issue's wording, or the commit."""
    columns = {"phase": phase, "verdict": verdict, "answer": answer, "about": about}
    db.add("opinions", at=times.now(), run_id=run_id, **columns)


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
