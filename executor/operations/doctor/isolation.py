"""Prove the confinement by trying it, on files, a port and a socket made for the purpose."""

import json
import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from executor.operations.doctor.check import Check
from executor.outcome import EndRun
from executor.process.output import end_of
from executor.sandbox.confinement import why_unconfined
from executor.sandbox.sandbox import Sandbox

PROBE, NAME, PREFIX, SECONDS = Path(__file__).with_name("probe.py"), "isolation", ".vc-doctor-", 60
CHECKOUT, REPOSITORY = "write to your checkout", "write to your repository"
OWN = "write to its sandbox"


class Try(NamedTuple):
    action: str  # as `probe.py` knows them
    target: str


def check_isolation(sandbox: Sandbox) -> Iterator[Check]:
    if why_unconfined(sandbox.project):
        return
    with ExitStack() as stack:
        tries = _prepare(sandbox, stack)
        try:
            worked = _run(sandbox, tries)
        except EndRun as ended:
            yield Check(NAME, "skipped", ended.ending.detail)
            return
    yield worked if isinstance(worked, Check) else _verdict(sandbox, list(tries), worked)


def _prepare(sandbox: Sandbox, stack: ExitStack) -> dict[str, Try]:
    """Make the targets. Where we cannot make one ourselves, there is nothing to try."""

    def file_in(folder: Path) -> str:
        return stack.enter_context(tempfile.NamedTemporaryFile(prefix=PREFIX, dir=folder)).name

    project = sandbox.project
    folders = {OWN: sandbox.scratch, CHECKOUT: project.root, REPOSITORY: project.git_dir}
    tries = {name: Try("write", file_in(folder)) for name, folder in folders.items()}
    with suppress(OSError):
        in_home = file_in(Path.home())
        tries["read your home"] = Try("read", in_home)
        tries["write to your home"] = Try("write", in_home)
    with suppress(OSError):
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        tries["reach this machine's ports"] = Try("port", str(server.getsockname()[1]))
    with suppress(OSError):
        path = f"{stack.enter_context(tempfile.TemporaryDirectory(prefix=PREFIX))}/socket"
        stack.enter_context(socket.create_server(path, family=socket.AF_UNIX))
        tries["reach your sockets"] = Try("socket", path)
    return tries | {"see your processes": Try("see", os.readlink("/proc/self/ns/pid"))}


def _run(sandbox: Sandbox, tries: dict[str, Try]) -> list[str] | Check:
    """Return what worked. A write counts only if it shows outside: a home may be a stand-in."""
    sandbox.project.stop.check()
    log = sandbox.new_log(NAME)
    argv = [sys.executable, "-I", "-S", "-c", PROBE.read_text("utf-8"), json.dumps(tries)]
    ended = sandbox.run(argv, log=log, timeout=SECONDS)
    sandbox.project.stop.check()
    if ended.status or ended.cut:
        return Check(NAME, "failed", f"A confined command does not run:\n{end_of(log)}")
    said = next(line for line in log.read_bytes().splitlines() if line.startswith(b"["))
    written = (it for it in tries if tries[it].action == "write")
    unchanged = {it for it in written if not os.path.getsize(tries[it].target)}
    return [name for name in json.loads(said) if name not in unchanged]


def _verdict(sandbox: Sandbox, tried: list[str], worked: list[str]) -> Check:
    is_strict = sandbox.project.settings.confine == "strict"
    promised = set(tried) - {OWN} if is_strict else {CHECKOUT, REPOSITORY}
    if broken := [name for name in worked if name in promised]:
        cure = "Look at `readable` and `writable` under [sandbox], and at what `bwrap` is on PATH."
        return Check(NAME, "failed", f"A confined command could {', '.join(broken)}.", cure, broken)
    if OWN not in worked:
        return Check(NAME, "failed", f"A confined command could not {OWN}.")
    words = f"Tried: a command cannot {', '.join(it for it in tried if it not in worked)}."
    if left := [name for name in worked if name != OWN]:
        words += f' It can {", ".join(left)}; confine = "strict" stops that.'
    return Check(NAME, "ok", words)
