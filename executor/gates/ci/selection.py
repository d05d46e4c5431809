"""Choose among the checks of all jobs, so that each thing is checked once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from executor.gates.ci import services, steps
from executor.gates.ci.model import Check, Install, Job, Kind, Service, Unused

# Jobs that repeat the checks under other conditions, or that take far longer.
SPECIAL_JOB = re.compile(
    r"nightly|beta|msrv|minim|min.?version|lowest|oldest|external|miri|cross|wasm|musl|alpine"
    r"|coverage|sanitiz|valgrind|e2e|docs?\b|release|bsd|no.?std|pypy"
    r"|reproducib|compat|native.image|graal|legacy|\bold|multiple|examples?\b|preview",
    re.IGNORECASE,
)
TASK = re.compile(r"(?:(?:p?npm|yarn|bun)(?: run)?|make|just) [a-z:_-]+")
VERSION = re.compile(r" \+\S+|\d+(?:\.\d+)+")
OTHER_PURPOSE = re.compile(
    r"\b(?:bench(?:marks?)?|perf|fuzz\w*|codeql|codspeed|copilot|autofix|downstream)\b",
    re.IGNORECASE,
)
# What a job does to check something other than the plain project.
SPECIAL_STEP = re.compile(
    r"(?:until|while) .*curl|sysctl|docker.compose .*up|\bsed -i|(?:p?npm|yarn) add|\bcross "
)


@dataclass
class Selection:
    root: Path
    checks: list[Check] = field(default_factory=list)
    installs: list[Install] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)

    def add(self, entries: Iterable[Job | Unused], *, fill_gaps: bool = False) -> None:
        """Take the checks of ordinary jobs, then from the others each kind still missing."""
        entries = list(entries)
        self.unused += (entry for entry in entries if isinstance(entry, Unused))
        jobs = [entry for entry in entries if isinstance(entry, Job)]
        for job in sorted(jobs, key=lambda job: (_is_special(job), job.spare)):
            self._add(job, fill_gaps or _is_further(job))

    def _add(self, job: Job, fill_gaps: bool) -> None:
        if purpose := OTHER_PURPOSE.search(job.source.rpartition("/")[2]):
            why = f"its name, {purpose[0]}, is not that of a check"
            self.unused.append(Unused(job.source, "the job", why))
            return
        found = list(steps.read(job, self.root))
        started = services.started_by(job, self.root)
        names = tuple(dict.fromkeys(service.name for service in started))
        covered = {each for check in self.checks if not check.is_guess for each in _covers(check)}
        count = len(self.checks)
        follows_build = False
        for each in found:
            if isinstance(each, Check):
                is_spare = fill_gaps and (each.is_guess or _covers(each) <= covered)
                check = replace(each, services=names, follows_build=follows_build)
                is_spare &= not (_is_further(job) and self._is_another_linter(check))
                self._add_check(check, job, is_spare=is_spare and not _is_own_task(each, job))
                follows_build |= "build" in each.kinds
            elif isinstance(each, Unused) and (each.is_check or not job.spare):
                self.unused.append(each)
        if added := {(check.source, check.command) for check in self.checks[count:]}:
            self.unused = [each for each in self.unused if (each.source, each.what) not in added]
            self.installs += [
                each for each in found if isinstance(each, Install) and each not in self.installs
            ]
        elif not job.spare:
            done = {each.command for each in self.installs}
            self.unused += (
                Unused(job.source, each.command, "its job gives no gate")
                for each in found
                if isinstance(each, Install) and each.command not in done
            )
        if added or not job.spare:
            self.services += started

    def _is_another_linter(self, check: Check) -> bool:
        """Tests may be run in many ways, but each linter finds faults of its own."""
        is_new = bool(check.needs) and all(check.needs != old.needs for old in self.checks)
        return is_new and not check.follows_build and {"build", "test"}.isdisjoint(check.kinds)

    def _add_check(self, check: Check, job: Job, *, is_spare: bool) -> None:
        if any((check.command, check.cwd) == (old.command, old.cwd) for old in self.checks):
            return
        if not is_spare:
            self.checks.append(check)
        elif not any(_is_alike(check, old) for old in self.checks):
            why = steps.UNKNOWN if check.is_guess else "another check of its kind is used"
            self.unused.append(Unused(job.source, check.command, why, _is_further(job)))


def _covers(check: Check) -> set[tuple[Kind, str]]:
    return {(kind, check.cwd) for kind in check.kinds}


def _is_alike(one: Check, other: Check) -> bool:
    return (one.cwd, VERSION.sub("", one.command)) == (other.cwd, VERSION.sub("", other.command))


def _is_own_task(check: Check, job: Job) -> bool:
    """Whether a matrix runs another of the project's tasks, and not the same one in another way."""
    return job.spare and not _is_special(job) and bool(TASK.fullmatch(check.command))


def _is_further(job: Job) -> bool:
    return job.spare or _is_special(job)


def _is_special(job: Job) -> bool:
    differs = any(SPECIAL_STEP.search(step.script) for step in job.steps if not step.why_not)
    return differs or bool(SPECIAL_JOB.search(job.source.rpartition("/")[2]))
