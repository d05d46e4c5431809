"""Classify an agent program's errors: login, quota, outage, configuration or the agent's own."""

import re

from executor.outcome import Cause, RunResult, failed, interrupted, out_of_quota, outage

BAD_REQUEST = r"invalid_request_error|context.(window|length)"
NO_LOGIN = r"\b40[13]\b|unauthorized|authenticat|AuthError|api.?key|missing environment variable"
NO_LOGIN += r"|(log|sign).?in again"
NO_QUOTA = r"\b429\b|too many requests|(rate|usage).limit|resource.exhausted"
NO_CREDIT = r"\b402\b|quota exceeded|billing|credit|spend cap|upgrade to plus"
NO_MODEL = r"\b404\b|model.?not.?found|model is not supported|model \S+ does not exist"
OUTAGE = r"\b(408|5(0[0234]|2\d))\b|high demand|overloaded|at capacity|unavailable|timed out"
OUTAGE += r"|connect|fetch failed|reading the server response"


def fault_in_error(program: str, error: str, log_in: str) -> RunResult:
    """Classify an error that has no code by its text. Never pass anything that the model said."""

    def says(pattern: str) -> bool:
        return re.search(pattern, error, re.IGNORECASE) is not None

    if says(NO_QUOTA):  # first, since it may name the key that is limited
        return transient_fault(program, error)
    if says(NO_LOGIN):
        return not_logged_in(program, f"{log_in} It said: {error}")
    if says(NO_CREDIT):
        return cannot_bill(program, error)
    if says(NO_MODEL):
        return no_such_model(program, error)
    if says(OUTAGE) and not says(BAD_REQUEST):
        return transient_fault(program, error)
    return ended_with(program, error)


def transient_fault(program: str, error: str) -> RunResult:
    """Classify an error that is known to be temporary, such as one that the program retries."""
    if re.search(NO_QUOTA, error, re.IGNORECASE):
        return out_of_quota(f"{program} is out of quota. {error}")
    return outage(f"{program} cannot reach its model. {error}")


def not_logged_in(program: str, cure: str) -> RunResult:
    return interrupted(Cause.LOGIN, f"{program} is not logged in. {cure}")


def cannot_bill(program: str, said: str) -> RunResult:
    return interrupted(Cause.LOGIN, f"{program} cannot bill: {said.rstrip('.')}. Add credit.")


def no_such_model(program: str, said: str) -> RunResult:
    hint = "Check its `model`, and its own configuration."
    return interrupted(Cause.ENVIRONMENT, f"{program} cannot use its model. {hint} It said: {said}")


def ended_with(program: str, what: str) -> RunResult:
    return failed(Cause.AGENT_ERROR, f"{program} ended with: {what}")


def never_started(program: str) -> RunResult:
    """Blame the environment, so that a wrong flag does not use up every issue's attempts."""
    hint = "Check its `command`, `model` and `args`, and its own configuration."
    return interrupted(Cause.ENVIRONMENT, f"{program} did not start. {hint}")
