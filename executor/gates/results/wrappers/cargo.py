"""Run `cargo test`, and read the list from its output: stable Rust has no other format."""

import json
import os
import re
from dataclasses import dataclass, field

from executor.gates.results.model import Reported, Status
from executor.gates.results.wrappers.wrapping import answer, become, follow, show, write_journal

QUIET = ("-q", "--quiet")  # with which tests are dots, without names
COLOUR = re.compile(r"\x1b(\[[\d;]*m|\(B)")
CARGO_STATUS = re.compile(r"(?=.{12} ) +[A-Z][a-z-]+ ")
BINARY = re.compile(r" +Running (?:unittests )?(.+) \(.*/(.+)-\w+\)$| +Doc-tests (.+)")
START = re.compile(r"running \d+ tests?$")
NAME = r"\S+|.{1,500}? \(line \d+\)"  # bounded, since a test may print a line of any length
TEST = re.compile(rf"\btest ({NAME})(?: - [a-z ]{{1,20}})? \.\.\. (ok$|FAILED$|ignored\b)?")
DOCTEST = re.compile(r"(.+?) - (.*?) ?\(line \d+\)")
STATUSES = {"ok": Status.PASSED, "FAILED": Status.FAILED, "ignored": Status.SKIPPED}


@dataclass
class Binary:
    runner: str
    file: str
    statuses: dict[str, Status | None] = field(default_factory=dict)  # None: other output cut in
    is_naming_failures: bool = False


class Reader:
    """Turns the output into a journal for each test binary."""

    def __init__(self, folder: str, metadata: str, *, quiet: bool) -> None:
        workspace = json.loads(metadata or '{"packages": [], "workspace_root": ""}')
        self._folder, self._quiet, self._root = folder, quiet, workspace["workspace_root"]
        self._targets = [it for package in workspace["packages"] for it in package["targets"]]
        self._next = ("cargo test", "")
        self._running: list[Binary] = []  # several if one ended early, or a test starts another

    def read(self, line: str) -> None:
        text = COLOUR.sub("", line).rstrip("\n")
        test = TEST.search(text)
        is_progress = (test and test[0] == text) or CARGO_STATUS.match(text)
        if not (self._quiet and is_progress):
            show(line)
        if binary := BINARY.match(text):
            self._next = self._identify(*binary.groups())
        elif START.search(text):
            self._running.append(Binary(*self._next))
        elif self._running:
            self._read_result(self._running[-1], text)

    def close(self) -> None:
        while self._running:
            self._finish(ended=False)

    def _read_result(self, binary: Binary, text: str) -> None:
        if text.startswith("test result: "):
            self._finish(ended=True)
        elif text == "failures:":
            binary.is_naming_failures = True
        elif not binary.is_naming_failures:
            for name, word in TEST.findall(text):
                binary.statuses[name] = STATUSES.get(word)
        elif text.startswith("    ") and text.strip() in binary.statuses:
            binary.statuses[text.strip()] = Status.FAILED

    def _finish(self, *, ended: bool) -> None:
        binary = self._running.pop()
        known = ((name, it) for name, it in binary.statuses.items() if it or ended)
        tests = [self._reported(binary, name, it or Status.PASSED) for name, it in known]
        write_journal(self._folder, binary.runner, tests, ended=ended)

    def _reported(self, binary: Binary, name: str, status: Status) -> Reported:
        if doctest := DOCTEST.fullmatch(name):  # without its line, which any edit above it moves
            file = os.path.join(self._root, doctest[1])
            return Reported(file, f"{doctest[2]}::doctest".lstrip(":"), status)
        return Reported(binary.file, name, status)

    def _identify(self, source: str, crate: str, documented: str | None) -> tuple[str, str]:
        """Return a binary's label and source file, which Cargo gives from its package's folder."""
        if documented:
            return f"cargo test (the doctests of {documented})", ""
        paths = [
            target["src_path"]
            for target in self._targets
            if target["name"].replace("-", "_") == crate and target["src_path"].endswith(source)
        ]
        return f"cargo test ({source} of {crate})", paths[0] if len(paths) == 1 else source


def main(arguments: list[str], folder: str) -> int:
    command = next((word for word in arguments if not word.startswith(("-", "+"))), None)
    if command not in ("test", "t"):
        become(["cargo", *arguments])
    toolchain = [word for word in arguments[:1] if word.startswith("+")]
    query = ["metadata", "--no-deps", "--format-version=1", *_manifest_flag(arguments)]
    metadata = answer("cargo", *toolchain, *query)
    loud = [word for word in arguments if word not in QUIET]
    reader = Reader(folder, metadata, quiet=loud != arguments)
    # Cargo names each binary on stderr, which is read unless the gate keeps the two apart.
    status = follow(["cargo", *loud], reader.read, with_stderr=os.path.sameopenfile(1, 2))
    reader.close()
    return status


def _manifest_flag(arguments: list[str]) -> list[str]:
    for position, word in enumerate(arguments):
        if word.startswith("--manifest-path"):
            return arguments[position : position + (1 if "=" in word else 2)]
    return []
