"""Find the scripts outside the repository that the settings start, such as an agent's command.

Only what is run counts. A file that is merely an argument, as in `cat ~/.netrc`, stays hidden.
"""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile, groupby
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.strict.installations import installation_of, mixed

OPERATORS = "();|&\n"
PRELUDE = re.compile(r"\w+=.*|env|exec|command|time|timeout|\d+[smh]?|nice|then|else|do|if|[!{]")
INTERPRETER = re.compile(r"(ba|da|z)?sh|python[\d.]*|node|bun|ruby|perl|php")


def programs(project: Repository, agent: str | None, hooks: Path) -> set[Path]:
    """Return what to show for gates, hooks and set-up and, if one is named, for that agent."""
    settings = project.settings
    commands = [settings.sandbox.setup, settings.sandbox.teardown]
    commands += (gate.run for gate in settings.gates or ())
    commands += (it.command for name, it in settings.agents.items() if name == agent)
    found = {script for command in commands for script in scripts_in(command or "")}
    if hooks.is_absolute():
        found.update(hook for hook in hooks.glob("*") if hook.suffix != ".sample")
    shared = mixed(project)
    return found.union(*(installation_of(program, shared) for program in found))


def scripts_in(command: str) -> Iterator[Path]:
    """Yield each file that a shell command runs by its full path, itself or by an interpreter."""
    for words in _simple_commands(command):
        program, *arguments = [*dropwhile(PRELUDE.fullmatch, words), ""]
        started = [program]
        if INTERPRETER.fullmatch(os.path.basename(program)):
            started.append(next(word for word in arguments if not word.startswith("-")))
        paths = (os.path.expanduser(os.path.expandvars(word)) for word in started)
        yield from (Path(path) for path in paths if os.path.isabs(path) and os.path.isfile(path))


def _simple_commands(command: str) -> list[list[str]]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        runs = groupby(lexer, key=lambda word: not word.strip(OPERATORS))
        return [list(words) for is_operator, words in runs if not is_operator]
    except ValueError:  # a lone quote, as in a comment; the shell is the judge of that
        return [line.split() for line in command.splitlines()]
