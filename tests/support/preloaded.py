"""A server that imports `vc` or `bd` once, and forks a fresh process for each call.

    python -I preloaded.py PROGRAM SOCKET_FD

A call is one byte with four descriptors: a channel, and the three standard streams. Over the
channel come the arguments and surroundings; back go the pid and, in the end, the exit status.
"""

import gc
import importlib
import os
import signal
import socket
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import typer

APPS = {"bd": "storage.cli.app", "vc": "executor.cli.main"}
MODULES = {
    "bd": ["storage.cli.main"],
    "vc": ["tests.support.lock_order", "yaml"],
}
IMPORTED_ON_DEMAND = [
    "alembic.command",
    "alembic.config",
    "git",
    "psycopg",
    "sqlalchemy.dialects.sqlite",
    "storage.engine",
    "storage.jsonl.importer",
    "storage.migrate",
    "storage.schema",
]


def main(program, calls):
    sys.path.insert(0, str(Path(__file__).parents[2]))
    gc.disable()
    launcher = importlib.import_module("vc_launcher")
    for name in ("tests.support.signatures", *MODULES[program], *IMPORTED_ON_DEMAND):
        importlib.import_module(name)
    load_commands(importlib.import_module(APPS[program]).app)
    gc.freeze()
    if descriptors := serve(calls):
        channel = Connection(descriptors[0])
        fork_and_report(channel, descriptors[1:])
        getattr(launcher, program)()


def load_commands(app):
    group = typer.main.get_command(app)
    for name in group.list_commands(None):
        group.get_command(None, name)


def serve(calls):
    """Return a call's descriptors in a new process, and None once the tests have ended."""
    with calls:
        while descriptors := socket.recv_fds(calls, 1, 4)[1]:
            if os.fork() == 0:
                return descriptors
            close_all(descriptors)
            reap()
    reap()
    return None


def fork_and_report(channel, streams):
    """Return in the program's own process. Its parent stays to tell how it ended."""
    if pid := os.fork():
        close_all(streams)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(BrokenPipeError):
            channel.send(status)
        os._exit(0)
    with channel:
        move_in(streams, *channel.recv())
        channel.send(os.getpid())


def move_in(streams, argv, cwd, env):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(streams[number], number)
        old = getattr(sys, name)  # it remembers what kind of file it had
        new = os.fdopen(number, old.mode, encoding=old.encoding, errors=old.errors, closefd=False)
        new.reconfigure(line_buffering=name == "stderr" or new.isatty())
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)
    close_all(streams)


def close_all(descriptors):
    for descriptor in descriptors:
        os.close(descriptor)


def reap():
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


if __name__ == "__main__":
    main(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
