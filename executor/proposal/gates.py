"""Join what CI checks with what the toolchains offer."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from posixpath import basename

from executor.configuration.settings import GateSettings
from executor.gates.ci import Check, Ci, Unused
from executor.gates.detect import detect
from executor.proposal import flake8, languages
from executor.proposal.checkout import Checkout
from executor.proposal.coverage import Coverage
from executor.proposal.dependencies import Dependencies
from executor.proposal.project import Project, owner

ORDER = ("format", "lint", "typecheck", "check", "build", "test")  # cheap ones first
AT_THE_TOP = "the files at the top"  # the source of what has no manifest
LINTS = re.compile(r"lint|format|style|standard|static|type.?check", re.IGNORECASE)
OWN_ENVIRONMENT = 'export PATH="$PWD/.venv/bin:$PATH" && '


@dataclass(frozen=True)
class Proposed:
    gate: GateSettings
    source: str
    kinds: tuple[str, ...]
    needs: tuple[str, ...] = ()  # programs
    follows_build: bool = False


def choose_gates(
    checkout: Checkout, projects: list[Project], ci: Ci
) -> tuple[list[Proposed], list[Unused]]:
    """Take a pipeline's word, and add the tests that it misses. With none, toolchains go first."""
    from_ci = [_of_check(checkout, check, projects) for check in ci.checks]
    if ci.from_pipeline:
        chosen, unused = _with_missed_tests(checkout, projects, from_ci)
        chosen += _for_unread_jobs(projects, ci, chosen)
    else:
        chosen, unused = _with_missing_kinds([*_of_all(checkout, projects)], from_ci)
    ordered = _cheap_ones_first(_with_paths(Dependencies(checkout, projects), projects, chosen))
    return list(_named(ordered)), unused


def with_variables(command: str, variables: dict[str, str]) -> str:
    pairs = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
    return f"export {pairs} && {command}" if pairs else command


def _with_missed_tests(
    checkout: Checkout, projects: list[Project], from_ci: list[Proposed]
) -> tuple[list[Proposed], list[Unused]]:
    coverage = Coverage(checkout, projects, (it.gate for it in from_ci))
    tested = Coverage(checkout, projects, (it.gate for it in from_ci if "test" in it.kinds))
    chosen, unused = list(from_ci), []
    for project in projects:
        offered = list(_of_project(project))
        if not coverage.checks(project) and "test" in project.found.gates:
            chosen += offered
        elif not coverage.checks(project):
            unused += [Unused(it.source, it.gate.run, "CI does not run it") for it in offered]
        elif not tested.tests(project):
            chosen += [it for it in offered if "test" in it.kinds]
    return chosen, unused


def _for_unread_jobs(projects: list[Project], ci: Ci, chosen: list[Proposed]) -> list[Proposed]:
    """Let the toolchains stand in for the linters of a job that another repository defines."""
    unread = (f"{it.source} {it.why}" for it in ci.unused if it.why.startswith("it is defined in"))
    if not any(map(LINTS.search, unread)):
        return []
    had = {"build", "test", *(kind for it in chosen for kind in it.kinds)}
    return [it for project in projects for it in _of_project(project) if had.isdisjoint(it.kinds)]


def _with_missing_kinds(
    first: list[Proposed], offered: list[Proposed]
) -> tuple[list[Proposed], list[Unused]]:
    chosen, unused = list(first), []
    for it in offered:
        had = {kind for other in first for kind in other.kinds}
        if had.isdisjoint(it.kinds):
            chosen.append(it)
        elif all(it.gate.run != other.gate.run for other in chosen):
            unused.append(Unused(it.source, it.gate.run, "another gate does the same job"))
    return chosen, unused


def _of_all(checkout: Checkout, projects: list[Project]) -> Iterator[Proposed]:
    offered = [it for project in projects for it in _of_project(project)]
    yield from offered
    if not any("test" in it.kinds for it in offered):
        run = detect(checkout.root).gates.get("test")  # a makefile, or tests with no manifest
        if run and all(run != it.gate.run for it in offered):
            yield Proposed(GateSettings(name="test", run=run), AT_THE_TOP, ("test",))


def _of_project(project: Project) -> Iterator[Proposed]:
    found, top = project.found, project.workspace or project
    has_own_environment = project.language == languages.PYTHON and top is project
    prefix = OWN_ENVIRONMENT if has_own_environment and project.folder != "." else ""
    for kind, run in found.gates.items():
        junit = found.junit if kind == "test" else None
        gate = GateSettings(name=kind, run=prefix + run, cwd=project.folder, junit=junit)
        yield Proposed(gate, project.manifest, (kind,), (top.found.program,))


def _of_check(checkout: Checkout, check: Check, projects: list[Project]) -> Proposed:
    python = owner(projects, check.cwd, languages.PYTHON)
    is_there = python and not python.workspace and python.folder == check.cwd != "."
    command = flake8.without_environment(checkout, check.cwd, check.command)
    run = (OWN_ENVIRONMENT if is_there else "") + with_variables(command, check.env)
    name = check.kind if check.kind == "test" or len(check.kinds) == 1 else "check"
    gate = GateSettings(name=name, run=run, cwd=check.cwd)
    return Proposed(gate, check.source, check.kinds, check.needs, check.follows_build)


def _with_paths(
    dependencies: Dependencies, projects: list[Project], chosen: list[Proposed]
) -> list[Proposed]:
    """Add `paths`, and put each project after those that it needs."""
    folders = {it.folder for it in projects}
    if len(folders) < 2:
        return chosen
    needs = {it: dependencies.needed_by(it) for it in {it.gate.cwd for it in chosen} - {"."}}

    def scoped(it: Proposed) -> Proposed:
        cwd = it.gate.cwd
        # The gates of other projects may need what a build writes.
        is_needed = any(cwd in paths for other, paths in needs.items() if other != cwd)
        if cwd not in folders - {"."} or ("build" in it.kinds and (is_needed or at_top)):
            return it
        return replace(it, gate=it.gate.model_copy(update={"paths": dependencies.paths(cwd)}))

    at_top = any(it.gate.cwd == "." for it in chosen)
    manifests = {it.manifest for it in projects}
    return sorted(
        map(scoped, chosen),
        key=lambda it: len(needs.get(it.gate.cwd, ())) if it.source in manifests else 0,
    )


def _cheap_ones_first(chosen: list[Proposed]) -> list[Proposed]:
    """Sort by kind, but keep a job's order from its first build on: the rest may need it."""
    reached: dict[str, int] = {}
    ranks = []
    for it in chosen:
        earliest = reached.get(it.source, ORDER.index("build") if it.follows_build else 0)
        ranks.append(max(ORDER.index(it.kinds[-1]), earliest))
        if "build" in it.kinds or it.source in reached:
            reached[it.source] = ranks[-1]
    return [it for _, it in sorted(zip(ranks, chosen, strict=True), key=lambda pair: pair[0])]


def _named(chosen: list[Proposed]) -> Iterator[Proposed]:
    seen: Counter[str] = Counter()
    for it in {(it.gate.cwd, it.gate.run): it for it in chosen}.values():
        name = it.gate.name if it.gate.cwd == "." else f"{basename(it.gate.cwd)}-{it.gate.name}"
        seen[name] += 1
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        yield replace(it, gate=it.gate.model_copy(update={"name": name}))
