"""Cut the log of an Actions job down to the steps that failed."""

import re

_TIME = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
_STEP = re.compile(r"(?m)^(?=##\[group\]Run )")
_UP_TO_LAST_ERROR = re.compile(r"(?s).*##\[error\][^\n]*")


def failed_steps(log: str) -> str:
    """Return each step that reports an error, or the whole log if none does."""
    log = _TIME.sub("", log.replace("\r\n", "\n"))
    failed = (_UP_TO_LAST_ERROR.match(step) for step in _STEP.split(log))
    return "\n".join(step[0] for step in failed if step) or log.strip()
