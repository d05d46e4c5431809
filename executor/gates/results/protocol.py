"""What it takes to learn the results of one kind of test runner."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from executor.configuration.settings import GateSettings
from executor.gates.results.model import Results

# Names `GateRun.folder`. An observer removes it from its process once tests are about to run, so
# that a runner which a test starts is not listed.
FOLDER_VARIABLE = "VC_TEST_RESULTS"


@dataclass(frozen=True)
class GateRun:
    """One run of one gate."""

    gate: GateSettings
    root: Path  # the sandbox's worktree
    folder: Path  # new, outside the worktree, writable by the gate, and removed afterwards
    log: Path  # its output, once it has ended
    may_read: Callable[[Path], bool] = os.path.isfile  # of a file that the gate leaves
    _relative: dict[str, str] = field(default_factory=dict)

    def ship(self, source: Path, name: str) -> Path:
        """Copy a file of ours into the folder, where even a confined gate can read it."""
        copy = self.folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copyfile(source, copy))

    def relative(self, file: str) -> str:
        """Return an absolute path as seen from the top of the worktree, if it is inside."""
        if file not in self._relative:
            real = Path(os.path.realpath(file) if os.path.isabs(file) else file)
            root = self.root.resolve()
            inside = real.is_relative_to(root)
            self._relative[file] = str(real.relative_to(root)) if inside else file
        return self._relative[file]


class Source:
    """A source of results for one run of a gate. A subclass overrides either method, or both."""

    def __init__(self, run: GateRun) -> None:
        self.run = run

    def prepare(self, given: Mapping[str, str]) -> Mapping[str, str]:
        """Return the variables to add to the gate's environment, or to replace there."""
        return {}

    def read(self) -> Results:
        """Return the results that are not in a journal, once the gate has ended in any way."""
        return Results()
