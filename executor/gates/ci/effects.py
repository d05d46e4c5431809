"""Work out what a script does, following it into the project's own tasks."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from executor.errors import UsageError
from executor.gates.ci import mix, programs, python_tasks, shell, tasks
from executor.gates.ci.documents import Unreadable
from executor.gates.ci.model import Kind
from storage.errors import UnreadableFile

MAX_COMMANDS = 2000
MAX_DEPTH = 20
READING_ERRORS = (Unreadable, UnreadableFile, UsageError, OSError, ValueError)


@dataclass
class Effects:
    kinds: set[Kind] = field(default_factory=set)
    refusals: list[str] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)  # those that it reads and does not set
    lines: list[str] = field(default_factory=list)  # every command that it comes down to
    is_own: bool = False  # it runs a task or a program of the project


def effects(script: str, folder: Path, root: Path) -> Effects:
    walk = _Walk(root)
    try:
        walk.found.kinds = walk.script(script, folder, 0)
    except READING_ERRORS as error:
        walk.found.refusals.append(str(error))
    found = walk.found
    others = [why for why in found.refusals if not why.startswith("it rewrites")]
    compares = any(map(programs.COMPARES.match, found.lines))
    if (compares or programs.READS_REWRITTEN.search(script)) and others != found.refusals:
        found.refusals = others  # it fails if it rewrote anything
        found.kinds = found.kinds or {"format"}
    elif _tidies_on_the_way(found.lines):
        found.refusals = others
    return found


def _tidies_on_the_way(lines: list[str]) -> bool:
    """Whether a script is there to build or test, and what does so rewrites nothing itself."""
    main = (programs.CHECKS["build"], programs.CHECKS["test"])
    works = [line for line in lines if any(kind.match(line) for kind in main)]
    return bool(works) and not any(map(programs.FIXES.match, works))


def is_idle(script: str) -> bool:
    """Whether a script has commands, and all of them are such as `echo`."""
    lines = [shell.line(shell.launched(words)) for words in shell.commands(script)]
    return bool(lines) and all(map(programs.IDLE.match, lines))


def unset_variables(script: str) -> set[str]:
    """Return the variables that a script reads with no default, and does not set."""
    used = re.findall(r"\$(?:\{([A-Za-z_]\w+)\}|([A-Za-z_]\w+)|\(([A-Z_]+)\))", script)
    given = re.findall(r"\b(\w+)(?:=| in )|\bread (?:-r )?(\w+)", script)
    return {*map("".join, used)} - {*map("".join, given)}


class _Walk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.found = Effects()
        self.seen: dict[tuple[str, Path], set[Kind]] = {}

    def script(self, script: str, folder: Path, depth: int) -> set[Kind]:
        self.found.variables |= unset_variables(script)
        kinds: set[Kind] = set()
        for words in shell.commands(shell.with_values(script)):
            if words[0] == "cd" and words[1:] and (folder / words[1][:200]).is_dir():
                folder = (folder / words[1]).resolve()
            key = (" ".join(words), folder)
            if key not in self.seen:
                if len(self.seen) > MAX_COMMANDS or depth > MAX_DEPTH:
                    raise Unreadable("it runs too many commands to follow")
                self.seen[key] = set()  # ends the recursion of tasks that call each other
                self.seen[key] = self._command(shell.launched(words), folder, depth)
            kinds |= self.seen[key]
        return kinds

    def _command(self, words: list[str], folder: Path, depth: int) -> set[Kind]:
        if " " in words[0]:  # as in `sh -c "..."`
            return self.script(words[0], folder, depth + 1)
        line = shell.line(words)
        program = line.partition(" ")[0]
        called = [] if line.startswith("bun test") else tasks.called_by(words, folder)
        called += mix.called_by(words, folder)
        kinds = {kind for task in called for kind in self._task(task, depth + 1)}
        if programs.IDLE.match(line):
            return set()
        self.found.lines.append(line)
        self.found.is_own |= any(task.script and not is_idle(task.script) for task in called)
        self._refuse(line, depth)
        if programs.INSTALLS.match(line):
            return set()
        kinds |= {kind for kind, pattern in programs.CHECKS.items() if pattern.match(line)}
        if program in ("pre-commit", "prek") and kinds:
            return kinds | self._hooks(depth + 1)
        if program in ("pnpm", "yarn", "bun") and words[1:] and not (called or kinds):
            return self._command(words[1:], folder, depth)  # they run installed programs too
        if program == "concurrently":
            return kinds | self.script("\n".join(words[1:]), folder, depth + 1)
        if not (kinds or program in tasks.READERS) and programs.TOLD_TO_CHECK.match(line):
            return {"lint"}
        return kinds

    def _task(self, task: tasks.Task, depth: int) -> set[Kind]:
        if programs.RELEASING_NAME.search(task.name) and not re.search("build|test|/", task.name):
            self.found.refusals.append(f"it publishes or deploys, to judge by `{task.name}`")
        kinds = self.script(task.script, task.folder, depth)
        # A target `test` that builds a program and runs it shows only the building.
        if kinds <= {"build"} and not is_idle(task.script):
            kinds |= {kind for kind, name in programs.NAMES.items() if name.search(task.name)}
        # One named `typing` that tests the types with pytest does not stand for the tests.
        named = {kind for kind, name in programs.NAMES.items() if name.search(task.name)}
        return kinds - {"test"} if "typecheck" in named & kinds and "test" not in named else kinds

    def _hooks(self, depth: int) -> set[Kind]:
        """Follow pre-commit's hooks. One that rewrites a file fails the run, so it is a check."""
        hooks = "\n".join(python_tasks.pre_commit_hooks(self.root)).replace("ruff-", "ruff ")
        inner = _Walk(self.root)
        kinds = inner.script(hooks, self.root, depth)
        self.found.refusals += (why for why in inner.found.refusals if "rewrites" not in why)
        return kinds

    def _refuse(self, line: str, depth: int) -> None:
        # Behind a wrapper that is not known, one word could be a mere argument; two are a command.
        wrapped = (
            programs.PUBLISHES.match(line, space.end()) for space in re.finditer(r"\s", line)
        )
        if hidden := next((match[0] for match in wrapped if match and " " in match[0]), None):
            self.found.refusals.append(f"it publishes or deploys, with `{hidden[:60]}`")
        for why, pattern in (programs.REFUSED | {"it rewrites files": programs.FIXES}).items():
            if pattern.match(line):
                self.found.refusals.append(f"{why}, with `{line[:60]}`" if depth else why)
