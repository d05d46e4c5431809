"""The landings that a rebuild leaves off the target, and why, in a trial or for real."""

from typing import Literal, NamedTuple

from executor.landing.removal import kept_ref, removals
from executor.landing.replay import Rebuild
from executor.landing.target import Commit, Target
from executor.project.store import Store
from storage.ledger.runs import Run
from storage.model import Json

Reason = Literal["conflict", "lost", "undone"]
WHY = {
    "conflict": "it conflicts with {base} in {files}",
    "lost": "git no longer has its commit",
    "undone": "a landing and its undo go together, and one no longer applies or is lost",
}


class Dropped(NamedTuple):
    commit: str | None
    run_id: str | None
    issue_id: str | None
    subject: str | None  # unknown if the commit is lost
    reason: Reason
    why: str
    conflicts: tuple[str, ...] = ()
    saved_ref: str | None = None

    def __str__(self) -> str:
        subject = self.subject and f'"{self.subject}"'
        return f"{' '.join(filter(None, (self.issue_id, subject)))}: {self.why}"

    def as_json(self) -> Json:
        return {
            "commit": self.commit,
            "run": self.run_id,
            "issue": self.issue_id,
            "subject": self.subject,
            "reason": self.reason,
            "detail": self.why,
            "conflicts": list(self.conflicts),
            "saved_ref": self.saved_ref,
        }


def dropped_by(project: Store, target: Target, rebuild: Rebuild | None) -> list[Dropped]:
    """List what the rebuild drops. A lost landing that another machine will put back is not."""
    if not rebuild:
        return []
    with project.reading() as db:
        removed = {it.run_id for it in removals(db, target, rebuild, project.clone)}
    found, cancelled = rebuild.found, rebuild.cancelled
    return [
        *(_in_conflict(target, landing, files) for landing, files in rebuild.dropped.items()),
        *(_lost(run) for run in found.lost if run.id in removed | cancelled),
        *(_undone(it) for it in found.waiting if (it.run_id or it.id) in cancelled),
    ]


def _in_conflict(target: Target, it: Commit, files: list[str]) -> Dropped:
    why = WHY["conflict"].format(base=target.base_name, files=", ".join(files))
    return Dropped(
        it.id, it.run_id, it.issue_id, it.subject, "conflict", why, (*files,), kept_ref(it)
    )


def _lost(run: Run) -> Dropped:
    return Dropped(run.commit_id, run.id, run.issue_id, None, "lost", WHY["lost"])


def _undone(it: Commit) -> Dropped:
    return Dropped(it.id, it.run_id, it.issue_id, it.subject, "undone", WHY["undone"])
