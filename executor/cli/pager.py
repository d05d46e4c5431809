"""Print long output through the user's pager, as git does."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

from executor.errors import ExecutorError
from storage.git import Git

DEFAULTS = {"LESS": "FRX", "LV": "-c"}  # show colours, and do not page what fits on a screen
COULD_NOT_RUN = (126, 127)


def page(git: Git, parts: Iterable[str]) -> None:
    """Print the parts as they come, on a terminal through git's pager. A reader may stop early."""
    pager = git("var", "GIT_PAGER") if sys.stdout.isatty() else "cat"
    if pager == "cat" or (pager == "less" and not shutil.which(pager)):
        _print(parts)
    elif _feed(pager, parts) in COULD_NOT_RUN:
        raise ExecutorError(
            f"Your pager, `{pager}`, could not be run. Correct GIT_PAGER, core.pager or PAGER, "
            "or do without: GIT_PAGER=cat."
        )


def _print(parts: Iterable[str]) -> None:
    try:
        sys.stdout.writelines(parts)
        sys.stdout.flush()
    except BrokenPipeError:  # or Python would fail again, flushing at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _feed(pager: str, parts: Iterable[str]) -> int:
    """Run the pager to its end, and return its exit status."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the pager's, which has the terminal
    process = subprocess.Popen(pager, shell=True, stdin=subprocess.PIPE, env=DEFAULTS | os.environ)
    with suppress(BrokenPipeError), process:
        assert process.stdin
        for part in parts:
            process.stdin.write(part.encode(sys.stdout.encoding, "replace"))
            process.stdin.flush()
    return process.wait()
