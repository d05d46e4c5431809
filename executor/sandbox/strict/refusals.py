"""Name what strict confinement kept from a command, with the line of vc.toml that would allow it.

The proxy reports the hosts that it refuses. Nothing reports paths or ports, since a hidden one is
simply not there, so they are taken from the command's own complaints.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from executor.configuration.settings import FIRST_OPEN_PORT
from executor.process.output import end_of
from executor.process.running import Command
from executor.project.repository import Repository
from executor.project.store import Store
from executor.sandbox.network import Address, ports_in_use
from executor.sandbox.record import Record
from storage.ledger import runs
from storage.terminal import some_of

LOG_BYTES = 256 << 10
MOST_NAMED = 10
ABSENT = re.compile(
    r"no such|not found|not exist|nonexistent|ENOENT|(not|n't|to) (find|open|read|load)", re.I
)
READ_ONLY = re.compile(r"read-only file system|EROFS", re.I)
PATH = re.compile(  # in quotes, it may have spaces
    r"""(?<=['"])/[\w./@+ -]*\w(?=['"])|(?<![\w./:@+-])/[\w./@+-]*\w"""
)
SPEAKER = re.compile(r'(^|")/[^\s:"]+: (?=.*: )')  # as in "/bin/sh: 1: cannot create ..."
UNCONNECTED = re.compile(r"refused|(not|n't|to) connect|connect call failed", re.I)
LOOPBACK_PORT = re.compile(
    r"""(?:localhost|127\.0\.0\.1|::1)[]'"), ]*(?:[:/]|port[ =])?(\d{4,5})\b""", re.I
)
HOLDS_KEYS = re.compile(r"/\.(ssh|gnupg|aws|kube|docker|netrc|git-credentials|config/gh)(/|$)")
NEVER_SHARED = ("/proc", "/sys", "/dev")
BINDS = ("--bind", "--bind-try", "--ro-bind", "--ro-bind-try")


class Refusal(NamedTuple):
    setting: Literal["allow_hosts", "ports", "readable", "writable"]  # that would allow it
    entry: str | int

    @property
    def name(self) -> str:
        return f"port {self.entry}" if self.setting == "ports" else str(self.entry)


class Refusals:
    """What the commands of one sandbox were refused."""

    def __init__(self, project: Store, record: Record) -> None:
        self._project, self._record = project, record
        self._named: set[Refusal] = set()
        self.latest: frozenset[Refusal] = frozenset()  # of the last command
        self.harmless: set[Refusal] = set()  # a gate or set-up passed without them

    def note(self, confined: Command, *, passed: bool) -> None:
        """Find those of a command that has ended, and warn of the new ones on the run."""
        # An agent's tools print inside its JSON.
        lines = set(re.split(r"\n|\\n", end_of(confined.log, LOG_BYTES).replace('\\"', '"')))
        self.latest = frozenset(
            [*_hosts(confined.log), *self._ports(lines), *self._paths(lines, confined)]
        )
        if passed and not confined.agent:
            self.harmless |= self.latest
        if new := self.latest - self._named:
            self._named |= new
            with self._project.reading() as db:
                run = runs.find(db, self._record.name)
            self._project.warn(explain(self._project, new), run)

    def _ports(self, lines: set[str]) -> list[Refusal]:
        """Return the ports that did not answer the command, though they listen on this machine."""
        complaints = "\n".join(filter(UNCONNECTED.search, lines))
        tried = {*map(int, LOOPBACK_PORT.findall(complaints))}
        if not (tried := tried - {*self._project.settings.sandbox.ports}):
            return []
        return [
            Refusal("ports", port) for port in tried & ports_in_use() if port >= FIRST_OPEN_PORT
        ]

    def _paths(self, lines: set[str], confined: Command) -> Iterator[Refusal]:
        for line in lines:
            if READ_ONLY.search(line):
                for path in self._outside(SPEAKER.sub("", line), self._project.root):
                    place = path if os.path.lexists(path) else path.parent
                    if place != place.parent:
                        yield Refusal("writable", str(place))
            elif ABSENT.search(line):
                for path in filter(os.path.exists, self._outside(line)):
                    if not _is_shown(path.resolve(), confined.argv):
                        yield Refusal("readable", str(path))

    def _outside(self, line: str, *also_not: Path) -> set[Path]:
        """Return the line's paths that a setting could sensibly open."""
        never = [
            *map(Path, NEVER_SHARED),
            *self._record.own_folders,
            self._project.git_dir,
            *also_not,
        ]
        paths = (Path(os.path.normpath(it)) for it in PATH.findall(line))
        return {path for path in paths if not any(map(path.is_relative_to, never))}


def record_host(log: Path, address: Address) -> None:
    """Note, beside a command's log, the entry of `allow_hosts` that it lacked."""
    with log.with_suffix(".refused").open("a") as listing:
        print(address.rule, file=listing)


def names_of(refusals: Collection[Refusal]) -> str:
    return some_of([it.name for it in sorted(refusals)], MOST_NAMED)


def explain(project: Repository, refusals: Collection[Refusal]) -> str:
    """Return what was refused, and the lines that would allow it."""
    lines = [
        f"Strict confinement refused {names_of(refusals)}.",
        "If you trust agents with that, put under [sandbox] in vc.toml:",
    ]
    for setting in sorted({it.setting for it in refusals}):
        added = [it.entry for it in sorted(refusals) if it.setting == setting][:MOST_NAMED]
        value = dict.fromkeys([*getattr(project.settings.sandbox, setting), *added])
        lines.append(f"{setting} = {json.dumps(list(value), ensure_ascii=False)}")
    if keys := [it for it in refusals if HOLDS_KEYS.search(it.name)]:
        lines.append(f"Take care: allowing {names_of(keys)} gives your keys to any issue's author.")
    return "\n".join(lines)


def _hosts(log: Path) -> list[Refusal]:
    listing = log.with_suffix(".refused")
    rules = listing.read_text().split() if listing.exists() else []
    return [Refusal("allow_hosts", rule) for rule in rules]


def _is_shown(path: Path, argv: Sequence[str]) -> bool:
    """Whether the command saw the user's own file there. Of bubblewrap's mounts, the last wins."""
    is_shown = False
    for option, first, second in zip(argv, argv[1:], argv[2:], strict=False):
        if option in BINDS and path.is_relative_to(second):
            is_shown = first == second
        elif option == "--tmpfs" and path.is_relative_to(first):
            is_shown = path == Path(first)  # the folder itself is there
    return is_shown
