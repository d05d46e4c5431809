"""Retry a refused login. Agents that refresh one token at the same time get a temporary 401."""

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential

from executor.agents.silent_calls import SilencePolicy
from executor.configuration.durations import format_duration
from executor.outcome import Cause, EndRun
from storage.ledger.events import EventKind

RETRIES = 3
FIRST_WAIT_SECONDS = 3.0


def retrying_login(policy: SilencePolicy) -> Retrying:
    project = policy.project

    def is_refusal(error: BaseException) -> bool:
        return isinstance(error, EndRun) and error.ending.cause is Cause.LOGIN

    def never_worked(state: RetryCallState) -> bool:
        """Whether the login is misconfigured. Workers that started together get one retry."""
        may_have_raced = project.settings.workers > 1 and state.attempt_number == 1
        return not (may_have_raced or policy.has_worked())

    def log_retry(state: RetryCallState) -> None:
        wait = format_duration(state.upcoming_sleep)
        words = f"The agent's login was refused. Trying again in {wait}"
        project.log_event(EventKind.AGENT, words, policy.run)

    return Retrying(
        retry=retry_if_exception(is_refusal),
        stop=lambda state: state.attempt_number > RETRIES or never_worked(state),
        wait=wait_exponential(FIRST_WAIT_SECONDS, exp_base=4),
        before_sleep=log_retry,
        sleep=project.stop.sleep,
        reraise=True,
    )
