"""The entry point of `vc`, and the one place where an error becomes a message and a status."""

import os
import sys
from collections.abc import Callable
from io import TextIOWrapper
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from executor.cli import (
    accept,
    activity,
    approve,
    cleanup,
    control,
    dedup,
    demo,
    diff,
    discover,
    doctor,
    execute,
    inbox,
    init,
    metrics,
    plan,
    rehearse,
    report,
    retry,
    revise,
    run,
    runs,
    serve,
    show,
    status,
    sync,
    tail,
    takeover,
    triage,
    undo,
)
from executor.cli.examples import HELP
from executor.concurrency.cancel import signal_status
from executor.concurrency.folder_watch import REINSTALLED
from executor.configuration import secrets
from executor.errors import ExecutorError, UsageError
from executor.outcome import EndRun
from storage import VERSION, location
from storage.errors import EXHAUSTED, InvalidInput, StorageError, UnknownIssue, UnreadableFile
from storage.terminal import printable

PANELS: dict[str, list[Callable[..., None]]] = {
    "Setting up": [demo.demo, init.init, doctor.doctor, rehearse.rehearse, cleanup.cleanup],
    "Working": [execute.execute, run.run, sync.sync, plan.plan, discover.discover, dedup.dedup],
    "Watching and steering": [
        status.status,
        activity.activity,
        tail.tail,
        control.pause,
        control.resume,
        control.stop,
        serve.serve,
    ],
    "The morning after": [
        report.report,
        inbox.inbox,
        runs.runs,
        show.show,
        diff.diff,
        metrics.metrics,
        accept.accept,
        revise.revise,
        approve.approve,
        approve.reject,
        retry.retry,
        undo.undo,
        takeover.takeover,
        takeover.submit,
        triage.triage,
    ],
}


class _Overview(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Print the commands without typer's boxes, which would fill a second screen."""
        print(f"Usage: vc COMMAND [ARGS]...\n{self.help}")
        for panel, commands in PANELS.items():
            typer.secho(f"\n{panel}", bold=True)
            for name in (command.__name__ for command in commands):
                typer.echo(f"  {typer.style(f'{name:10}', fg='cyan')}{HELP[name].line}")
        print("\nOptions:", ", ".join(option.opts[0] for option in self.params))
        print("New here? Try `vc demo`. `vc COMMAND --help` has flags and examples.")


app = typer.Typer(
    name="vc",
    cls=_Overview,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in chain.from_iterable(PANELS.values()):
    words = HELP[command.__name__]
    app.command(short_help=words.line, epilog=words.epilog)(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"vc {VERSION}")
        raise typer.Exit


@app.callback()
def _vc(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Work through the issue tracker unattended; land only what passes the gates."""


def main() -> None:
    location.conceal()
    secrets.conceal()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        app(prog_name="vc")
    except ExecutorError as error:
        _fail(str(error), error.exit_status)
    except (UnknownIssue, UnreadableFile, InvalidInput) as error:
        _fail(str(error), UsageError.exit_status)
    except (StorageError, EndRun) as error:
        _fail(str(error), ExecutorError.exit_status)
    except (MemoryError, RecursionError) as error:
        _fail(EXHAUSTED[type(error)], ExecutorError.exit_status)
    except ImportError as error:
        hint = f"If it was not, reinstall it ({error})."
        _fail(f"{REINSTALLED} {hint}", ExecutorError.exit_status)
    except UnicodeEncodeError as error:
        _fail(f"{error.object!r} is not UTF-8. Give it as UTF-8.", UsageError.exit_status)
    except OSError as error:
        subject = os.fsdecode(error.filename or "a file")
        hint = "Check the path, its permissions and the free disk space."
        _fail(f"Cannot use {subject}: {error.strerror}. {hint}", ExecutorError.exit_status)


def _fail(message: str, status: int) -> None:
    print(f"Error: {printable(secrets.redact(message))}", file=sys.stderr)
    sys.exit(signal_status() or status)
