"""Rules that lead from a folder's files to its commands, so that a toolchain can be plain data."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from executor.gates.detect.files import has_lock, own_files, read_text
from executor.gates.detect.toolchain import Toolchain

ANYWHERE = "**/"


@dataclass(frozen=True)
class Sign:
    """One of `files` exists, and its text matches `says`."""

    files: str  # globs, with spaces between; `**/NAME` leaves out what is installed or built
    says: str = ""

    def holds(self, folder: Path) -> bool:
        texts = map(read_text, matching(folder, self.files))
        return any(re.search(self.says, text, re.MULTILINE) for text in texts)


class Option:
    """A command to use if all of its signs hold."""

    def __init__(self, command: str, *signs: Sign) -> None:
        self.command, self.signs = command, signs


@dataclass(frozen=True)
class Rules:
    """A toolchain's commands. Of each list of options, the first that suits the folder is used.

    In a command, `$TOOL` is the project's wrapper script if it has one, or else `tool`. `$TARGET`
    is the first of `targets`, given only where the tool would refuse to choose among several.
    """

    gates: Mapping[str, list[Option]]  # by kind, cheap ones first
    setup: list[Option] = field(default_factory=list)
    locked: tuple[str, str] | None = None  # a lock file, and the install that keeps to it
    tool: str = ""
    wrapper: str = ""
    targets: str = ""

    def __call__(self, folder: Path) -> Toolchain:
        chosen = {kind: self._choose(folder, options) for kind, options in self.gates.items()}
        gates = {kind: command for kind, command in chosen.items() if command}
        setup = self._choose(folder, self.setup)
        if self.locked and has_lock(folder, self.locked[0]):
            install, (_, then, rest) = self.locked[1], (setup or "").partition(" && ")
            return Toolchain(gates, install + then + rest, install)
        return Toolchain(gates, setup if gates else None)

    def _choose(self, folder: Path, options: list[Option]) -> str | None:
        for option in options:
            if all(sign.holds(folder) for sign in option.signs):
                command = option.command.replace("$TOOL", self._tool(folder))
                return command.replace(" $TARGET", self._target(folder))
        return None

    def _tool(self, folder: Path) -> str:
        script = folder / self.wrapper
        if not script.is_file():
            return self.tool
        return f"./{self.wrapper}" if os.access(script, os.X_OK) else f"sh {self.wrapper}"

    def _target(self, folder: Path) -> str:
        names = [path.name for path in matching(folder, self.targets)]
        return f" {shlex.quote(f'./{names[0]}')}" if len(names) > 1 else ""


def matching(folder: Path, globs: str) -> Iterator[Path]:
    """Yield the files that match, in the order of the globs."""
    for glob in globs.split():
        if glob.startswith(ANYWHERE):
            yield from own_files(folder, glob.removeprefix(ANYWHERE))
        else:
            yield from filter(Path.is_file, sorted(folder.glob(glob)))
