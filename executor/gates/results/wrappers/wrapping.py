"""Run a test command for a gate, follow its output, and write journals."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NoReturn, TextIO

from executor.gates.results.model import Reported

POLL_SECONDS = 0.05


def become(argv: Sequence[str]) -> NoReturn:
    """Run the command as it was given, in place of this process."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(argv[0], list(argv))


def answer(*argv: str) -> str:
    """Return a query's output. If it fails, so will the test command, which then says why."""
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return os.fsdecode(done.stdout)


def show(text: str, stream: TextIO | None = None) -> None:
    output = (stream or sys.stdout).buffer
    output.write(text.encode(errors="surrogateescape"))
    output.flush()


def follow(argv: Sequence[str], read: Callable[[str], None], *, with_stderr: bool = False) -> int:
    """Run the command, give `read` each line of its output, and return its exit status.

    The output passes through a file. A server that a test leaves running would hold a pipe open.
    """
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    with tempfile.NamedTemporaryFile("ab") as sink, open(sink.name, "rb") as output:
        stderr = sink if with_stderr else None
        # Open files are inherited, since make's jobserver is among them.
        process = subprocess.Popen(argv, stdout=sink, stderr=stderr, close_fds=False)
        for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            signal.signal(ending, lambda number, _: process.send_signal(number))
        status, rest = None, b""
        while status is None:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(POLL_SECONDS)
            *lines, rest = (rest + output.read()).split(b"\n")
            for line in lines:
                read(line.decode(errors="surrogateescape") + "\n")
    if rest:
        read(rest.decode(errors="surrogateescape"))
    return status if status >= 0 else 128 - status


def write_journal(folder: str, runner: str, tests: Iterable[Reported], *, ended: bool) -> None:
    rows = [{"start": runner}, *(test._asdict() for test in tests), {"end": ended}]
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl", dir=folder, delete=False) as journal:
        journal.writelines(f"{json.dumps(row)}\n" for row in rows)
