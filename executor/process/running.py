"""Run one command under the shim, and enforce its timeouts."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from executor.concurrency.cancel import POLL_SECONDS, CancelToken
from executor.process.clock import AwakeClock
from executor.process.output import Lines, Log

SHIM = Path(__file__).with_name("shim.py")
LINGER_SECONDS = 3.0


class Listener(Protocol):
    """Follows a command's standard output."""

    finished: bool  # it has given its result, though it may not exit

    def on_line(self, line: bytes) -> None: ...


def line_handler(listener: Listener) -> Callable[[bytes], None]:
    """Return its `on_line`, or `hear` for a listener that was written against that older name."""
    return getattr(listener, "hear", None) or listener.on_line


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    log: Path
    timeout: float
    idle_timeout: float | None = None
    stdin: Path | None = None
    stop_signal: int = signal.SIGTERM  # what its processes get first when we end it
    agent: str | None = None  # the name of the agent that it starts; None for a gate or a script


class KillReason(Enum):
    """Why we ended a command."""

    STOPPED = auto()
    TIMED_OUT = auto()
    STALLED = auto()
    LINGERED = auto()


@dataclass(frozen=True)
class Exit:
    status: int
    cut: KillReason | None
    seconds: float
    output_bytes: int
    slept: bool = False  # the machine did, or we were stopped, while it ran
    runaway: str = ""  # why it was ended, if it passed a limit or was filling the disk

    @property
    def by_signal(self) -> bool:
        """The shim, like a shell, adds a signal's number to 128."""
        return not 0 <= self.status <= 128


def run(
    command: Command,
    stop: CancelToken,
    listener: Listener | None = None,
    on_start: Callable[[int], None] = lambda pid: None,
) -> Exit:
    """Run the command. When this returns, nothing that it started is still running.

    `on_start` gets the pid of the shim, from which all of the command's processes descend.
    """
    limits = _Limits(command, stop, listener)
    lines = Lines(line_handler(listener)) if listener else None
    cut = None
    with (
        command.log.open("ab") as file,
        closing(Log(file)) as log,
        _start(command, apart=listener is not None) as (shim, lifeline),
    ):
        on_start(shim.pid)
        for chunk, is_stdout in _output(shim):
            log.write(chunk)
            if lines and is_stdout:
                lines.feed(chunk)
            if not cut and (cut := limits.kill_reason(has_output=bool(chunk))):
                os.write(lifeline, bytes([command.stop_signal]))
            if cut:
                shim.send_signal(signal.SIGCONT)  # a stopped shim would never read the lifeline
        if lines:
            lines.finish_line()
        return Exit(shim.wait(), cut, limits.clock.read(), log.size, limits.clock.has_slept)


@contextmanager
def _start(command: Command, *, apart: bool) -> Iterator[tuple[subprocess.Popen[bytes], int]]:
    their_end, our_end = os.pipe()
    with (
        open(their_end, "rb"),
        open(our_end, "wb") as lifeline,
        open(command.stdin or os.devnull, "rb") as stdin,
        subprocess.Popen(
            [sys.executable, "-I", "-S", SHIM, str(their_end), *command.argv],
            cwd=command.cwd,
            env=command.env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if apart else subprocess.STDOUT,
            pass_fds=[their_end],
            start_new_session=True,  # Ctrl+C is for us; we decide which signal the command gets
        ) as shim,
        closing(lifeline),  # on an error this must come before the wait for the shim
    ):
        yield shim, our_end


def _output(shim: subprocess.Popen[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Yield chunks as they come, and an empty one on each poll, until the shim has exited."""
    with selectors.DefaultSelector() as selector:
        for stream in filter(None, (shim.stdout, shim.stderr)):
            selector.register(stream, selectors.EVENT_READ)
        ended_at = None
        while selector.get_map():
            for key, _ in selector.select(POLL_SECONDS):
                if chunk := os.read(key.fd, 1 << 16):
                    yield chunk, key.fileobj is shim.stdout
                else:
                    selector.unregister(key.fileobj)
            # An orphan that outlived the shim may hold the pipes open for ever.
            if shim.poll() is not None:
                ended_at = ended_at or time.monotonic()
                if time.monotonic() - ended_at > LINGER_SECONDS:
                    return
            yield b"", False


class _Limits:
    def __init__(self, command: Command, stop: CancelToken, listener: Listener | None) -> None:
        self.clock = AwakeClock()
        self._command, self._stop, self._listener = command, stop, listener
        self._active_at, self._active_on_calendar = 0.0, time.time()
        self._working_at = 0.0

    def kill_reason(self, *, has_output: bool) -> KillReason | None:
        now = self.clock.read()
        if self._stop.is_cancelled():
            return KillReason.STOPPED
        if self._listener and self._listener.finished:
            return KillReason.LINGERED if now - self._working_at > LINGER_SECONDS else None
        self._working_at = now
        if now > self._command.timeout:
            return KillReason.TIMED_OUT
        quiet = now - self._active_at > (self._command.idle_timeout or self._command.timeout)
        if has_output or (quiet and changed_since(self._command.cwd, self._active_on_calendar)):
            self._active_at, self._active_on_calendar = now, time.time()
        elif quiet:
            return KillReason.STALLED
        return None


def changed_since(folder: Path, moment: float, *, folders: bool = True) -> bool:
    """Whether anything in the folder has changed since that time."""
    try:
        return any(
            os.lstat(os.path.join(parent, name)).st_ctime > moment  # an mtime may be any date
            for parent, _, files in os.walk(folder)
            for name in ([".", *files] if folders else files)
        )
    except (FileNotFoundError, PermissionError):  # it changed while we looked
        return True
