"""The result of `vc revise`, as JSON and in words."""

from collections.abc import Iterator
from typing import NamedTuple

from storage.ledger.revisions import ChangeRequest
from storage.ledger.runs import Run
from storage.model import Json


class Revised(NamedTuple):
    run: Run  # whose work was sent back, as it is now
    request: ChangeRequest
    dependents: dict[Run, str]  # the later landings that left with it, each with the reason
    stays_because: str | None  # why a landing that is not accepted stays on the target
    not_taken_because: str | None

    @property
    def is_follow_up(self) -> bool:
        return self.run.is_standing and not self.run.withdrawn_at

    def as_json(self) -> Json:
        return {
            "issue": self.run.issue_id,
            "run": self.run.id,
            "withdrawn": bool(self.run.withdrawn_at),
            "follow_up": self.is_follow_up,
            "stays_because": self.stays_because,
            "saved_ref": self.run.saved_ref,
            "dependents": [
                {"issue": run.issue_id, "run": run.id, "why": why, "saved_ref": run.saved_ref}
                for run, why in self.dependents.items()
            ],
            "comments": [comment._asdict() for comment in self.request.comments],
            "not_taken_because": self.not_taken_because,
        }

    def describe(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        issue_id = self.run.issue_id
        yield f"Sent {issue_id} back. {self._fate()}".strip()
        if self.dependents:
            yield "These leave with it, are kept, and return after it:"
            yield from (f"  {run.issue_id} {why}" for run, why in self.dependents.items())
        for comment in (it for it in self.request.comments if not it.quote):
            yield f"Its work has no line {comment.path}:{comment.line}. The comment is passed on."
        if self.not_taken_because:
            yield f"{issue_id} is open again, but cannot be taken yet ({self.not_taken_because})."
        else:
            yield f"{issue_id} is open again. `vc execute` will take it."

    def _fate(self) -> str:
        run = self.run
        if self.stays_because:
            return f"Its landing stays, since {self.stays_because}. A further commit will follow."
        if self.is_follow_up:
            return "Its landing was accepted, so a further commit will follow."
        if run.is_standing:
            return f"Its landing leaves {run.target} once nobody has that branch checked out."
        left = f"Its landing has left {run.target}. " if run.withdrawn_at else ""
        kept = f"The agent starts from its work: git show {run.saved_ref}" if run.saved_ref else ""
        return left + kept
