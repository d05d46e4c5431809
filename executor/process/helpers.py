"""Run a helper program with a timeout. Some hang, such as version managers' shims."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence

from executor.errors import ExecutorError
from storage.files import AnyPath

PATIENCE_SECONDS = 20


class NoAnswer(ExecutorError):
    """A helper program took too long, and was killed with all that it had started."""


def ask(
    argv: Sequence[str], variables: Mapping[str, str] | None = None, *, cwd: AnyPath | None = None
) -> subprocess.CompletedProcess[str]:
    """Run the program and capture its output. Raise `NoAnswer` if it takes too long."""
    with subprocess.Popen(
        argv,
        cwd=cwd,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    ) as program:
        try:
            output, error = program.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise NoAnswer(
                f"{argv[0]} did not answer in {PATIENCE_SECONDS} seconds. "
                "Run it yourself to see what it waits for, or take it off PATH."
            ) from None
        finally:
            if program.returncode is None:  # also after Ctrl+C, which its session does not receive
                os.killpg(program.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(argv, program.returncode, output, error)
