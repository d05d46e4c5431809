"""Start `vc` and `bd` from a preloaded server, to save the time of their imports."""

import atexit
import inspect
import os
import socket
import subprocess
import sys
from functools import cache
from multiprocessing import Pipe
from pathlib import Path

SERVER = Path(__file__).with_name("preloaded.py")
SERVER_ENV = {"PATH": os.defpath, "LANG": "C.UTF-8"}
READ_AT_START_UP = ("LANG", "LC_", "TZ", "PYTHON", "GIT_PYTHON")


def would_start_alike(env):
    """Whether Python would start in this environment as it did in the server."""
    return all(
        env.get(name) == SERVER_ENV.get(name)
        for name in env | SERVER_ENV
        if name.startswith(READ_AT_START_UP)
    )


class WarmProcess(subprocess.Popen):
    """A process in a session of its own, forked by the server. Give it all three streams."""

    def _execute_child(self, *arguments):
        given = inspect.signature(super()._execute_child).bind(*arguments).arguments
        ends = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
        streams = [given["p2cread"], given["c2pwrite"], given["errwrite"]]
        self._channel, theirs = Pipe()
        with theirs:
            socket.send_fds(_server(Path(self.args[0]).name), [b"."], [theirs.fileno(), *streams])
        self._close_pipe_fds(*(given[end] for end in ends))
        self._channel.send((self.args, given["cwd"], given["env"]))
        self.pid = self._channel.recv()

    def poll(self, timeout=0):
        if self.returncode is None and self._channel.poll(timeout):
            with self._channel:
                self.returncode = self._channel.recv()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode


@cache
def _server(program):
    ours, theirs = socket.socketpair()
    with theirs:
        server = subprocess.Popen(
            [sys.executable, "-I", SERVER, program, str(theirs.fileno())],
            env=SERVER_ENV,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )

    @atexit.register
    def dismiss():
        with ours:
            ours.shutdown(socket.SHUT_WR)
        server.wait()

    return ours
