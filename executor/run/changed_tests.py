"""What speaks against a change's treatment of the old tests, and the rule for what then lands."""

from dataclasses import dataclass, field
from typing import Literal

from storage.ledger.evidence import DoubtKind


@dataclass
class ChangedTests:
    policy: Literal["review", "hold", "allow"]  # `changed_tests` under [guard]
    doubts: dict[DoubtKind, list[str]] = field(default_factory=dict)
    particulars: list[str] = field(default_factory=list)  # such as the output of failed gates
    tree: str = ""  # where old tests failed unnamed, for want of a better way to know them again
    judged_with: str = ""  # the parent whose tests last judged the new code, if any had to
    passed_on: tuple[str, str] | None = None  # a parent, and the new code with that parent's tests
    compared_with: str = ""  # the parent whose list of tests was last compared with the draft's
    is_approved: bool = False  # by a supervisor that was shown all of this

    @property
    def details(self) -> list[str]:
        return [it for kind in DoubtKind for it in self.doubts.get(kind, ())]

    @property
    def identity(self) -> list[str]:
        """What an earlier review must have been shown, for its approval to count."""
        return [*self.details, self.tree] if self.details else []

    def objections(self, *, supposing_approval: bool = False) -> list[str]:
        """Return the doubts, if they keep the change from landing."""
        is_waived = self.policy == "review" and (self.is_approved or supposing_approval)
        return [] if is_waived or self.policy == "allow" else self.details
