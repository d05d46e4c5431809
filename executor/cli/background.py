"""Detach an executor into the background, and wait until it reports that it has started.

The child itself takes the lock and writes the record, so there is never a record without a living
owner. Until then its standard error is piped to the parent, which can so report a failed launch.
"""

import json
import os
import sys
from pathlib import Path
from typing import NoReturn

import typer

from executor.errors import ExecutorError
from executor.maintenance.recovery import recover
from executor.project import Project
from executor.project.store import Store, logs_of_executor
from storage.cli.display import show
from storage.ledger.runs import Run
from storage.model import Json
from storage.terminal import write_json

STDIN, STDOUT, STDERR = range(3)
STARTED = b"\0"


def detach(project: Project, *, as_json: bool) -> None:
    """Fork, and return only in the child, which must call `report_started`.

    No thread may exist yet.
    """
    project.disconnect()
    sys.stdout.flush()
    from_child, to_parent = os.pipe()
    if child := os.fork():
        os.close(to_parent)
        _await_start(project, child, from_child, as_json=as_json)
    os.close(from_child)
    os.setsid()
    _redirect(STDERR, to_parent)
    _redirect(STDIN, os.open(os.devnull, os.O_RDONLY))
    _redirect(STDOUT, os.open(os.devnull, os.O_WRONLY))


def report_started(project: Store, run: Run | None) -> None:
    """Let the waiting parent exit, and send all further output to the executor's log."""
    log = _log_of(project)
    _redirect(STDOUT, os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666))
    process = {"executor": project.executor_id, "pid": os.getpid(), "log": str(log)}
    try:
        os.write(STDERR, STARTED + json.dumps((run.as_json() if run else {}) | process).encode())
    except BrokenPipeError:
        project.warn("The command that started this executor did not wait for it.")
    os.dup2(STDOUT, STDERR)


def _await_start(project: Project, child: int, from_child: int, *, as_json: bool) -> NoReturn:
    with open(from_child, "rb") as pipe:
        errors, _, started = pipe.read().partition(STARTED)
    sys.stderr.write(errors.decode(errors="replace"))
    if started:
        (write_json if as_json else _show_started)(json.loads(started))
        raise typer.Exit
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status > 0:
        raise typer.Exit(status)
    recover(project)
    project.session.flush()
    raise ExecutorError(f"The background process died as it started (status {status}). Try again.")


def _show_started(it: Json) -> None:
    if "id" in it:
        key = it["name"] or it["id"]
        show(f"Started {it['id']} on {it['issue']}, in the background (pid {it['pid']}).")
        show(f"Watch it: vc tail {key} -f    Stop it: vc stop {key}")
    else:
        show(f"Started executor {it['executor']} in the background (pid {it['pid']}).")
        show("Watch it: vc activity -f    Stop it: vc stop")


def _log_of(project: Store) -> Path:
    return project.logs(logs_of_executor(project.executor_id)) / "output.log"


def _redirect(stream: int, descriptor: int) -> None:
    os.dup2(descriptor, stream)
    os.close(descriptor)
