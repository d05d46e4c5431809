"""The real executor in a forked process, which starts at once: for killing it often."""

import os
import re
import select
import signal
import sys
import warnings
from contextlib import suppress

import git  # noqa: F401 - loaded once here, not in every child
import psutil

from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.project import open_project
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.forked import FORK
from tests.support.in_process import open_context
from tests.support.repo import PATIENCE

GAVE_UP = 3  # with a message, as `vc` does. A traceback exits with 1.


class ForkedExecutor:
    """Takes `open_context`'s arguments. It dies just before a command that matches `dies_at`."""

    def __init__(self, repo, *arguments, until=Until.DRAINED, dies_at=None, **settings):
        self._steps, stepper = os.pipe()
        self._last_words, speaker = FORK.Pipe(duplex=False)

        def on_audit(event, details):
            if event == "subprocess.Popen":
                if dies_at and re.search(dies_at, " ".join(map(str, details[1]))):
                    os.kill(os.getpid(), signal.SIGKILL)
                os.write(stepper, b".")

        def work():
            os.chdir(repo.path)
            os.environ.clear()
            os.environ.update(repo.env)
            sys.addaudithook(on_audit)
            try:
                shift, _ = open_context(repo, *arguments, **settings)
                shift.project.stop.listen_for_signals()
                Executor(shift, Filter(), until, lambda: None).run()
            except (ExecutorError, *ENVIRONMENT_FAULTS) as error:
                speaker.send(str(error))
                sys.exit(GAVE_UP)

        self._process = FORK.Process(target=work)
        # The warning is about the test runner's own thread, whose locks the child never takes.
        with speaker, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._process.start()
        os.close(stepper)
        self.process = psutil.Process(self._process.pid)
        self.error = None

    def advance(self, steps):
        """Wait until it has started so many more commands. False if it ends first."""
        while steps:
            assert select.select([self._steps], [], [], PATIENCE)[0], "the executor hangs"
            if not (taken := os.read(self._steps, steps)):
                return False
            steps -= len(taken)
        return True

    def is_running(self):
        return self._process.is_alive()

    def signal(self, number, *, with_descendants=False):
        """Send it, and return the processes that it was sent to."""
        family = [self.process]
        with suppress(psutil.NoSuchProcess):
            family += self.process.children(recursive=True) if with_descendants else []
        send(family, number)
        return family

    def wait(self):
        """Its exit status, or minus the signal that ended it."""
        self._process.join(PATIENCE)
        status = self._process.exitcode
        if status == GAVE_UP:
            self.error = self._last_words.recv()
        self.close()
        assert status is not None, "the executor hangs"
        return status

    def close(self):
        if not self._last_words.closed:
            self._process.kill()
            self._process.join()
            self._last_words.close()
            os.close(self._steps)


def keep_off_the_system_bus(repo):
    """So that the wake lock asks nothing of the machine that runs the tests."""
    repo.env["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={repo.scratch}/no-bus"


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def ask(repo, question, *arguments):
    """`question(project, ...)`, leaving open no connection that a later fork would inherit."""
    project = open_project(start=repo.path)
    try:
        return question(project, *arguments)
    finally:
        project.session.database.close()
