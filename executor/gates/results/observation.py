"""Observe one run of a gate, with every source of results."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from executor.configuration.settings import GateSettings
from executor.gates.results.journal import Journals
from executor.gates.results.junit import JUnitFiles, not_among
from executor.gates.results.model import Results
from executor.gates.results.protocol import FOLDER_VARIABLE, GateRun, Source
from executor.gates.results.python import Python
from executor.gates.results.shims import Shims
from executor.sandbox.removal import remove
from executor.sandbox.sandbox import Sandbox

SOURCES: tuple[type[Source], ...] = (Shims, Python, Journals)


class Observation:
    def __init__(self, run: GateRun, given: dict[str, str]) -> None:
        self._sources = [source(run) for source in SOURCES]
        self._reports = JUnitFiles(run)
        self.variables = {FOLDER_VARIABLE: str(run.folder)}  # to add to the gate's
        for source in (*self._sources, self._reports):
            self.variables |= source.prepare(given | self.variables)

    def results(self) -> Results:
        heard = sum((source.read() for source in self._sources), Results())
        return heard + not_among(self._reports.read(), heard)


@contextmanager
def observing(sandbox: Sandbox, gate: GateSettings, log: Path) -> Iterator[Observation]:
    """Any command may start any runner, so all of them are listened for."""
    # Not in the gate's TMPDIR, which the gate may empty.
    folder = Path(tempfile.mkdtemp(prefix="results-", dir=sandbox.record.folder))
    may_read = sandbox.record.holds if sandbox.record.is_strict else os.path.isfile
    try:
        yield Observation(GateRun(gate, sandbox.path, folder, log, may_read), sandbox.variables(()))
    finally:
        remove(folder)
