"""`vc pause`, `vc resume` and `vc stop`."""

import time
from functools import partial
from typing import Annotated

import typer

from executor.cli.execute import work
from executor.cli.options import AsJson, RunKey
from executor.cli.result import print_result
from executor.cluster.liveness import living
from executor.concurrency.cancel import POLL_SECONDS
from executor.errors import UsageError
from executor.operations import control, launch
from executor.operations.retry import retry
from executor.project import Project, open_project
from executor.project.store import Store
from executor.run.context import build_context
from executor.scheduler.loop import Until
from storage.cli.display import show
from storage.ledger import runs
from storage.terminal import write_json
from storage.tracker.queries import Filter

PATIENCE_SECONDS = 30.0


def pause(as_json: AsJson = False) -> None:
    """Let the runs under way finish, and claim nothing more until `vc resume`."""
    changed = control.pause(open_project())
    state = "Paused" if changed else "Already paused"
    words = f"{state}. Runs under way finish, and nothing more is claimed until `vc resume`."
    print_result(as_json, {"paused": True, "changed": changed}, words)


def resume(
    run: RunKey = None,
    message: Annotated[str, typer.Option("--message", "-m", help="For the run's agent.")] = "",
    as_json: AsJson = False,
) -> None:
    """End a pause or, given a run, carry on from its saved work."""
    project = open_project()
    if run is not None:
        _resume_run(project, run, message, as_json=as_json)
    elif message:
        raise UsageError("-m is for one run's agent. Name the run: vc resume RUN -m TEXT")
    else:
        changed = control.resume(project)
        words = "Resumed." if changed else "Nothing was paused."
        print_result(as_json, {"paused": False, "changed": changed}, words)


def _resume_run(project: Project, key: str, message: str, *, as_json: bool) -> None:
    """Relaunch a run that `vc run` started. Return any other issue to the backlog."""
    with project.reading() as db:
        issue_id = runs.named(db, key).issue_id
    if (flags := launch.flags_of_launch(project, issue_id)) is not None:
        project.disconnect()
        context = build_context(open_project(flags, pooled=True))
        first = partial(launch.hand_back_and_claim, context, issue_id, message, flags)
        work(context, Filter(), Until.DRAINED, as_json=as_json, detached=True, first=first)
        return
    _, obstacle = retry(project, issue_id, message)
    if not living(project):
        obstacle = obstacle or f"no executor is running: vc execute --issue {issue_id} --drain"
    prospect = f"but not taken yet ({obstacle})" if obstacle else "and back in the backlog"
    words = f"{issue_id} is open again, {prospect}. Its next run carries on from the saved work."
    print_result(as_json, {"issue": issue_id, "not_taken_because": obstacle}, words)


def stop(
    run: RunKey = None,
    after_current: Annotated[
        bool, typer.Option("--after-current", help="Let the runs under way finish first.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Stop one run and park its issue, or stop every executor. The work so far is saved."""
    project = open_project()
    asked = control.stop(project, run, after_current)
    deadline = time.monotonic() + (0 if after_current else PATIENCE_SECONDS)
    while (running := control.still_going(project, asked)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    if as_json:
        write_json({"asked": asked, "still_running": running})
    elif not asked:
        show("No executor is running.")
    elif running:
        show(f"Asked {', '.join(running)} to stop. `vc status` shows when that is done.")
    elif run is not None:
        show(_describe_end(project, run))
    else:
        show(f"Stopped {', '.join(asked)}. `vc execute` carries on from any saved work.")


def _describe_end(project: Store, key: str) -> str:
    with project.reading() as db:
        run = runs.named(db, key)
    saved = f" Its work: git show {run.saved_ref}" if run.saved_ref else ""
    hint = f"\nCarry on with: vc resume {run.name or run.id} -m TEXT" if run.parked else ""
    return f"{run.id} has ended: {run.cause or run.outcome}.{saved}{hint}"
