"""What detection finds: shell commands, to be run at the top of a fresh worktree."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Toolchain:
    gates: dict[str, str] = field(default_factory=dict)  # shell commands by name, cheap ones first
    setup: str | None = None  # what the gates need; it is safe to repeat
    locked_setup: str | None = None  # the part of `setup` from lock files, which suits any gates

    def inside(self, folder: str) -> "Toolchain":
        """Return the same commands for a project that lives in a subfolder."""

        def gate(command: str) -> str:
            return within(folder, f'export PATH="$PWD/.venv/bin:$PATH" && {command}')

        return Toolchain(
            {name: gate(command) for name, command in self.gates.items()},
            self.setup and within(folder, self.setup),
            self.locked_setup and within(folder, self.locked_setup),
        )


def chain(commands: Iterable[str | None]) -> str | None:
    return " && ".join(filter(None, commands)) or None


def within(folder: str, command: str) -> str:
    return f"(cd {shlex.quote(f'./{folder}')} && {command})"
