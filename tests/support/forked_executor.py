"""Run the real executor in a forked process, which starts fast enough to be killed many times."""

import os
import re
import select
import signal
import sys
import warnings
from contextlib import suppress

import git  # noqa: F401 - loaded once here, not in every child
import psutil

from executor.cli.execute import syncing_for
from executor.configuration import secrets
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.project import open_project
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.forked import FORK
from tests.support.in_process import open_context
from tests.support.repo import PATIENCE

GAVE_UP = 3  # with a message, as `vc` does. A traceback exits with 1.


class ForkedExecutor:
    """Takes `open_context`'s arguments, and dies just before a command that matches `dies_at`."""

    def __init__(self, repo, *arguments, until=Until.DRAINED, dies_at=None, **settings):
        self._steps, stepper = os.pipe()
        self._error_reader, error_writer = FORK.Pipe(duplex=False)

        def on_audit(event, details):
            if event == "subprocess.Popen":
                if dies_at and re.search(dies_at, " ".join(map(str, details[1]))):
                    os.kill(os.getpid(), signal.SIGKILL)
                os.write(stepper, b".")

        def work():
            os.chdir(repo.path)
            os.environ.clear()
            os.environ.update(repo.env)
            secrets.conceal()
            sys.addaudithook(on_audit)
            try:
                context, _ = open_context(repo, *arguments, **settings)
                context.project.stop.listen_for_signals()
                Executor(context, Filter(), until, lambda: None).run(syncing=syncing_for(context))
            except (ExecutorError, *ENVIRONMENT_FAULTS) as error:
                error_writer.send(str(error))
                sys.exit(GAVE_UP)

        self._process = FORK.Process(target=work)
        # The warning is about the test runner's own thread, whose locks the child never takes.
        with error_writer, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._process.start()
        os.close(stepper)
        self.process = psutil.Process(self._process.pid)
        self.error = None

    def advance(self, steps):
        """Wait until it has started `steps` more commands. Return False if it ends first."""
        while steps:
            assert select.select([self._steps], [], [], PATIENCE)[0], "the executor hangs"
            if not (taken := os.read(self._steps, steps)):
                return False
            steps -= len(taken)
        return True

    def skip_steps(self):
        """Forget the commands so far, so that `advance` counts from now."""
        if select.select([self._steps], [], [], 0)[0]:
            os.read(self._steps, 1 << 16)

    def is_running(self):
        return self._process.is_alive()

    def signal(self, number, *, with_descendants=False):
        """Send the signal, and return the processes that it was sent to."""
        family = [self.process]
        with suppress(psutil.NoSuchProcess):
            family += self.process.children(recursive=True) if with_descendants else []
        send(family, number)
        return family

    def wait(self):
        """Wait for its exit status, which is minus the signal's number if a signal ended it."""
        self._process.join(PATIENCE)
        status = self._process.exitcode
        if status == GAVE_UP:
            self.error = self._error_reader.recv()
        self.close()
        assert status is not None, "the executor hangs"
        return status

    def close(self):
        if not self._error_reader.closed:
            self._process.kill()
            self._process.join()
            self._error_reader.close()
            os.close(self._steps)


def keep_off_the_system_bus(repo):
    """Point D-Bus at nothing, so that the wake lock leaves the test machine alone."""
    repo.env["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={repo.scratch}/no-bus"


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def ask(repo, question, *arguments):
    """Call `question(project, ...)`, and leave no connection open for a later fork to inherit."""
    project = open_project(start=repo.path)
    try:
        return question(project, *arguments)
    finally:
        project.session.database.close()
