"""The entry of `bd`, and the one place where a failure becomes a message and exit status 1."""

import os
import sys
from contextlib import suppress
from io import TextIOWrapper

from storage.cli import fast_path
from storage.cli.invocation import Invocation, complain
from storage.errors import EXHAUSTED, StorageError
from storage.terminal import write_json

INTERRUPTED, READER_LEFT = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def main() -> None:
    sys.exit(run_as_process())


def run_as_process() -> int:
    """Run this process's arguments, and leave nothing unwritten in its streams."""
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115 - the caller has closed it
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    status = _run_until_the_reader_leaves()
    with suppress(OSError):  # reported by `run`; left open, it would fail again at exit
        sys.stdout.close()
    if sys.stderr:
        with suppress(OSError):  # there is nowhere left to report it
            sys.stderr.flush()
    return status


def _run_until_the_reader_leaves() -> int:
    """End quietly when `head` has had enough. Nothing is printed before it is committed.

    Dying of SIGPIPE will not do: a git that exits without reading its input raises that too.
    """
    try:
        return run(sys.argv[1:])
    except BrokenPipeError:
        return READER_LEFT
    except SystemExit as ending:  # what typer and rich make of a closed pipe
        if isinstance(ending.__context__, BrokenPipeError):
            return READER_LEFT
        raise


def run(arguments: list[str]) -> int:
    invocation = Invocation()
    try:
        status = _dispatch(invocation, arguments)
        sys.stdout.flush()
    except StorageError as error:
        return _fail(invocation, str(error))
    except BrokenPipeError:
        raise
    except OSError as error:
        subject = error.filename or "the output"
        hint = "Check the path, its permissions and the free disk space."
        return _fail(invocation, f"Cannot use {subject}: {error.strerror}. {hint}")
    except UnicodeEncodeError as error:
        return _fail(invocation, f"{error.object!r} is not UTF-8. Give it as UTF-8.")
    except (MemoryError, RecursionError) as error:
        return _fail(invocation, EXHAUSTED[type(error)])
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def _dispatch(invocation: Invocation, arguments: list[str]) -> int:
    if fast_path.answer(invocation, arguments):
        return 0
    from storage.cli import app

    return app.run(invocation, arguments)


def _fail(invocation: Invocation, message: str) -> int:
    complain(message)
    if invocation.json:
        with suppress(OSError):  # the output itself may be what failed
            write_json({"error": message})
    return 1
