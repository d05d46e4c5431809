"""What is going on right now, as plain data for every view that shows it."""

import json
from collections import Counter

from executor.backlog import PARKED
from executor.cluster.liveness import is_alive, is_suspended, living
from executor.landing.acceptance import tally
from executor.landing.target import find_target
from executor.outcome import Outcome
from executor.project import Project
from executor.reports.totals import cost_of
from storage import times
from storage.database import Connection
from storage.ledger import queue, requests, runs
from storage.ledger.queue import Entry, Stage
from storage.ledger.requests import EVERYONE, Ask
from storage.ledger.runs import Run
from storage.model import EPIC, OPEN, Json
from storage.tracker import lookup, queries
from storage.tracker.queries import EVERYTHING, Filter

# The events that mark a step, with the stage that each implies. `stage` and `agent` name theirs.
_STAGES = {"run_started": "set-up", "baseline": "set-up", "repair": "repair", "gate": "gates"}
_MARKS = (*_STAGES, "stage", "agent")
_IN_THE_QUEUE: dict[str, str] = {
    Stage.JOINED: "waiting for its turn",
    Stage.PASSED: "passed; waiting for those ahead",
    Stage.FAILED: "failed; waiting for those ahead",
}


def status(project: Project, scope: Filter = EVERYTHING, executor_id: str | None = None) -> Json:
    """Of one executor, or else of all that are alive. It changes nothing."""
    executors = [executor_id] if executor_id else living(project)
    with project.reading() as db:
        theirs = runs.select(db, "executor_id IN :ids", ids=executors)
        targets = sorted({run.target for run in theirs})
        entries = {it.run_id: it for target in targets for it in queue.entries(db, target)}
        running = [run for run in theirs if not run.ended_at]
        return {
            "executors": executors,
            "baselines": [step for each in executors if (step := _baseline(db, each))],
            "workers": [_worker(db, run, entries.get(run.id)) for run in running],
            "queue": [_place(db, entry) for entry in entries.values()],
            "progress": _progress(db, scope, theirs),
        }


def overview(project: Project) -> Json:
    """What `vc status --json` prints: the status, each executor's state, and what waits."""
    now, target = status(project), find_target(project)
    landings, damage = tally(project, target)
    with project.reading() as db:
        executors = [it for each in now["executors"] for it in _executor(project, db, each)]
        pause = requests.find(db, Ask.PAUSE, EVERYONE)
        abandoned = [run for run in runs.running(db) if not is_alive(project, run.executor_id)]
        return now | {
            "alive": bool(now["executors"]),
            "paused": pause is not None,
            "paused_by": pause and pause.person,
            "executors": executors,
            "machines": sorted({it["machine"] for it in executors}),
            "abandoned": [{"run": run.id, "issue": run.issue_id} for run in abandoned],
            "last_stop": _last_stop(db),
            "needs_human": queries.count(db, PARKED),
            "target": target.name,
            "remote": project.settings.remote,
            "landings_waiting": landings,
            "target_damage": damage,
        }


def _executor(project: Project, db: Connection, executor_id: str) -> list[Json]:
    """None for one that holds its lock, but has yet to write its row."""
    sql = """SELECT pid, started_at, coalesce(clone, :here),
                    (SELECT max(coalesce(ended_at, progress_at, started_at))
                     FROM runs WHERE executor_id = :id)
             FROM executors WHERE id = :id"""
    return [
        {
            "id": executor_id,
            "machine": clone.partition(":")[0],
            "clone": clone,
            "here": clone == project.clone,
            "pid": pid,
            "started_at": times.format_utc(started_at),
            "suspended": clone == project.clone and is_suspended(pid),
            "stopping": bool(requests.of(db, [executor_id])),
            "progress_at": times.format_utc(progress_at) if progress_at else None,
            "waiting": _why_it_waits(db, executor_id),
        }
        for pid, started_at, clone, progress_at in db.rows(sql, id=executor_id, here=project.clone)
    ]


def _why_it_waits(db: Connection, executor_id: str) -> str | None:
    last = db.rows(
        """SELECT kind, message FROM events WHERE executor_id = :id
           AND (kind IN ('run_started', 'baseline') OR kind = 'waiting' AND run_id IS NULL)
           ORDER BY id DESC LIMIT 1""",
        id=executor_id,
    )
    return next((message for kind, message in last if kind == "waiting"), None)


def _last_stop(db: Connection) -> Json | None:
    last = db.rows(
        """SELECT ended_at, stop_reason FROM executors WHERE ended_at IS NOT NULL AND night != ''
           ORDER BY ended_at DESC LIMIT 1"""
    )
    return next(({"at": times.format_utc(at), "reason": reason} for at, reason in last), None)


def _worker(db: Connection, run: Run, entry: Entry | None) -> Json:
    issue = lookup.find(db, run.issue_id)
    stage, action, since = _last_step(db, "run_id = :id", run.id) or ("set-up", "", run.started_at)
    if entry and entry.stage in _IN_THE_QUEUE and stage != "landing":
        stage, action = "queued", _IN_THE_QUEUE[entry.stage]
    elif run.last_action and (run.progress_at or 0) > since:
        action = run.last_action
    return {
        "run": run.id,
        "name": run.name,
        "executor": run.executor_id,
        "issue": run.issue_id,
        "title": issue.title if issue else "",
        "agent": run.agent,
        "attempt": run.attempt,
        "seconds": _seconds_since(run.started_at),
        "cost_usd": run.cost_usd,
        "progress_at": times.format_utc(run.progress_at) if run.progress_at else None,
        **_step(stage, action, since),
    }


def _baseline(db: Connection, executor_id: str) -> Json | None:
    step = _last_step(db, "run_id IS NULL AND executor_id = :id", executor_id)
    return _step(*step) if step and step[0] != "done" else None


def _last_step(db: Connection, whose: str, key: str) -> tuple[str, str, int] | None:
    """The stage, what is being done in it, and since when."""
    sql = f"SELECT kind, message, data, at FROM events WHERE {whose} AND kind IN :marks"
    for kind, message, data, at in db.rows(f"{sql} ORDER BY id DESC", id=key, marks=_MARKS):
        details = json.loads(data)
        if stage := _STAGES.get(kind) or details.get("stage") or details.get("phase"):
            return stage, message if kind in ("stage", "gate") else "", at
    return None


def _step(stage: str, action: str, since: int) -> Json:
    return {"stage": stage, "last_action": action or None, "step_seconds": _seconds_since(since)}


def _place(db: Connection, entry: Entry) -> Json:
    return {"run": entry.run_id, "issue": runs.get(db, entry.run_id).issue_id, "stage": entry.stage}


def _progress(db: Connection, scope: Filter, theirs: list[Run]) -> Json:
    outcomes = Counter(run.outcome for run in theirs)
    to_do = f"i.status = '{OPEN}' AND i.is_work AND i.issue_type != '{EPIC}'"
    return {
        "closed": outcomes[Outcome.LANDED] + outcomes[Outcome.ALREADY_DONE],
        "running": outcomes[runs.RUNNING],
        "open": queries.count(db, scope, where=to_do),
        "parked": len({run.issue_id for run in theirs if run.parked}),
        "failed_runs": outcomes[Outcome.FAILED],
        "cost_usd": cost_of(theirs),
    }


def _seconds_since(moment: int) -> int:
    return max(0, times.now() - moment) // times.SECOND
