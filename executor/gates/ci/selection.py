"""Choose among the checks of all jobs, so that each thing is checked once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from executor.gates.ci import branches, services, steps
from executor.gates.ci.model import Check, Install, Job, Kind, Service, Unused

# Jobs that repeat the checks under other conditions, or that take far longer.
SPECIAL_JOB = re.compile(
    r"nightly|beta|msrv|minim|min.?version|lowest|oldest|external|miri|cross|wasm|musl|alpine"
    r"|coverage|sanitiz|valgrind|e2e|release|bsd|pypy"
    r"|reproducib|native.image|graal|legacy|\bold|multiple|preview",
    re.IGNORECASE,
)
# Jobs that check something else, and often need packages that the other checks do not.
SIDE_JOB = re.compile(r"docs?\b|no.?std|compat|examples?\b", re.IGNORECASE)
# Commands of which one is enough: they measure something, share a build folder or need the network.
CONFIGURED = r"\b(?:cmake|ctest|meson|ninja|configure)\b"
ONE_IS_ENOUGH = re.compile(rf"(?i:cov(?:er\w*)?\b|tarpaulin|jacoco|bench)|{CONFIGURED}|https?://")
NOT_PORTABLE = re.compile(r"(?i)\\|\.(?:exe|bat|cmd|ps1)\b|swift|xcode|mac|ios|win|msvc|visual")
TASK = re.compile(r"(?:(?:p?npm|yarn|bun)(?: run)?|make|just) [a-z:_-]+")
VERSION = re.compile(r" \+\S+|\d+(?:\.\d+)+| (?:--verbose|-v+|--locked)\b| --$")
PLATFORM = re.compile(r"\w+-(?:unknown|pc|apple|linux)-[\w-]+|(?:pypy)?\d+(?:\.\d+)+t?")
MANY_CHECKS = 8  # once a job has given so many, a further variant gives only its first test
JAVA_LEVEL = re.compile(
    r" -[DP] ?\S*(?i:compiler\.(?:source|target|release)|java\.?version)=[\d.]+"
)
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
        for job in sorted(jobs, key=_rank):
            if job.system and any("test" in check.kinds for check in self.checks):
                self.unused.append(Unused(job.source, "the job", f"it runs on {job.system}"))
            else:
                self._add(job, fill_gaps)

    def _add(self, job: Job, fill_gaps: bool) -> None:
        if purpose := OTHER_PURPOSE.search(job.source.rpartition("/")[2]):
            why = f"its name, {purpose[0]}, is not that of a check"
            self.unused.append(Unused(job.source, "the job", why))
            return
        found = list(steps.read(job, self.root))
        if job.system:
            found = [_on_linux(each, job) for each in found]
        may_add = not fill_gaps and self._stands_alone(job, found)
        fill_gaps |= _is_further(job) or self._configures_again(found)
        started = services.started_by(job, self.root)
        names = tuple(dict.fromkeys(service.name for service in started))
        covered = {each for check in self.checks if not check.is_guess for each in _covers(check)}
        if _is_repeat(job):  # what is tested is also built
            covered |= {("build", cwd) for kind, cwd in covered if kind == "test"}
        count = len(self.checks)
        follows_build = False
        new = self._new_ones(job, found) if may_add else []
        needed = 0  # how many of its steps lead up to its last gate
        for number, each in enumerate(found):
            if isinstance(each, Check):
                is_spare = fill_gaps and (each.is_guess or _covers(each) <= covered)
                before = len(self.checks)
                check = replace(each, services=names, follows_build=follows_build)
                is_spare &= not (_is_further(job) and self._is_another_linter(check))
                is_spare &= not (_is_own_task(each, job) or each in new)
                self._add_check(check, job, is_spare=is_spare)
                needed = number if len(self.checks) > before else needed
                follows_build |= "build" in each.kinds
            elif isinstance(each, Unused) and (not job.spare or self._is_news(each)):
                self.unused.append(each)
        if added := {(check.source, check.command) for check in self.checks[count:]}:
            self.unused = [each for each in self.unused if (each.source, each.what) not in added]
        self.installs += [
            it for it in found[:needed] if isinstance(it, Install) and it not in self.installs
        ]
        if not job.spare:
            done = {each.command for each in self.installs}
            self.unused += (
                Unused(job.source, each.command, "no gate follows it in its job")
                for each in found
                if isinstance(each, Install) and each.command not in done
            )
        if added or not job.spare:
            self.services += started

    def _stands_alone(self, job: Job, found: list[steps.Found]) -> bool:
        """Whether a job is no mere repeat, and works with the set-up that there is already."""
        done = {each.command for each in self.installs}
        installs = any(isinstance(it, Install) and it.command not in done for it in found)
        has_gaps = not job.spare and any(isinstance(it, Unused) and it.is_check for it in found)
        return not (installs or has_gaps or job.system or _is_repeat(job))

    def _configures_again(self, found: list[steps.Found]) -> bool:
        """Whether a job has a build folder of its own, and an earlier one is tested already."""
        tests = (it for it in self.checks if "test" in it.kinds)
        own = (it for it in found if isinstance(it, Check))
        return all(any(re.search(CONFIGURED, it.command) for it in each) for each in (tests, own))

    def _new_ones(self, job: Job, found: list[steps.Found]) -> list[Check]:
        checks = [it for it in found if isinstance(it, Check)]
        new = [it for it in checks if self._is_new(it, job)]
        tests = [it for it in new if "test" in it.kinds]
        if tests and sum(it.source == job.source for it in self.checks) >= MANY_CHECKS:
            new = tests[:1]
        return new + [it for it in checks if job.spare and self._was_skipped(it)]

    def _was_skipped(self, check: Check) -> bool:
        """Whether CI has a step for it in only some variants, since once is enough."""
        skipped = (it for it in self.unused if it.why.startswith("it runs only if"))
        is_usual = not (ONE_IS_ENOUGH.search(check.command) or "RUSTUP_TOOLCHAIN" in check.env)
        return is_usual and any(
            (it.source, it.what) == (check.source, check.command) for it in skipped
        )

    def _is_news(self, step: Unused) -> bool:
        """Whether a variant loses a check, other than one that is named for another platform."""
        named = (it for it in self.unused if it.is_check and it.source == step.source)
        plain = PLATFORM.sub("", step.what)
        return step.is_check and all(PLATFORM.sub("", it.what) != plain for it in named)

    def _is_new(self, check: Check, job: Job) -> bool:
        """Whether it checks what no gate does, such as other features or other tests."""
        if check.is_guess or ONE_IS_ENOUGH.search(check.command):
            return False
        if job.other_versions:  # whose flags may suit only those
            return all(_task(check) != _task(old) for old in self.checks)
        return not any(_is_alike(check, old) for old in self.checks)

    def _is_another_linter(self, check: Check) -> bool:
        """Tests may be run in many ways, but each linter finds faults of its own."""
        words = 2 if check.needs[:1] in (("cargo",), ("go",), ("mix",), ("deno",)) else 0
        used = [(old.needs, _task(old)[:words]) for old in self.checks]
        is_new = bool(check.needs) and (check.needs, _task(check)[:words]) not in used
        return is_new and not check.follows_build and {"build", "test"}.isdisjoint(check.kinds)

    def _add_check(self, check: Check, job: Job, *, is_spare: bool) -> None:
        if _identity(check) in map(_identity, self.checks):
            return
        if not is_spare:
            self.checks.append(check)
        elif not any(_is_alike(check, old) for old in self.checks):
            why = steps.UNKNOWN if check.is_guess else "another check of its kind is used"
            self.unused.append(Unused(job.source, check.command, why, _is_further(job)))


def _identity(check: Check) -> tuple[str, str]:
    """A job for each version of Java repeats one check, and the newest needs the newest JDK."""
    return JAVA_LEVEL.sub("", check.command), check.cwd


def _covers(check: Check) -> set[tuple[Kind, str]]:
    return {(kind, check.cwd) for kind in check.kinds}


def _rank(job: Job) -> tuple[bool, ...]:
    script = "\n".join(step.script for step in job.steps)
    is_half = ("cmake" in script) != ("ctest" in script)
    return bool(job.system), _is_special(job), job.spare, is_half


def _on_linux(found: steps.Found, job: Job) -> steps.Found:
    """Keep of a job for another system only the known commands that a POSIX shell reads alike."""
    if isinstance(found, Unused):
        return found
    if NOT_PORTABLE.search(found.command) or (isinstance(found, Check) and found.is_guess):
        return Unused(job.source, found.command, f"it runs on {job.system}", is_check=True)
    return found


def _task(check: Check) -> list[str]:
    return [word for word in VERSION.sub("", check.command).split() if word[0] != "-"][:2]


def _is_alike(one: Check, other: Check) -> bool:
    return (one.cwd, VERSION.sub("", one.command)) == (other.cwd, VERSION.sub("", other.command))


def _is_own_task(check: Check, job: Job) -> bool:
    """Whether a matrix runs another of the project's tasks, and not the same one in another way."""
    is_task = TASK.fullmatch(check.command) and not ONE_IS_ENOUGH.search(check.command)
    return job.spare and not _is_special(job) and bool(is_task)


def _is_further(job: Job) -> bool:
    return job.spare or bool(job.system) or _is_special(job)


def _is_special(job: Job) -> bool:
    return _is_repeat(job) or bool(SIDE_JOB.search(job.source.rpartition("/")[2]))


def _is_repeat(job: Job) -> bool:
    scripts = (branches.settled(step.script) for step in job.steps if not step.why_not)
    differs = any(map(SPECIAL_STEP.search, scripts))
    return differs or bool(SPECIAL_JOB.search(job.source.rpartition("/")[2]))
