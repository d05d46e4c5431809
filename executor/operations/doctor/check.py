"""The result of one of `vc doctor`'s checks."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.outcome import EndRun
from storage.doctor.findings import Finding
from storage.model import Json
from storage.terminal import some_of

MOST_NAMED = 10
Status = Literal["ok", "note", "warning", "skipped", "failed"]


class Check(NamedTuple):
    name: str
    status: Status
    detail: str
    cure: str = ""
    subjects: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return self.status != "failed"

    def as_json(self) -> Json:
        said = {"detail" if self.ok else "problem": self.detail, "cure": self.cure or None}
        state = {"check": self.name, "ok": self.ok, "status": self.status}
        return state | said | {"subjects": self.subjects}


def attempt(name: str, cure: str, look: Callable[[], str]) -> Check:
    """Run `look` as a check. It passes with the text returned, or fails with the error raised."""
    try:
        return Check(name, "ok", look())
    except (ExecutorError, EndRun, *ENVIRONMENT_FAULTS) as fault:
        return Check(name, "failed", str(fault), cure)


def of_finding(finding: Finding) -> Check:
    if not finding.subjects:
        return Check(finding.check, "ok", "")
    return Check(finding.check, "failed", in_words(finding), finding.cure, finding.subjects)


def in_words(finding: Finding) -> str:
    return f"{finding.problem}: {some_of(finding.subjects, MOST_NAMED)}."
