"""A listener that was written when its method was called `hear` still gets every line."""

import os

import pytest

from executor.agents.protocol import AgentCall, Reply
from executor.concurrency.cancel import CancelToken
from executor.process import running


class Plain:
    finished = False

    def __init__(self):
        self.lines = []

    def hear(self, line):
        self.lines.append(line)


class Declared(Plain, running.Listener):
    pass


class Call(Plain, AgentCall):
    def reply(self, status):
        return Reply()


@pytest.mark.parametrize("kind", [Plain, Declared, Call])
def test_a_listener_with_only_hear_gets_the_lines(tmp_path, kind):
    argv, listener = ["/bin/sh", "-c", "echo one; echo two"], kind()
    command = running.Command(argv, tmp_path, {"PATH": os.defpath}, tmp_path / "log", 60)

    running.run(command, CancelToken(), listener)

    assert listener.lines == [b"one", b"two"]
