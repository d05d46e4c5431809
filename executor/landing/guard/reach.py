"""Follow the gates' commands to the scripts, make targets and package scripts that they run."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from executor.configuration.globs import name_matches
from executor.configuration.settings import GateSettings
from executor.gates.detect.make import MAKEFILES
from executor.landing.guard.cases import cases_in
from executor.landing.guard.change import Snapshot
from executor.landing.guard.makefile import Makefile
from executor.landing.guard.sections import section
from executor.landing.guard.shell import commands, is_shell_script, option

SHELLS = ("sh", "bash", "dash", "zsh", "source", ".")
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all")
_INTERPRETER = re.compile(r"python[\d.]*|coverage|node|tsx|ts-node|deno|ruby|perl|php")
_ONLY_CHECKS = {"-n", "--check", "--test", "-c", "-e", "-l"}
_EVERY_PACKAGE = {"-r", "--recursive", "--filter", "--workspaces", "-ws", "workspaces", "-w"}
MANIFEST = "package.json"
# Other programs that run a manifest's scripts by name: each file, with its key for them.
_TASKS = {
    "composer": {"composer.json": "scripts"},
    "deno": {"deno.json": "tasks", "deno.jsonc": "tasks", MANIFEST: "scripts"},
}
SCRIPT = "a script that a gate runs"
Scripts = dict[str, list[tuple[str, object]]]  # by name: each manifest that has one, and its text


class Command(NamedTuple):
    folder: str
    words: list[str]


class Reach:
    """What the gates run in one commit."""

    def __init__(self, snapshot: Snapshot, gates: Iterable[GateSettings]) -> None:
        self.parts: dict[tuple[str, str], object] = {}  # (path, what it is) -> its content
        self.words: set[str] = set()  # of every command, so the names of the tools among them
        self.commands: list[Command] = []
        self._snapshot = snapshot
        for gate in gates:
            self._follow(gate.run, gate.cwd)

    def _follow(self, script: str, folder: str) -> None:
        start = folder
        for program, *arguments in commands(script):
            name = basename(program)
            self.words |= {name, *arguments, *(basename(it) for it in arguments if "bin/" in it)}
            self.commands.append(Command(folder, [name, *arguments]))
            if name == "composer" or (name == "deno" and "task" in arguments):
                self._tasks(name, arguments, folder)
            elif name == "cd" and arguments:
                moved = normpath(join(folder, arguments[0]))
                folder = start if moved.startswith(("..", "/", "$")) else moved
            elif name in ("make", "gmake"):
                self._make(arguments, folder)
            elif name in PACKAGE_MANAGERS:
                self._package_scripts(arguments, folder)
            elif name in SHELLS and (inline := option(arguments, "-c", "-ec", "-lc", "-euc")):
                self._follow(inline, folder)
            elif name in SHELLS or _INTERPRETER.fullmatch(name):
                self._interpret(arguments, folder, shell=name in SHELLS)
            elif "/" in program or program.endswith(".py"):
                self._script(program, folder)

    def _interpret(self, arguments: list[str], folder: str, *, shell: bool) -> None:
        for word in arguments:
            if word == "-m" and (module := option(arguments, "-m")):
                for suffix in (".py", "/__main__.py"):
                    self._script(module.replace(".", "/") + suffix, folder)
                return
            if word in ({"-n"} if shell else _ONLY_CHECKS) or self._script(word, folder):
                return

    def _script(self, word: str, folder: str) -> bool:
        path = normpath(join(folder, word))
        if not (file := self._snapshot.files.get(path)):
            return False
        text = self._snapshot.text(path)
        # A file of tests that is run directly is still open to ordinary editing.
        if not cases_in(path, text) and self._record_part(path, SCRIPT, file):
            if file.is_link:
                self._script(join(dirname(word), text), folder)
            elif is_shell_script(path, text):
                for place in {folder, dirname(path)}:  # it may find its helpers from either
                    self._follow(text, place)
        return True

    def _make(self, arguments: list[str], folder: str) -> None:
        directory = option(arguments, "-C", "--directory")
        chosen = option(arguments, "-f", "--file")
        folder = join(folder, directory or ".")
        paths = [normpath(join(folder, name)) for name in ([chosen] if chosen else MAKEFILES)]
        if not (path := next((it for it in paths if it in self._snapshot.files), None)):
            return
        words = (word for word in arguments if word not in (directory, chosen))
        targets = [word for word in words if re.fullmatch(r"[^-\d=][^=]*", word)]
        included = Makefile(self._snapshot.text(path)).includes()
        sources = [path, *(normpath(join(folder, name)) for name in included)]
        makefile = Makefile("\n".join(map(self._snapshot.text, sources)))
        what = f"what `{' '.join(['make', *targets])}` runs"
        if self._record_part(path, what, makefile.definition(targets)):
            for line in makefile.recipes(targets):
                self._follow(line, folder)

    def _package_scripts(self, arguments: list[str], folder: str) -> None:
        folder = join(folder, option(arguments, "--prefix", "--dir", "-C", "--cwd") or ".")
        if _EVERY_PACKAGE.intersection(arguments):
            scripts = self._all_scripts
        else:
            scripts = self._scripts_in([normpath(join(folder, MANIFEST))])
        wanted = [f"{hook}{word}" for word in arguments for hook in ("pre", "", "post")]
        for name in [it for it in scripts if name_matches(it, wanted)]:
            while scripts[name]:  # each is followed once, however many packages call for it
                path, script = scripts[name].pop()
                if self._record_part(path, f"the script `{name}`", script):
                    self._follow(str(script), dirname(path))

    def _tasks(self, program: str, names: list[str], folder: str) -> None:
        for manifest, key in _TASKS[program].items():
            path = normpath(join(folder, manifest))
            tasks = section(path, self._snapshot.text(path), key)
            for name in tasks.keys() & names if isinstance(tasks, dict) else ():
                if self._record_part(path, f"the script `{name}`", tasks[name]):
                    self._follow(_as_shell(tasks[name]), folder)

    @cached_property
    def _all_scripts(self) -> Scripts:
        return self._scripts_in([it for it in self._snapshot.files if basename(it) == MANIFEST])

    def _scripts_in(self, manifests: list[str]) -> Scripts:
        found = defaultdict(list)
        for path, text in self._snapshot.texts(manifests).items():
            scripts = section(path, text, "scripts")
            for name, script in scripts.items() if isinstance(scripts, dict) else ():
                found[name].append((path, script))
        return found

    def _record_part(self, path: str, what: str, content: object) -> bool:
        """Record a part, and return whether it is new. Scripts may call each other in a circle."""
        known = (path, what) in self.parts
        self.parts[path, what] = content
        return not known


def _as_shell(task: object) -> str:
    """Return the commands of a Composer script or a Deno task, which may call others by name."""
    match task:
        case list():
            return "\n".join(map(_as_shell, task))
        case {"dependencies": list(first), **rest}:
            return _as_shell([*(f"deno task {name}" for name in first), rest])
        case dict():
            return _as_shell(task.get("command", ""))
    return re.sub(r"^@", "composer ", re.sub(r"^@(?=php |composer )", "", str(task)))
