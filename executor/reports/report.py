"""The morning report: the latest night, and all that now waits."""

from collections import Counter

from executor import backlog
from executor.cluster.liveness import is_alive
from executor.landing.acceptance import damage_to, look_at
from executor.landing.shared_remote import ref_of_target
from executor.outcome import CLOSING, Outcome
from executor.project import Project
from executor.reports.diff import changed_files, commit_of, diffstat
from executor.reports.fetch_remote import fetch_remote
from executor.reports.inbox import PROPOSAL, inbox
from executor.reports.totals import cost_of, covered
from storage import times
from storage.database import Connection
from storage.ledger import calls, events, executors, runs
from storage.ledger.executors import ExecutorRow
from storage.ledger.runs import Run
from storage.model import Json
from storage.tracker import lookup
from storage.tracker.queries import EVERYTHING

DIED = "It died without saying why. `vc cleanup` saves its work."


def report(project: Project) -> Json:
    """`night` is None until an executor has run."""
    items, stale = inbox(project), fetch_remote(project)
    found = look_at(project, project.settings.into)
    taken = found.accepted_runs
    gone = taken | {run.id for run in found.lost}
    with project.reading() as db:
        stints = executors.latest_night(db)
        theirs = runs.select(db, "executor_id IN :ids", ids=[stint.id for stint in stints])
        done = [it for it in theirs if it.outcome in (*CLOSING, Outcome.PARTIAL)]
        running = [run for run in theirs if not run.ended_at]
        told = {item["issue"] for item in items} | {run.issue_id for run in runs.running(db)}
        return {
            "night": _night(project, db, stints, theirs) if stints else None,
            "stale": stale,
            "target_damage": damage_to(project.settings.into, found),
            "needs_you": [item for item in items if item["kind"] != PROPOSAL],
            "warnings": _warnings(db, stints) if stints else [],
            "running": [_named(db, run) for run in running],
            "landed": [_landed(project, db, run, theirs, run.id in taken) for run in done],
            "to_accept": sum(run.id not in gone for run in runs.unaccepted(db)),
            "proposed": [item for item in items if item["kind"] == PROPOSAL],
            "not_started": [it for it in _left(db, theirs) if it["issue"] not in told],
        }


def _night(project: Project, db: Connection, stints: list[ExecutorRow], theirs: list[Run]) -> Json:
    now, clones = times.now(), sorted({it.clone or project.clone for it in stints})
    alive = [it.id for it in stints if not it.ended_at and is_alive(project, it.id)]
    # Of one that crashed, the row tells only when that was noticed.
    ends = {it.id: it.last_seen if it.crashed or not it.ended_at else it.ended_at for it in stints}
    ends |= dict.fromkeys(alive, now)
    last = max(reversed(stints), key=lambda stint: ends[stint.id])
    up = covered((stint.started_at, ends[stint.id]) for stint in stints)
    cut = ((it.started_at, min(it.ended_at or now, ends[it.executor_id])) for it in theirs)
    return {
        "started_at": times.format_utc(stints[0].started_at),
        "ended_at": None if alive else times.format_utc(ends[last.id]),
        "alive": bool(alive),
        "clones": clones,
        "stop_reason": None if alive else last.stop_reason or DIED,
        "restarts": len(stints) - len(clones),
        "seconds": (ends[last.id] - stints[0].started_at) / times.SECOND,
        "waiting_s": max(up - covered(cut), 0) / times.SECOND,
        "asleep_s": _seconds_asleep(db, stints),
        "runs": len(theirs),
        "outcomes": dict(Counter(run.outcome for run in theirs)),
        "cost_usd": cost_of(theirs),
        "max_cost_usd": last.max_cost,
        "daily_cost_usd": calls.spent_since(db, now - times.DAY),
        "max_daily_cost_usd": last.max_daily_cost or project.settings.max_daily_cost,
    }


def _seconds_asleep(db: Connection, stints: list[ExecutorRow]) -> float:
    """Executors on one machine sleep together, so gaps that overlap count once."""
    gaps = events.of_kinds(db, ["gap"], stints[0].started_at)
    spans = ((gap.at - int(gap.data["seconds"] * times.SECOND), gap.at) for gap in gaps)
    return covered(spans) / times.SECOND


def _warnings(db: Connection, stints: list[ExecutorRow]) -> list[Json]:
    """Those about a run, such as that the user's checkout changed while it went on."""
    found = events.of_kinds(db, ["warning"], stints[0].started_at)
    return [event.as_json() for event in found if event.issue_id]


def _named(db: Connection, run: Run) -> Json:
    issue = lookup.find(db, run.issue_id)
    return run.as_json() | {"run": run.id, "title": issue.title if issue else ""}


def _landed(project: Project, db: Connection, run: Run, theirs: list[Run], taken: bool) -> Json:
    """Its cost takes in the night's failed attempts before it."""
    commit = run.commit_id and commit_of(project.git, run, ref_of_target(project, run.target))
    earlier = [it for it in theirs if it.issue_id == run.issue_id and it.attempt < run.attempt]
    counted = max((it.attempt for it in earlier if it.commit_id), default=0)
    return _named(db, run) | {
        "diffstat": diffstat(changed_files(project.git, commit)) if commit else None,
        "cost_usd": cost_of([*(it for it in earlier if it.attempt > counted), run]),
        "accepted": taken or bool(run.accepted_at),
        "undone": bool(run.undone_at),
    }


def _left(db: Connection, theirs: list[Run]) -> list[Json]:
    last = {run.issue_id: f"{run.outcome}, to be tried again" for run in theirs}
    ready = [(it, last.get(it.id, "ready, not reached")) for it in backlog.in_order(db, EVERYTHING)]
    return [
        {"issue": issue.id, "title": issue.title, "why": why}
        for issue, why in (*ready, *backlog.skipped(db, EVERYTHING))
    ]
