"""Decide whether a call that gave no result is charged to its issue or to the environment."""

from dataclasses import dataclass
from itertools import takewhile

from executor.agents.protocol import AgentCall
from executor.configuration.durations import format_duration
from executor.outcome import Cause, RunResult, failed, interrupted, outage
from executor.process.running import KillReason
from executor.project import Project
from storage.ledger import calls, runs
from storage.ledger.calls import Usage
from storage.ledger.runs import Run

FREE_SILENCES = 3
SILENCE = "The model said nothing"  # earlier silences are found in the ledger by these words


@dataclass
class SilencePolicy:
    project: Project
    run: Run | None
    has_answered: bool = False  # in this conversation

    def has_worked(self) -> bool:
        """Whether this executor has had anything from an agent, which shows a working login."""
        with self.project.reading() as db:
            return self.has_answered or calls.any_worked(db, self.project.executor_id)

    def for_limit(self, call: AgentCall, cut: KillReason) -> RunResult:
        """Return the result of a call that reached `timeout` or `idle_timeout`."""
        settings, timed_out = self.project.settings, cut is KillReason.TIMED_OUT
        limit = format_duration(settings.timeout if timed_out else settings.idle_timeout)
        if call.retrying:
            return call.retrying
        if call.is_silent and not self._is_often_silent():
            return outage(f"{SILENCE} for {limit}. It may be out of quota, or unreachable.")
        if timed_out:
            return failed(Cause.TIMEOUT, f"The agent was still working after {limit}.")
        return failed(Cause.STALLED, f"The agent printed and changed nothing for {limit}.")

    def for_empty_answer(self, used: Usage) -> RunResult | None:
        """Return a login fault, since expired logins look like this, or None for a bad answer."""
        if used.input_tokens and (self.has_worked() or self._is_often_silent()):
            return None
        advice = "Its login may have expired. Log in again, then restart."
        return interrupted(Cause.LOGIN, f"{SILENCE}, and the agent gave no error. {advice}")

    def _is_often_silent(self) -> bool:
        """Whether this issue keeps getting silence. It may be the cause, so must block no other."""
        if self.run is None:
            return False
        with self.project.reading() as db:
            history = runs.of_issue(db, self.run.issue_id)
        counted = takewhile(lambda run: not run.parked, reversed(history))
        return sum((run.detail or "").startswith(SILENCE) for run in counted) >= FREE_SILENCES
