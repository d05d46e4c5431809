"""Results from the JUnit files that a gate names, if this very run of it wrote them."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template
from xml.parsers import expat

from executor.configuration.junit_files import junit_files, junit_names
from executor.gates.results.model import SEPARATOR, Reported, Results, Status
from executor.gates.results.protocol import GateRun, Source

CHUNK = 1 << 20
MARKS = {"failure": Status.FAILED, "error": Status.FAILED, "skipped": Status.SKIPPED}
NOT_RUN = ("skipped", "notrun", "disabled")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(x0*1[bB]|0*27);")  # as in coloured output


class JUnitFiles(Source):
    def prepare(self, given: Mapping[str, str]) -> Mapping[str, str]:
        self._start = self.run.root / self.run.gate.cwd
        variables = {**given, "PWD": str(self._start)}
        self._names = [Template(it).safe_substitute(variables) for it in junit_names(self.run.gate)]
        self._before = self._stamps()
        return {}

    def read(self) -> Results:
        tests: list[Reported] = []
        unfinished = []
        for file, _ in sorted(self._stamps() - self._before):
            report = _Report(self.run)
            if not report.read(file):
                unfinished.append(f"the report {os.path.basename(file)}")
            tests += report.tests
        return Results(tests, unfinished)

    def _stamps(self) -> set[tuple[str, tuple[int, int]]]:
        files = junit_files(self._start, self._names)
        stats = {file: os.stat(file) for file in files if self.run.may_read(Path(file))}
        return {(file, (stat.st_ino, stat.st_mtime_ns)) for file, stat in stats.items()}


class _Report:
    """Reads a report as a stream, since the tests' output can make it very large."""

    def __init__(self, run: GateRun) -> None:
        self._run = run
        self.tests: list[Reported] = []
        self._files = [""]  # for each open element, the source file that it or its suite names
        self._case: Reported | None = None

    def read(self, file: str) -> bool:
        """Note the tests as far as the file is well-formed, and return whether all of it is."""
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        try:
            for text in _text_of(file):
                parser.Parse(text)
            parser.Parse("", True)
        except (expat.ExpatError, OSError):
            return False
        return True

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        self._files.append(attributes.get("file") or self._files[-1])
        if tag == "testcase":
            status = Status.SKIPPED if attributes.get("status") in NOT_RUN else Status.PASSED
            self._case = Reported(self._run.relative(self._files[-1]), _name(attributes), status)
        elif tag in MARKS and self._case and self._case.status is not Status.FAILED:
            self._case = self._case._replace(status=MARKS[tag])

    def _close(self, tag: str) -> None:
        self._files.pop()
        if tag == "testcase" and self._case:
            self.tests.append(self._case)
            self._case = None


def not_among(reported: Results, known: Results) -> Results:
    """Leave out the tests that their runner has also told us of, since each counts once."""
    if not (reported and known):
        return reported
    names = (test.name.split(SEPARATOR) for test in known.tests)
    endings = {_letters("".join(parts[at:])) for parts in names for at in range(len(parts))}
    own_names = ((it, it.name.partition(SEPARATOR)[2] or it.name) for it in reported.tests)
    tests = [test for test, name in own_names if _letters(name) not in endings]
    return Results(tests, reported.unfinished)


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name)


def _name(case: dict[str, str]) -> str:
    name, group = case.get("name", "unnamed"), case.get("classname", "")
    return f"{group}{SEPARATOR}{name}" if group and not name.endswith(group) else name


def _text_of(file: str) -> Iterator[str]:
    with open(file, "rb") as raw:
        is_wide = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with open(file, encoding="utf-16" if is_wide else "utf-8-sig", errors="replace") as report:
        text = report.read(CHUNK).lstrip()
        while text:
            yield _CONTROL.sub("", text)
            text = report.read(CHUNK)
