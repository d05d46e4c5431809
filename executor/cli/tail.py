"""`vc tail`."""

import json
import time
from collections.abc import Iterator

from executor.cli.options import LOOK_SECONDS, AsJson, Follow, RunKey
from executor.cluster.liveness import is_alive
from executor.errors import ExecutorError
from executor.project import Project, open_project
from executor.project.store import Store
from executor.reports.transcript import Transcript
from storage.cli.display import cell, show, text
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.model import OPEN
from storage.terminal import write_json
from storage.tracker import lookup


def tail(run: RunKey = None, follow: Follow = False, as_json: AsJson = False) -> None:
    """Show what a run's agent says and does. Default: the latest run. With -f, until it ends."""
    project = open_project()
    chosen = _chosen(project, run)
    if as_json and not follow:
        lines = Transcript(project, chosen).read_on(to_the_end=True)
        write_json(chosen.as_json() | {"lines": lines})
        return
    for run_id, line in _lines(
        project, chosen, follow=follow, by_name=run not in (None, chosen.id)
    ):
        if as_json:
            print(json.dumps({"run": run_id, "line": line}))
        else:
            show(cell(line, "bold") if line.startswith("== ") else text(line))


def _chosen(project: Store, key: str | None) -> Run:
    with project.reading() as db:
        if key is not None:
            named = runs.named(db, key)
            # A person's approval or undo has no agent, and so nothing to show.
            by_agents = [it for it in runs.of_issue(db, named.issue_id) if not it.is_manual]
            return named if key == named.id or not by_agents else by_agents[-1]
        if run := next(reversed(runs.running(db)), None) or runs.latest(db):
            return run
    raise ExecutorError("There has been no run yet. Start one with `vc run TEXT` or `vc execute`.")


def _lines(project: Project, run: Run, *, follow: bool, by_name: bool) -> Iterator[tuple[str, str]]:
    """Yield each line with its run's id. A name or an issue follows its executor's retries."""
    while True:
        yield from ((run.id, line) for line in _lines_of_one(project, run, follow=follow))
        if not (follow and by_name and (successor := _await_successor(project, run))):
            return
        run = successor


def _lines_of_one(project: Project, run: Run, *, follow: bool) -> Iterator[str]:
    transcript = Transcript(project, run)
    while True:
        alive = is_alive(project, run.executor_id)
        with project.reading() as db:
            run = runs.get(db, run.id)
        is_last_read = not (run.is_running and follow and alive)
        yield from transcript.read_on(to_the_end=is_last_read)
        if is_last_read:
            break
        time.sleep(LOOK_SECONDS)
    if not run.is_running:
        yield f"== {run.id} ended: {run.outcome}" + (f" ({run.cause})" if run.cause else "")
    elif not alive:
        yield f"== The executor of {run.id} has died. `vc cleanup` saves its work."


def _await_successor(project: Project, run: Run) -> Run | None:
    while True:
        alive = is_alive(project, run.executor_id)
        with project.reading() as db:
            later = [it for it in runs.of_issue(db, run.issue_id) if it.attempt > run.attempt]
            issue = lookup.find(db, run.issue_id)
        if later or not (alive and issue and issue.status == OPEN):
            return next(iter(later), None)
        time.sleep(LOOK_SECONDS)
