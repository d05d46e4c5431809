"""`vc execute`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from executor.cli import background, live, progress
from executor.cli.options import option
from executor.cli.preview import show_arrangements, show_preview
from executor.cli.result import exit_if_signalled
from executor.cli.run_flags import RunFlags, Text, with_run_flags
from executor.errors import UsageError
from executor.operations.accept import accept_if_possible
from executor.process import heap
from executor.project import open_project
from executor.project.store import Store
from executor.reports.preview import arrangements, preview
from executor.run.context import ExecutorContext, build_context
from executor.scheduler.loop import Executor, FirstClaim, Until
from executor.sync.gh_poller import GhPoller
from storage.ledger.runs import Run
from storage.terminal import write_json
from storage.tracker import lookup
from storage.tracker.queries import Filter

WHAT = "What to work on"
Names = list[str] | None


@with_run_flags
def execute(
    flags: RunFlags,
    once: Annotated[bool, option(WHAT, "Exit after one run.", "--once")] = False,
    drain: Annotated[bool, option(WHAT, "Exit when nothing is left to take.", "--drain")] = False,
    issue: Annotated[Names, option(WHAT, "Only this issue. Repeatable.", metavar="ID")] = None,
    label: Annotated[Names, option(WHAT, "Only issues with this label.", metavar="L")] = None,
    epic: Annotated[Names, option(WHAT, "Only issues under this one.", metavar="ID")] = None,
    dry_run: Annotated[bool, option(WHAT, "Show the plan; change nothing.", "--dry-run")] = False,
    # The Go original's flags.
    poll_interval: Annotated[Text, typer.Option("--poll-interval", "-i", hidden=True)] = None,
    parent_repo: Annotated[Path, typer.Option(hidden=True, exists=True, file_okay=False)] = Path(),
    enable_auto_commit: Annotated[bool, typer.Option("--enable-auto-commit", hidden=True)] = False,
    enable_auto_pr: Annotated[bool, typer.Option("--enable-auto-pr", hidden=True)] = False,
    disable_sandboxes: Annotated[bool, typer.Option("--disable-sandboxes", hidden=True)] = False,
) -> None:
    """Claim ready issues, and take each through an agent and the gates to a commit.

    With no flag it works, and waits for more, until stopped.
    """
    if disable_sandboxes:
        raise UsageError(
            "--disable-sandboxes is refused: an agent in your own checkout could destroy "
            "uncommitted work. Leave it out; [sandbox] in vc.toml brings in what it needs."
        )
    if poll_interval and poll_interval.isdecimal():  # the Go original took plain seconds
        poll_interval += "s"
    settings = flags.settings() | {"poll_interval": poll_interval}
    settings["land"] = settings["land"] or ("pr" if enable_auto_pr else None)
    settings["auto_accept"] = settings["auto_accept"] or enable_auto_commit or None
    project = open_project(settings, parent_repo, pooled=not dry_run)
    scope = _scope(project, issue, label, epic)
    context = build_context(project)
    if dry_run:
        (write_json if flags.as_json else show_preview)(preview(context, scope))
    else:
        how_long = Until.ONE_RUN if once else Until.DRAINED if drain else Until.STOPPED
        work(context, scope, how_long, as_json=flags.as_json, detached=flags.background)


def work(
    shift: ExecutorContext,
    scope: Filter,
    until: Until,
    *,
    as_json: bool = False,
    detached: bool = False,
    first: FirstClaim | None = None,
) -> None:
    """Run an executor and show its progress, in this process or in a detached one."""
    project = shift.project

    def on_start(run: Run | None) -> None:
        if detached:
            background.report_started(project, run)

    def after_landing() -> None:
        if project.settings.auto_accept:
            accept_if_possible(project, shift.target)

    if detached:
        background.detach(project, as_json=as_json)
    heap.share_between_threads()
    syncing = syncing_for(shift)
    project.stop.listen_for_signals()
    if as_json:
        project.listeners.append(progress.print_json)
    elif not detached:
        show_arrangements(arrangements(shift))
    with nullcontext() if as_json else live.watching(project, scope):
        Executor(shift, scope, until, after_landing).run(first, on_start, syncing)
    exit_if_signalled(project)


def syncing_for(context: ExecutorContext) -> Callable[[], AbstractContextManager[None]]:
    if not context.project.settings.forge:
        return GhPoller(context).polling if context.forge else nullcontext
    from executor.sync.poller import Poller  # httpx is slow to import

    return Poller(context).polling


def _scope(project: Store, issues: Names, labels: Names, epics: Names) -> Filter:
    with project.reading() as db:
        ids = [issue.id for issue in lookup.get_all(db, issues or [])]
        parents = [epic.id for epic in lookup.get_all(db, epics or [])]
    return Filter(ids=ids or None, any_labels=labels or None, under=parents or None)
