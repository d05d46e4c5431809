"""Read the jobs that GitHub Actions runs for a pull request."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from executor.gates.ci import actions, portable, programs, services
from executor.gates.ci.documents import Unreadable, listed, load, mapping
from executor.gates.ci.expressions import UNKNOWN, holds, render
from executor.gates.ci.matrix import variants, versions
from executor.gates.ci.model import Job, Step, Unused
from executor.gates.detect.files import Table

MAX_STEPS = 500
MAX_JOBS = 2000
MAX_SPARES = 24
OTHER_SYSTEM = re.compile(r"windows|macos|\bmac\b|\bwin\b", re.IGNORECASE)
RARELY = re.compile(r"\blabels?\b|secrets\.|^[^|]*== *'\w+\[bot\]'[^|]*$")  # of conditions
PASSED_ON = re.compile(r"""(?m)^echo ["']?(\w+)=([^"'`\n]*?)["']? *>> *"?\$\{?GITHUB_ENV""")
LOGS_IN = re.compile(r"credentials|secrets|vault|/auth$|setup-env|azure/login")  # of actions
OPEN = {"*": UNKNOWN}


@dataclass(frozen=True)
class Scope:
    """What a job or a step inherits."""

    root: Path
    context: Table
    callers: tuple[str, ...] = ()
    cwd: str = "."

    def render(self, table: object) -> dict[str, str]:
        return {name: render(value, self.context) for name, value in mapping(table).items()}

    def within(self, section: Table) -> "Scope":
        env = self.context["env"] | self.render(section.get("env"))
        cwd = mapping(section, "defaults", "run").get("working-directory", self.cwd)
        return replace(self, context=self.context | {"env": env}, cwd=cwd)

    def calling(self, file: str, declared: Table, given: object) -> "Scope":
        if file in self.callers or len(self.callers) > 5:
            raise Unreadable(f"{file} calls itself, or is called through too many files")
        defaults = {name: mapping(about).get("default", "") for name, about in declared.items()}
        context = self.context | {"inputs": self.render(defaults | mapping(given))}
        return Scope(self.root, context, (*self.callers, file))

    def why_not(self, section: Table) -> str | None:
        if holds(section.get("continue-on-error", "false"), self.context):
            return "CI lets it fail"
        condition = " ".join(str(section.get("if", "true")).split())
        met = holds(condition, self.context)
        if met is False or (met is None and RARELY.search(condition)):
            return f"it runs only if {condition}"
        return None


def read(root: Path) -> Iterator[Job | Unused]:
    """Read the workflows for pull requests or, in a project that has none, those for pushes."""
    workflows = {}
    for path in sorted(root.glob(".github/workflows/*.y*ml")):
        file = path.relative_to(root).as_posix()
        try:
            workflows[file] = load(root, file)
        except Unreadable as error:
            yield Unused(file, "the file", str(error), is_check=True)
    events = {file: _event(workflow) for file, workflow in workflows.items()}
    wanted = (
        ("pull_request", "any push") if "pull_request" in events.values() else ("any push", "push")
    )
    for file, workflow in workflows.items():
        if events[file] in wanted:
            scope = Scope(root, _context(events[file]), (file,))
            yield from islice(jobs := _workflow(file, workflow, scope), MAX_JOBS)
            if next(jobs, None):
                yield Unused(file, "the rest", "it has too many jobs to read", is_check=True)
        elif events[file] != "workflow_call":
            yield Unused(file, "the workflow", "it does not run for pull requests")


def _event(workflow: Table) -> str:
    on = mapping(workflow, "on") or dict.fromkeys(map(str, listed(workflow.get("on"))))
    types = listed(mapping(on, "pull_request").get("types", "opened"))
    if "merge_group" in on or (
        "pull_request" in on and {"opened", "synchronize"} & {*map(str, types)}
    ):
        return "pull_request"
    push = mapping(on, "push")
    if "push" in on and ("tags" not in push or push.keys() & {"branches", "branches-ignore"}):
        return (
            "any push" if {"*", "**"} & {*map(str, listed(push.get("branches", "*")))} else "push"
        )
    return "workflow_call" if "workflow_call" in on else ""


def _context(event: str) -> Table:
    """Describe an ordinary change: from a branch of its own, with no labels and no inputs."""
    ref = {"pull_request": "refs/pull/1/merge", "any push": "refs/heads/topic"}.get(event)
    request = {"labels": {"*": {"name": []}}, "draft": False, "merged": False}
    details = {"inputs": {}, "schedule": "", "head_commit": OPEN | {"message": ""}}
    github = {
        "event_name": event.removeprefix("any "),
        "event": OPEN | details | {"pull_request": OPEN | request},
        "head_ref": "topic",
        "ref": ref or "refs/heads/main",
        "ref_name": ref.split("/", 2)[2] if ref else UNKNOWN,
        "sha": "HEAD",
        "ref_type": "branch",
        "workspace": "$GITHUB_WORKSPACE",
    }
    # Its workspace is really the folder above, but what is built there is as well built inside.
    runner = {"os": "Linux", "arch": "X64", "workspace": "$GITHUB_WORKSPACE"}
    return OPEN | {"github": OPEN | github, "runner": OPEN | runner, "env": {}, "inputs": {}}


def _workflow(file: str, workflow: Table, scope: Scope) -> Iterator[Job | Unused]:
    scope = scope.within(workflow)
    for name in mapping(workflow, "jobs"):
        job, source = mapping(workflow, "jobs", name), f"{file}: {name}"
        rows = variants(mapping(job, "strategy").get("matrix"))
        scopes = [replace(scope, context=scope.context | {"matrix": row}) for row in rows]
        scopes = [variant.within(job) for variant in scopes]
        usable = [variant for variant in scopes if not _why_not(job, variant)]
        usable = [variant for variant in usable if not _system(job, variant)] or usable[:1]
        if not usable:
            is_check = bool(job.get("environment")) and not scopes[0].why_not(job)
            is_check = is_check and not programs.RELEASING_NAME.search(source)
            yield Unused(source, "the job", str(_why_not(job, scopes[0])), is_check)
        try:
            for number, variant in enumerate(usable[:MAX_SPARES]):
                for found in _job(source, job, variant):
                    if not number:
                        yield found
                    elif isinstance(found, Job):
                        own, first = (versions(it.context["matrix"]) for it in (variant, usable[0]))
                        yield replace(found, spare=True, other_versions=not own <= first)
        except (Unreadable, OSError) as error:
            yield Unused(source, "the job", str(error), is_check=True)


def _system(job: Table, scope: Scope) -> str | None:
    system = OTHER_SYSTEM.search(render(job.get("runs-on"), scope.context))
    return system[0] if system else None


def _why_not(job: Table, scope: Scope) -> str | None:
    if job.get("environment"):
        return "it uses a deployment environment, with its secrets"
    return scope.why_not(job)


def _job(source: str, job: Table, scope: Scope) -> Iterator[Job | Unused]:
    if uses := str(job.get("uses", "")):
        if not uses.startswith("./"):
            raise Unreadable(f"it is defined in another repository, at {uses}")
        called = load(scope.root, file := uses.removeprefix("./"))
        inner = scope.calling(
            file, mapping(called, "on", "workflow_call", "inputs"), job.get("with")
        )
        yield from _workflow(file, called, inner)
        return
    declared = mapping(job, "services").values()
    images = [render(mapping(each).get("image", each), scope.context) for each in declared]
    used = (str(mapping(step).get("uses")) for step in listed(job.get("steps")))
    images += filter(services.KNOWN.search, used)
    steps = tuple(islice(_steps(job.get("steps"), scope), MAX_STEPS))
    if len(steps) == MAX_STEPS:
        raise Unreadable("it has too many steps to read")
    yield Job(source, steps, tuple(filter(None, images)), system=_system(job, scope))


def _steps(steps: object, outer: Scope) -> Iterator[Step]:
    lacking = None  # why the remaining steps cannot work in a clone of this repository
    home = "."  # where the job puts this repository
    failing = (it for it in listed(steps) if "exit 1" in str(mapping(it).get("run")))
    judged = re.findall(r"steps\.([\w-]+)\.outcome", str(list(failing)))
    for step in map(mapping, listed(steps)):
        scope = outer.within(step)
        inputs = scope.render(step.get("with"))
        action = str(step.get("uses", "")).partition("@")[0]
        is_judged_later = str(step.get("id")) in judged
        why_not = scope.why_not(step | {"continue-on-error": "false"} if is_judged_later else step)
        if why_not and "id" in step:  # so it has no outputs
            skipped: Table = outer.context.get("steps", OPEN) | {str(step["id"]): {}}
            outer = replace(outer, context=outer.context | {"steps": skipped})
        if LOGS_IN.search(action) and "secrets." in str(inputs) and not why_not:
            lacking = f"it needs a secret, which its job gives to {action}"
        if action == "actions/download-artifact" and not why_not:
            lacking = "it works on what another job built"
        elif action == "actions/checkout" and "${{" not in inputs.get("repository", "${{"):
            lacking = "its job checks out another repository"
        elif action == "actions/checkout":
            home = portable.folder(".", inputs.get("path", "."))
        else:
            for found in _step(step, action, inputs, scope):
                if not why_not:
                    outer = outer.within({"env": _passed_on(found.script, step, inputs)})
                cwd = portable.folder(".", found.cwd)
                yield replace(
                    found,
                    cwd="." + cwd.removeprefix(home) if f"{cwd}/".startswith(f"{home}/") else cwd,
                    why_not=why_not or found.why_not or lacking,
                    required=found.required and not why_not,
                )


def _passed_on(script: str, step: Table, inputs: dict[str, str]) -> dict[str, str]:
    """Return the variables that a step sets for later ones, with a choice of unstable Rust."""
    env = dict(PASSED_ON.findall(script))
    said = f"{script}\n{step.get('uses')}\ntoolchain@{inputs.get('toolchain')}"
    channel = re.search(r"(?:rustup default |toolchain@)((?:nightly|beta)[\d-]*)", said)
    return env | {"RUSTUP_TOOLCHAIN": channel[1]} if channel else env


def _step(step: Table, action: str, inputs: dict[str, str], scope: Scope) -> Iterator[Step]:
    env = scope.context["env"]
    if action.startswith("./"):
        files = (f"{action}/action.yml", f"{action}/action.yaml")
        file = next((file for file in files if (scope.root / file).is_file()), None)
        local = load(scope.root, file) if file else {}
        if not (steps := mapping(local, "runs").get("steps")):
            yield Step(action, why_not="it is an action with no steps to read")
        yield from _steps(steps, scope.calling(action, mapping(local, "inputs"), inputs))
    elif not action:
        shell = str(step.get("shell", "bash"))
        why_not = None if re.match(r"(ba)?sh\b", shell) else f"it is written for {shell}"
        cwd = render(step.get("working-directory", scope.cwd), scope.context)
        yield Step(render(step.get("run"), scope.context), cwd, env, why_not)
    elif command := actions.command(action.lower(), inputs):
        yield Step(command, inputs.get("working-directory", "."), env)
    elif actions.PREPARES.search(action.lower()):
        yield Step(action, why_not="it looks after CI's own machine", required=False)
    else:
        yield Step(action, why_not="it is an action with no known command")
