"""Turn the steps of a job into checks and installs that work in a fresh clone."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from executor.gates.ci import branches, portable, programs, python_tasks, shell
from executor.gates.ci.effects import READING_ERRORS, Effects, effects, is_idle, unset_variables
from executor.gates.ci.model import KINDS, Check, Install, Job, Kind, Step, Unused

Found = Check | Install | Unused
ASSIGNS = re.compile(r"(export +)?([A-Za-z_]\w*)=(.*)", re.DOTALL)
LITERAL = re.compile(r"""[^\s"'$`\\]*|"[^"$`\\]*"|'[^']*'""")
ONE_VALUE = re.compile(r'"?\$\(.*\)"?|"[^"]*"|\S*')
ONLY_MOVES = re.compile(r"(?:cd|pushd)\s[^&]*(?:\|\|.*|>&\d)?", re.DOTALL)  # unlike `(cd a && b)`
BUILD_FOLDER = re.compile(r"(?:^|/)[_.]?(?:build|out)[\w-]*(?:/|$)")
WRITES = re.compile(r">>? *(?![>&]|/dev/|\"?\$\{?GITHUB_(?:OUTPUT|STEP_SUMMARY))\S")
INSTALLS_INSIDE = re.compile(r"""CMAKE_INSTALL_PREFIX\S*=["']?\$\{?(?:GITHUB_WORKSPACE|PWD)""")
FOR_LATER_STEPS = re.compile(r"GITHUB_(?:OUTPUT|STEP_SUMMARY|ENV|PATH)")
NEVER_FAILS = re.compile(
    r"\|\| *(?:true|:|exit 0|echo [^;&]*)$"
    r"|^[^;&|\n]* --(?:exit-zero|issues-exit-code[= ]0)[^;&|\n]*$"
)
RUNTIMES = {"pwsh": re.compile(r"\S+\.ps1\b"), "java": re.compile(r"(?:gradlew|mvnw)\b")}
UNKNOWN = "it is not a known check"
MAX_SCRIPT = 20_000
EVERYWHERE = {"HOME", "PATH", "PWD", "USER", "TMPDIR", "SHELL", "CI"}
# Secrets that only raise a rate limit, or reach a cache or a coverage service.
OPTIONAL_SECRET = re.compile(
    r"GITHUB_|GH_|CODECOV|COVERALLS|TURBO_|NX_|DEVELOCITY|GRADLE_|SONAR_|CACHIX|SCCACHE"
)
# A program that the project's manifest brings, other than those that talk to a forge or a store.
DEPENDENCY = re.compile(
    r"(?!.*\b(?:danger|fastlane|serve|server|install)\b)(?:\w+=\S* )*(?:php )?(?:\./)?"
    r"(?:(?:bundle|composer) exec |vendor/bin/|bin/(?:rails|rake) |rake "
    r"|(?:uv|poetry|pdm|hatch|pipenv) run )"
)
SET_UP_TASK = re.compile(r"make$|.*[ /](?:install|init|setup|deps|bootstrap)[\w.-]*$")
PLAIN_PIP = re.compile(r"(?:pip3? install|uv pip install|uv sync)[\w ./=,\[\]-]*")
CHANGES_DATABASE = re.compile(r"\bdb:|migrate")
# Python's tools work on the sources as well as on a package that was built from them.
WORKS_ON_SOURCES = re.compile(
    r"(?!.*(?:\bdist\b|wheelhouse|\.whl|find-links))"
    r".*\b(?:[tn]ox|pytest|unittest|mypy|pip install)\b"
)


def read(job: Job, root: Path) -> Iterator[Found]:
    """Yield each of the job's commands as a check, an install or a step that is not used."""
    is_for_elsewhere = False  # the job's main build is one that cannot run here
    for found in _with_own_steps(job, list(_read(job, root))):
        if isinstance(found, Unused):
            is_service = re.search(r"docker.compose .*up\b", found.what)
            is_foreign = found.why.startswith(("it needs Docker", "it builds for another"))
            is_for_elsewhere |= is_foreign and not is_service
        elif isinstance(found, Check) and is_for_elsewhere and found.kinds == ("build",):
            yield Unused(job.source, found.command, "it follows a build that is not used")
            continue
        yield found


def _with_own_steps(job: Job, found: list[Found]) -> Iterator[Found]:
    """Keep the project's own programs, such as code generators, in a job that is there to check.

    What they do is not known, so none is taken from a job that releases or needs a secret. A job
    that does nothing else is there for their exit code.
    """
    reasons = [it.why for it in found if isinstance(it, Unused) and it.is_check]
    checks = any(isinstance(it, Check) and not it.is_guess for it in found)
    releases = programs.RELEASING_NAME.search(job.source) or any("secret" in it for it in reasons)
    left_out = (it for it in found if isinstance(it, Unused))
    checks |= not any(it.is_check or re.search("publish|secret|known", it.why) for it in left_out)
    is_prepared = True  # no command so far was left out
    for it in found:
        if isinstance(it, Check) and it.is_guess:
            is_named = is_prepared and programs.CHECK_WORD.search(it.command)
            if releases or not (checks or is_named):
                it = Unused(it.source, it.command, UNKNOWN, is_check=True)
        is_prepared &= not (isinstance(it, Unused) and it.why == UNKNOWN)
        yield it


def _read(job: Job, root: Path) -> Iterator[Found]:
    unfinished = set()  # folders that the job makes, with a step that is not used
    installs_inside = any(INSTALLS_INSIDE.search(step.script) for step in job.steps)
    for step in job.steps:
        if len(step.script) > MAX_SCRIPT:
            yield Unused(job.source, step.script[:60], "it is too long to read", step.required)
    read = (it for step in job.steps if len(step.script) <= MAX_SCRIPT for it in _statements(step))
    for single, before in _with_tox_defaults(_with_comparisons(read), root):
        if single.why_not == "it works on what another job built" and single.required:
            on_sources = WORKS_ON_SOURCES.match(portable.with_same_work(single.script))
            single = replace(single, why_not=None) if on_sources else single
        if installs_inside and re.fullmatch(r"cmake --install \S+( --config \w+)?", single.script):
            _, folder, *rest = single.script.split()[1:]
            script = " ".join(["cmake --build", folder, *rest, "--target install"])
            single = replace(single, script=script)
        if os.path.isdir(root / single.cwd) or single.why_not:
            yield _judge(single, before, job.source, root)
            continue
        if single.cwd in unfinished or not BUILD_FOLDER.search(single.cwd):
            single = replace(single, why_not=f"it runs in {single.cwd}, which CI prepares")
        found = _judge(single, before, job.source, root)
        if isinstance(found, Unused):
            unfinished.add(single.cwd)
            yield found
        else:
            place = shlex.quote(found.cwd)
            command = f"mkdir -p {place} && cd {place} && {found.command}"
            yield replace(found, command=command, cwd=".")


def _statements(step: Step) -> Iterator[tuple[Step, list[str]]]:
    """Yield each command as a step of its own, with the assignments that must precede it."""
    step = replace(step, cwd=portable.folder(".", step.cwd))
    computed: dict[str, str] = {}  # the assignments that take a shell, by variable
    unread: list[str] = []  # those that run a command, and that no later command has taken along
    is_shell = not (step.why_not or "").startswith("it is written for")
    for statement in shell.statements(branches.settled(step.script)) if is_shell else [step.script]:
        words = next(shell.commands(statement), [""])
        assigned = ASSIGNS.fullmatch(statement)
        if shell.is_indivisible(statement) and (assigned or words[0] in ("cd", "pushd")):
            yield replace(step, script=statement), []
        elif assigned and LITERAL.fullmatch(assigned[3]):
            step = replace(step, env=step.env | {assigned[2]: assigned[3].strip("\"'")})
        elif assigned and (assigned[1] or ONE_VALUE.fullmatch(assigned[3])):
            if "runner.temp" not in statement:
                computed[assigned[2]] = statement
            unread += [statement] if _substitutes(statement) else []
        elif words[0] in ("cd", "pushd") and len(words) == 2 and ONLY_MOVES.fullmatch(statement):
            step = replace(step, cwd=portable.folder(step.cwd, words[1]))
        elif WRITES.search(statement) or not is_idle(statement):
            if programs.INSTALLS.match(shell.line(words)):
                statement = statement.partition(" || ")[0]  # the rest is a second try
            wanted = re.findall(r"\$\{?(\w+)", statement)
            before = [
                line
                for name, line in computed.items()
                if name in wanted or line.startswith("export")
            ]
            unread = [line for line in unread if line not in before]
            yield replace(step, script=statement), before
    required = step.required and not FOR_LATER_STEPS.search(step.script)
    for statement in unread:
        why_not = step.why_not or "only its output is kept"
        yield replace(step, script=statement, why_not=why_not, required=required), []


def _substitutes(assignment: str) -> bool:
    return "$(" in assignment or "`" in assignment


def _with_comparisons(
    statements: Iterator[tuple[Step, list[str]]],
) -> Iterator[tuple[Step, list[str]]]:
    """Join `git diff --exit-code` to the command before it: edits are undone between gates."""
    joined: list[tuple[Step, list[str]]] = []
    for step, before in statements:
        last, given = joined[-1] if joined else (Step("", why_not="none"), [])
        is_alike = last.cwd == step.cwd and not (last.why_not or step.why_not)
        is_alike &= "GITHUB_OUTPUT" not in step.script  # it only tells a later step
        if re.search(r"\$\(git (status|diff)", " ".join(before)) and "[ " in step.script:
            step, before = replace(step, script="git diff --exit-code"), []
        if is_alike and programs.COMPARES.match(step.script):
            joined[-1] = replace(last, script=f"{last.script} && {step.script}"), given
        else:
            joined.append((step, before))
    return iter(joined)


def _with_tox_defaults(
    statements: Iterator[tuple[Step, list[str]]], root: Path
) -> Iterator[tuple[Step, list[str]]]:
    """A plain `tox` is narrowed to one interpreter, so its other environments become steps."""
    for step, before in statements:
        yield step, before
        if portable.is_plain_tox(step.script) and not step.env.keys() & {"TOXENV", "TOX_ENV"}:
            with suppress(*READING_ERRORS):  # judging the step itself reports them
                for name in python_tasks.tox_defaults(root / step.cwd):
                    tied = python_tasks.is_tied(root / step.cwd, name)
                    why_not = "it is tied to one version of Python" if tied else step.why_not
                    script = portable.in_tox(step.script, name)
                    yield replace(step, script=script, why_not=why_not), before


def _judge(step: Step, before: list[str], source: str, root: Path) -> Found:
    def unused(why: str) -> Unused:
        is_check = step.required and _may_check(step, root)
        what = " && ".join([*filter(_substitutes, before), step.script])
        return Unused(source, " ".join(what.split()), why, is_check)

    if why := _ruled_out(step):
        return unused(why)
    env = portable.variables(step.env)
    script, env = portable.command(" && ".join([*before, step.script]), env, step.cwd)
    found = effects(script, root / step.cwd, root)
    if found.refusals == ["it rewrites files"]:
        script = portable.as_check(script)
        found = effects(script, root / step.cwd, root)
    if why := next(iter(found.refusals), None) or _lacks(script, step.env, env, found.variables):
        return unused(why)
    found.kinds |= _kinds_by_place(step)
    if " --notest" in script:
        return Unused(source, script, "it only prepares what tox prepares anyway")
    if not found.kinds and (installs := _installs_behind(script, found)):
        return Install(installs, source, step.cwd, env)
    commands = list(shell.commands(step.script))
    is_guess = not found.kinds and _is_own(step, found)
    if found.kinds or is_guess:
        if NEVER_FAILS.search(script):
            return replace(unused("CI does not wait for it to pass"), is_check=False)
        kinds = tuple(kind for kind in KINDS if kind in found.kinds) or _kinds_by_name(script)
        needs = _needs(script, env, found)
        run = portable.for_sh(script)
        return Check(run, source, step.cwd, env, kinds=kinds, needs=needs, is_guess=is_guess)
    only = shell.line(shell.launched(commands[0])) if len(commands) == 1 else ""
    is_install = programs.INSTALLS.match(only) or portable.is_tool_install(only)
    if is_install and not any(map(_substitutes, before)):
        script, _ = portable.command(step.script, env, step.cwd)
        script, tool = portable.install(script, posixpath.relpath(".", step.cwd))
        env = {} if script.startswith(("cp ", "mkdir ", "touch ")) else env
        return Install(script, source, step.cwd, env, tool=tool)
    return unused(UNKNOWN)


def _ruled_out(step: Step) -> str | None:
    """Say why a step is not used, whatever its command does."""
    if step.why_not:
        return step.why_not
    if re.search(r"^(/|~|\.\.)|\$", step.cwd):
        return f"it runs in {step.cwd}, which is not a folder of the repository"
    if step.script.endswith("&"):
        return "it starts a program in the background, which the checks may need"
    return None


def _installs_behind(script: str, found: Effects) -> str:
    """Return the pip commands of a task such as `make init`, for the set-up to aim at `.venv`."""
    lines = list(filter(programs.INSTALLS.match, found.lines))
    is_plain = found.is_own and SET_UP_TASK.match(script) and all(map(PLAIN_PIP.fullmatch, lines))
    installs = (portable.install(portable.with_same_work(line), ".")[0] for line in lines)
    return " && ".join(installs) if is_plain else ""


def _kinds_by_place(step: Step) -> set[Kind]:
    is_built_test = BUILD_FOLDER.search(step.cwd) and programs.BUILT_TESTS.match(step.script)
    return {"test"} if is_built_test else set()


def _kinds_by_name(script: str) -> tuple[Kind, ...]:
    """A program that is not known counts as a build, unless it is asked to test or to lint."""
    words = next((it for it in shell.commands(script) if it[0] != "cd"), ["cd"])
    arguments = " ".join(shell.launched(words)[1:2])
    return tuple(kind for kind in KINDS if programs.NAMES[kind].search(arguments))[-1:] or (
        "build",
    )


def _needs(script: str, env: dict[str, str], found: Effects) -> tuple[str, ...]:
    plugins = (f"cargo-{it[1]}" for it in map(programs.CARGO_PLUGIN.match, found.lines) if it)
    tools = (it[0] for it in map(programs.OUTSIDE_TOOL.match, found.lines) if it)
    runtimes = (name for name, runs in RUNTIMES.items() if any(map(runs.match, found.lines)))
    compilers = (word for name in ("CC", "CXX") for word in env.get(name, "").split()[:1])
    return tuple(dict.fromkeys((*shell.started(script), *plugins, *tools, *runtimes, *compilers)))


def _is_own(step: Step, found: Effects) -> bool:
    """Whether a step only runs the project's own code, with nothing that CI alone gives it."""
    is_for_tests = "test" in step.env.values() or "_ENV=test" in step.script
    is_brought = DEPENDENCY.match(step.script) and not programs.RELEASING_NAME.search(step.script)
    is_code = programs.OWN_CODE.match(step.script.removeprefix(".venv/bin/"))
    compiles = any(map(programs.COMPILES.match, found.lines))
    return (
        bool(found.is_own or is_brought or is_code or compiles)
        and (is_for_tests or not CHANGES_DATABASE.search(step.script))
        and not any(map(programs.FETCHES.match, found.lines))
        and not programs.REPORTS.search(step.script)
        and not any("${{" in value for value in step.env.values())
        and not any(name.startswith(("GITHUB_", "CI_")) for name in found.variables)
    )


def _may_check(step: Step, root: Path) -> bool:
    """Any step may be a check, unless all its commands are known to do something else."""
    if effects(step.script, root, root).kinds:
        return True
    lines = (shell.line(shell.launched(words)) for words in shell.commands(step.script))
    others = (programs.NO_CHECK, programs.IDLE, programs.INSTALLS, programs.PUBLISHES)
    is_plain = all(any(known.match(line) for known in others) for line in lines)
    is_for_ci = FOR_LATER_STEPS.search(step.script) or programs.RUNS_INSTALLER.match(step.script)
    return not (is_plain or is_for_ci or programs.REPORTS.search(step.script))


def _lacks(script: str, given: dict[str, str], env: dict[str, str], used: set[str]) -> str | None:
    """Say what the command gets from CI and would not have here."""
    secrets = [name for name, value in given.items() if re.search(r"\$\{\{.*secrets\b", value)]
    needed = [name for name in secrets if not OPTIONAL_SECRET.match(name)]
    needed += re.findall(r"\$\{\{[^}]*secrets\.(\w+)", script)
    needed += filter(programs.SECRET_NAME.search, sorted(used - env.keys()))
    # GitLab keeps secrets outside the file, which can only pass them on.
    passed = (name for value in given.values() for name in unset_variables(value) - given.keys())
    needed += filter(programs.SECRET_NAME.search, passed)
    if needed:
        return f"it needs a secret, {needed[0]}"
    missing = re.findall(r"\$\{\{.*?\}\}", script)
    missing += (f"${name}" for name in sorted(unset_variables(script) - env.keys() - EVERYWHERE))
    return f"it needs {missing[0]}, which only CI has" if missing else None
