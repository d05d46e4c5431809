"""Journals: the files in which our observers inside a test runner note each result as it comes.

Each run of a runner writes one `*.jsonl` file in the gate's folder:

    {"start": "pytest"}
    {"file": "/sandbox/tests/test_tax.py", "name": "TestRate::test_zero", "status": "passed"}
    {"replaced": "TestCase.assertEqual"}
    {"end": true}
"""

import json
from pathlib import Path

from executor.gates.results.model import Reported, Results, Status
from executor.gates.results.protocol import Source

KNOWN = frozenset(Status)


class Journals(Source):
    def read(self) -> Results:
        tests: list[Reported] = []
        unfinished: list[str] = []
        replaced: list[str] = []
        for file in sorted(filter(self.run.may_read, self.run.folder.glob("*.jsonl"))):
            journal = self._read(file)
            tests += journal.tests
            unfinished += journal.unfinished
            replaced += journal.replaced
        return Results(tests, unfinished, replaced)

    def _read(self, journal: Path) -> Results:
        tests, running, replaced = [], [], []
        with journal.open("rb") as lines:
            for line in lines:
                match _parsed(line):
                    case {"file": str(file), "name": str(name), "status": str(it)} if it in KNOWN:
                        tests.append(Reported(self.run.relative(file), name, Status(it)))
                    case {"start": str(runner)}:
                        running = [runner]
                    case {"replaced": str(part)}:
                        replaced.append(part)
                    case {"end": True}:
                        running = []
        return Results(tests, running, replaced)


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line.decode(errors="replace"))
    except ValueError:  # a kill cut the line short, and the journal has no end
        return None
