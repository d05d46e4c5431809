"""Gate landings that were replayed without another, to find the first that needs it."""

from bisect import bisect_left
from dataclasses import dataclass

from executor.errors import ExecutorError
from executor.gates.baseline import check_baseline
from executor.gates.plan import plan_gates
from executor.gates.runner import is_green
from executor.landing.accept_checks import Check, checks_due
from executor.landing.target import Commit
from executor.outcome import EndRun
from executor.project import Project
from storage.ledger.events import EventKind
from storage.terminal import counted

UNKNOWN = """\
There is no record of the gates that the later landings had, so nothing was {done}. Name them \
with --gate 'COMMAND', or do without with --no-gates."""
RED_ALREADY = """\
The target fails its gates with or without that work, so they cannot show what builds on it."""


@dataclass(frozen=True)
class TrialGates:
    """The gates that the landings were run with or, if `are_given`, those of the project."""

    project: Project
    are_given: bool = False
    done: str = "sent back"  # for a refusal, which says that nothing was

    def first_to_fail(self, landings: list[Commit], untouched: int, old_tip: str) -> int | None:
        """Return the position of the landing at which the gates turn red, if the last is red.

        The first `untouched` were not replayed. None is blamed if the old tip fails as well.
        """
        if untouched == len(landings):
            return None
        later = counted(len(landings) - untouched, "later landing")
        self.project.log_event(EventKind.TARGET, f"Trying {later} without the work left out.")
        if not (check := self._failing(landings)):
            return None
        if self._fails(check, old_tip):
            self.project.warn(RED_ALREADY)
            return None
        last = len(landings) - 1
        return bisect_left(
            range(last), True, lo=untouched, key=lambda at: bool(self._failing(landings[: at + 1]))
        )

    def _failing(self, landings: list[Commit]) -> Check | None:
        return next((it for it in self._due(landings) if self._fails(it, landings[-1].id)), None)

    def _due(self, landings: list[Commit]) -> list[Check]:
        if self.are_given:
            plan = plan_gates(self.project)
            return [] if is_green(self.project, plan, landings[-1].id) else [(self.project, plan)]
        try:
            return checks_due(self.project, landings)
        except ExecutorError as error:
            raise ExecutorError(UNKNOWN.format(done=self.done)) from error

    def _fails(self, check: Check, commit: str) -> bool:
        project, plan = check
        try:
            return bool(plan.gates and check_baseline(project, plan, commit))
        except EndRun as end:
            raise ExecutorError(f"Nothing was {self.done}. {end.ending.detail}") from end
