"""Run `go test` with `-json`, which keeps its cache, and print what it would have without."""

import json
import re
import sys
from dataclasses import dataclass, field
from itertools import takewhile

from executor.gates.results.model import Reported, Status
from executor.gates.results.wrappers.wrapping import answer, become, follow, show, write_journal

NOT_FOR_LISTING = {"c", "n", "h", "help", "list", "bench", "fuzz"}
FLAG = re.compile(r"--?(?:test\.)?([\w-]+)(?:=(.*))?")
STATUSES = {"pass": Status.PASSED, "fail": Status.FAILED, "skip": Status.SKIPPED}
PROGRESS = re.compile(r"=== (RUN|PAUSE|CONT|NAME) ")
RESULT = re.compile(r" *--- (PASS|FAIL|SKIP): (\S+) \(.*\)$")
SUMMARY = re.compile(r"(ok  |\?   )?\t")


@dataclass
class Package:
    """What one package's test binary has reported."""

    statuses: dict[str, Status] = field(default_factory=dict)
    lines: list[tuple[str, str]] = field(default_factory=list)  # with the test that printed each
    status: Status | None = None  # of the whole package, once Go has given it

    def add(self, test: str, action: str, output: str) -> None:
        if output:
            self.lines.append((test, output))
            # Before 1.20, a result has no event if the test's last output had no newline.
            if (result := RESULT.search(output)) and result[2] == test:
                action = result[1].lower()
        if test and action in STATUSES:
            self.statuses[test] = STATUSES[action]
        elif action in STATUSES:
            self.status = STATUSES[action]

    @property
    def has_ended(self) -> bool:
        """Whether the binary gave its own verdict. Go takes any exit status of 0 for a pass."""
        return any(line.endswith(("PASS\n", "FAIL\n")) for test, line in self.lines if not test)

    def summary(self) -> list[str]:
        return [line for test, line in self.lines if not test and SUMMARY.match(line)]

    def brief(self) -> list[str]:
        """Return the output without what `-v` adds, and each failure's name above its messages."""
        sections: dict[str | int, list[str]] = {}
        for position, (test, line) in enumerate(self.lines):
            section = sections.setdefault(test or position, [])
            if self.statuses.get(test) in (Status.PASSED, Status.SKIPPED):
                is_logged = line.startswith("    ") or RESULT.search(line)
                section += [] if is_logged or PROGRESS.match(line) else [line]
            elif not PROGRESS.match(line):
                section.insert(0 if RESULT.match(line) else len(section), line)
        return [line for section in sections.values() for line in section]


class Reader:
    """Turns the events into a journal for each package, and the output that was asked for."""

    def __init__(self, folder: str, flags: set[str], modules: dict[str, str]) -> None:
        self._folder, self._flags, self._modules = folder, flags, modules
        self._running: dict[str, Package] = {}

    def read(self, line: str) -> None:
        event = _event(line)
        if not event or "json" in self._flags:
            show(line)
        elif event["Action"] == "build-output":
            show(event["Output"], sys.stderr)
        if name := event.get("Package"):
            test, action = event.get("Test", ""), event["Action"]
            self._running.setdefault(name, Package()).add(test, action, event.get("Output", ""))
            if not test and action in STATUSES:
                # Without -json, Go reports the packages in the order in which they start.
                for ready in list(takewhile(lambda it: self._running[it].status, self._running)):
                    self._finish(ready)

    def close(self) -> None:
        for name in list(self._running):
            self._finish(name)

    def _finish(self, name: str) -> None:
        package = self._running.pop(name)
        status = package.status or Status.FAILED
        if "json" not in self._flags:
            show("".join(self._output(package, status)))
        # With -cover, a package without tests passes too, but without an `ok`.
        ran = status is Status.FAILED or any(it.startswith("ok") for it in package.summary())
        if ran:
            place = self._folder_of(name)
            tests = [Reported(place, *each) for each in package.statuses.items()]
            write_journal(self._folder, f"go test {name}", tests, ended=package.has_ended)

    def _output(self, package: Package, status: Status) -> list[str]:
        if "v" in self._flags:
            return [line for _, line in package.lines]
        is_shown = status is Status.FAILED or "here" in self._flags
        return package.brief() if is_shown else package.summary()

    def _folder_of(self, package: str) -> str:
        owners = [module for module in self._modules if f"{package}/".startswith(f"{module}/")]
        module = max(owners, key=len, default="")
        return self._modules.get(module, "") + package.removeprefix(module)


def main(arguments: list[str], folder: str) -> int:
    before = _after_chdir(arguments, 0)
    if arguments[before : before + 1] != ["test"]:
        become(["go", *arguments])
    after = _after_chdir(arguments, before + 1)
    go = ["go", *arguments[:before], *arguments[before + 1 : after]]
    own = list(takewhile(lambda word: word not in ("-args", "--args"), arguments[after:]))
    flags = flags_in([*answer(*go, "env", "GOFLAGS").split(), *own])
    if flags & NOT_FOR_LISTING:
        become(["go", *arguments])
    if not any(re.match(r"[^-]*[./]", word) for word in own):
        flags.add("here")  # with no package named, Go shows the output of a pass too
    reader = Reader(folder, flags, _modules(go))
    status = follow(["go", *arguments[:after], "-json", *arguments[after:]], reader.read)
    reader.close()
    return status


def flags_in(words: list[str]) -> set[str]:
    """Return the names of the flags that are on. The last mention of each decides."""
    values = {flag[1]: flag[2] for word in words if (flag := FLAG.fullmatch(word))}
    return {name for name, value in values.items() if value not in ("false", "")}


def _modules(go: list[str]) -> dict[str, str]:
    """Return each module's folder. Without any, Go names packages after the current folder."""
    listed = answer(*go, "list", "-m", "-f", "{{.Path}} {{.Dir}}")
    listed = listed or answer(*go, "list", "-e", "-f", "{{.ImportPath}} {{.Dir}}")
    return dict(line.partition(" ")[::2] for line in listed.splitlines())


def _after_chdir(arguments: list[str], position: int) -> int:
    """Step over `-C folder`, which must come before any other flag."""
    word = "".join(arguments[position : position + 1])
    return position + (2 if word == "-C" else word.startswith("-C="))


def _event(line: str) -> dict[str, str]:
    try:
        event = json.loads(line)
    except ValueError:  # older versions report a failed build in plain text
        return {}
    return event if isinstance(event, dict) and "Action" in event else {}
