"""`vc run`."""

from functools import partial
from typing import Annotated

import typer

from executor.cli.execute import WHAT, work
from executor.cli.options import option
from executor.cli.run_flags import RunFlags, Text, with_run_flags
from executor.operations import launch
from executor.project import open_project
from executor.run.context import build_context
from executor.scheduler.loop import Until
from storage.tracker.queries import Filter


@with_run_flags
def run(
    flags: RunFlags,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The first line is the title.")],
    name: Annotated[
        Text, option(WHAT, "For `vc tail`, `stop` and `resume`.", "--name", metavar="NAME")
    ] = None,
) -> None:
    """File an issue and work on it at once, even beside a live executor."""
    settings = flags.settings()
    context = build_context(open_project(settings, pooled=True))
    first = partial(launch.file_and_claim, context, text, name, settings)
    as_json, detached = flags.as_json, flags.background
    work(context, Filter(), Until.DRAINED, as_json=as_json, detached=detached, first=first)
