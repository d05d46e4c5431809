"""The current state of executors and runs, as plain data for every view."""

from collections import Counter

from executor.backlog import PARKED
from executor.cluster.liveness import is_alive, is_suspended, living
from executor.landing.acceptance import tally
from executor.landing.target import find_target
from executor.outcome import Outcome
from executor.project import Project
from executor.project.store import Store
from executor.reports.alerts import alerts
from executor.reports.forge import forge_state
from executor.reports.night import DIED, Night, latest_night
from executor.reports.resolve_ref import issue_title
from executor.reports.totals import cost_of
from storage import times
from storage.database import Connection
from storage.ledger import events, queue, requests, runs, views
from storage.ledger.events import Event, EventKind, RunStage
from storage.ledger.queue import Entry, Stage
from storage.ledger.requests import EVERYONE, Ask
from storage.ledger.runs import Run
from storage.model import Json
from storage.tracker import queries
from storage.tracker.queries import EVERYTHING, Filter

_IN_THE_QUEUE: dict[str, str] = {
    Stage.JOINED: "waiting for its turn",
    Stage.PASSED: "passed; waiting for those ahead",
    Stage.FAILED: "failed; waiting for those ahead",
}


def status(project: Project, scope: Filter = EVERYTHING, executor_id: str | None = None) -> Json:
    """Return the status of one executor, or of all live ones. Changes nothing."""
    executors = [executor_id] if executor_id else living(project)
    with project.reading() as db:
        their_runs = runs.of_executors(db, executors)
        targets = sorted({run.target for run in their_runs})
        entries = {it.run_id: it for target in targets for it in queue.entries(db, target)}
        running = [run for run in their_runs if run.is_running]
        return {
            "executors": executors,
            "baselines": [step for each in executors if (step := _baseline(db, each))],
            "workers": [_worker(db, run, entries.get(run.id)) for run in running],
            "queue": [_queue_entry(db, entry) for entry in entries.values()],
            "progress": _progress(db, scope, their_runs),
        }


def overview(project: Project) -> Json:
    """Return what `vc status --json` prints: the status, each executor, and what is waiting."""
    now, target = status(project), find_target(project)
    landings, damage = tally(project, target)
    is_whole = landings > 0 and not damage
    base_moved = is_whole and not project.git.is_ancestor(target.base_ref, target.ref)
    forge = forge_state(project)
    with project.reading() as db:
        executors = [it for each in now["executors"] if (it := _executor(project, db, each))]
        pause = requests.find(db, Ask.PAUSE, EVERYONE)
        night = latest_night(project, db)
        abandoned = [run for run in runs.running(db) if not is_alive(project, run.executor_id)]
        return now | {
            "alive": bool(now["executors"]),
            "paused": pause is not None,
            "paused_by": pause and pause.person,
            "executors": executors,
            "machines": sorted({it["machine"] for it in executors}),
            "abandoned": [{"run": run.id, "issue": run.issue_id} for run in abandoned],
            "last_stop": _last_stop(db, night),
            "alerts": alerts(db, night),
            "night_cost_usd": cost_of(night.runs) if night else None,
            "needs_human": queries.count(db, PARKED),
            "target": target.name,
            "remote": project.settings.remote,
            "landings_waiting": landings,
            "base_moved": base_moved,
            "target_damage": damage,
            "forge": forge,
        }


def _last_stop(db: Connection, night: Night | None) -> Json | None:
    """Return when and why an executor last ended. One that died has recorded no end."""
    ended = [it for it in night.executors if it.id not in night.alive] if night else []
    stops = [(it.last_seen, it.stop_reason or DIED) for it in ended]
    stop = max(stops, default=None) or views.last_stop(db)
    return {"at": times.format_utc(stop[0]), "reason": stop[1]} if stop else None


def _executor(project: Store, db: Connection, executor_id: str) -> Json | None:
    """Describe an executor, or return None if it holds its lock but has yet to write its row."""
    if not (process := views.executor_process(db, executor_id, project.clone)):
        return None
    pid, started_at, clone, progress_at = process
    return {
        "id": executor_id,
        "machine": clone.partition(":")[0],
        "clone": clone,
        "here": clone == project.clone,
        "pid": pid,
        "started_at": times.format_utc(started_at),
        "suspended": clone == project.clone and is_suspended(pid),
        "stopping": bool(requests.of(db, [executor_id])),
        "progress_at": times.format_utc(progress_at) if progress_at else None,
        "waiting": events.wait_reason(db, executor_id),
    }


def _worker(db: Connection, run: Run, entry: Entry | None) -> Json:
    step = events.last_step_of_run(db, run.id)
    stage, action, since = _step_of(step) if step else (RunStage.SET_UP, "", run.started_at)
    if entry and entry.stage in _IN_THE_QUEUE and stage != RunStage.LANDING:
        stage, action = RunStage.QUEUED, _IN_THE_QUEUE[entry.stage]
    elif run.last_action and (run.progress_at or 0) > since:
        action = run.last_action
    return {
        "run": run.id,
        "name": run.name,
        "executor": run.executor_id,
        "issue": run.issue_id,
        "title": issue_title(db, run),
        "agent": run.agent,
        "attempt": run.attempt,
        "seconds": _seconds_since(run.started_at),
        "cost_usd": run.cost_usd,
        "progress_at": times.format_utc(run.progress_at) if run.progress_at else None,
        **_step(stage, action, since),
    }


def _baseline(db: Connection, executor_id: str) -> Json | None:
    step = events.last_step_of_baseline(db, executor_id)
    return _step(*_step_of(step)) if step and step.stage != RunStage.DONE else None


def _step_of(event: Event) -> tuple[str | None, str, int]:
    """Return the stage that an event begins, what is being done in it, and since when."""
    action = event.message if event.kind in (EventKind.STAGE, EventKind.GATE) else ""
    return event.stage, action, event.at


def _step(stage: str | None, action: str, since: int) -> Json:
    return {"stage": stage, "last_action": action or None, "step_seconds": _seconds_since(since)}


def _queue_entry(db: Connection, entry: Entry) -> Json:
    return {"run": entry.run_id, "issue": runs.get(db, entry.run_id).issue_id, "stage": entry.stage}


def _progress(db: Connection, scope: Filter, their_runs: list[Run]) -> Json:
    outcomes = Counter(run.outcome for run in their_runs)
    return {
        "closed": outcomes[Outcome.LANDED] + outcomes[Outcome.ALREADY_DONE],
        "running": outcomes[Outcome.RUNNING],
        "open": views.count_open_work(db, scope),
        "parked": len({run.issue_id for run in their_runs if run.parked}),
        "failed_runs": outcomes[Outcome.FAILED],
        "cost_usd": cost_of(their_runs),
    }


def _seconds_since(moment: int) -> int:
    return max(0, times.now() - moment) // times.SECOND
