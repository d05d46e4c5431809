"""The morning report: the latest night, and everything that is waiting."""

from collections import Counter

from executor import backlog
from executor.cluster.liveness import is_alive
from executor.landing.acceptance import describe_damage, survey_local
from executor.landing.backends import recorded_backend
from executor.outcome import CLOSING, Outcome
from executor.project import Project
from executor.reports.diff import changed_files, commit_of, diffstat
from executor.reports.fetch_remote import fetch_remote
from executor.reports.inbox import PROPOSAL, inbox
from executor.reports.resolve_ref import issue_title
from executor.reports.totals import cost_of, covered
from storage import times
from storage.database import Connection
from storage.git import Git
from storage.ledger import calls, events, executors, runs
from storage.ledger.events import EventKind
from storage.ledger.executors import ExecutorRow
from storage.ledger.runs import Run
from storage.model import Json
from storage.tracker.queries import EVERYTHING

DIED = "It died without saying why. `vc cleanup` saves its work."


def report(project: Project) -> Json:
    """Return what `vc report --json` prints. `night` is None until an executor has run."""
    items, stale = inbox(project), fetch_remote(project)
    found = survey_local(project, project.settings.into)
    accepted = found.accepted_runs
    gone = accepted | {run.id for run in found.lost}
    with project.reading() as db:
        rows = executors.latest_night(db)
        night_runs = runs.of_executors(db, [row.id for row in rows])
        done = [it for it in night_runs if it.outcome in (*CLOSING, Outcome.PARTIAL)]
        running = [run for run in night_runs if run.is_running]
        listed = {item["issue"] for item in items} | {run.issue_id for run in runs.running(db)}
        targets = {run.target for run in done if run.commit_id}
        refs = {target: recorded_backend(project, target).ref for target in targets}
        return {
            "night": _night(project, db, rows, night_runs) if rows else None,
            "stale": stale,
            "target_damage": describe_damage(project.settings.into, found),
            "needs_you": [item for item in items if item["kind"] != PROPOSAL],
            "warnings": _warnings(db, rows) if rows else [],
            "running": [_with_title(db, run) for run in running],
            "landed": [
                _with_title(db, run) | _landing(project.git, run, refs, night_runs, accepted)
                for run in done
            ],
            "to_accept": sum(run.id not in gone for run in runs.unaccepted(db)),
            "proposed": [item for item in items if item["kind"] == PROPOSAL],
            "not_started": [it for it in _not_started(db, night_runs) if it["issue"] not in listed],
        }


def _night(
    project: Project, db: Connection, rows: list[ExecutorRow], night_runs: list[Run]
) -> Json:
    now, clones = times.now(), sorted({it.clone or project.clone for it in rows})
    alive = [it.id for it in rows if not it.ended_at and is_alive(project, it.id)]
    # For a crashed executor, `ended_at` is only when the crash was noticed.
    ends = {it.id: it.last_seen if it.crashed or not it.ended_at else it.ended_at for it in rows}
    ends |= dict.fromkeys(alive, now)
    last = max(reversed(rows), key=lambda row: ends[row.id])
    up = covered((row.started_at, ends[row.id]) for row in rows)
    cut = ((it.started_at, min(it.ended_at or now, ends[it.executor_id])) for it in night_runs)
    return {
        "started_at": times.format_utc(rows[0].started_at),
        "ended_at": None if alive else times.format_utc(ends[last.id]),
        "alive": bool(alive),
        "clones": clones,
        "stop_reason": None if alive else last.stop_reason or DIED,
        "restarts": len(rows) - len(clones),
        "seconds": (ends[last.id] - rows[0].started_at) / times.SECOND,
        "waiting_s": max(up - covered(cut), 0) / times.SECOND,
        "asleep_s": _seconds_asleep(db, rows),
        "runs": len(night_runs),
        "outcomes": dict(Counter(run.outcome for run in night_runs)),
        "cost_usd": cost_of(night_runs),
        "max_cost_usd": last.max_cost,
        "daily_cost_usd": calls.spent_since(db, now - times.DAY),
        "max_daily_cost_usd": last.max_daily_cost or project.settings.max_daily_cost,
    }


def _seconds_asleep(db: Connection, rows: list[ExecutorRow]) -> float:
    """Total the time asleep. Overlaps count once, as executors on one machine sleep together."""
    gaps = events.of_kinds(db, [EventKind.GAP], rows[0].started_at)
    spans = ((gap.at - int(gap.data["seconds"] * times.SECOND), gap.at) for gap in gaps)
    return covered(spans) / times.SECOND


def _warnings(db: Connection, rows: list[ExecutorRow]) -> list[Json]:
    """Return the warnings about runs, such as that the user's checkout changed during one."""
    found = events.of_kinds(db, [EventKind.WARNING], rows[0].started_at)
    return [event.as_json() for event in found if event.issue_id]


def _with_title(db: Connection, run: Run) -> Json:
    return run.as_json() | {"run": run.id, "title": issue_title(db, run)}


def _landing(
    git: Git, run: Run, refs: dict[str, str], night_runs: list[Run], accepted: set[str]
) -> Json:
    """Describe a run's landing. Its cost includes the night's failed attempts before it."""
    commit = run.commit_id and commit_of(git, run, refs[run.target])
    earlier = [it for it in night_runs if it.issue_id == run.issue_id and it.attempt < run.attempt]
    counted = max((it.attempt for it in earlier if it.commit_id), default=0)
    return {
        "diffstat": diffstat(changed_files(git, commit)) if commit else None,
        "cost_usd": cost_of([*(it for it in earlier if it.attempt > counted), run]),
        "accepted": run.id in accepted or bool(run.accepted_at),
        "undone": bool(run.undone_at),
    }


def _not_started(db: Connection, night_runs: list[Run]) -> list[Json]:
    last = {run.issue_id: f"{run.outcome}, to be tried again" for run in night_runs}
    ready = [(it, last.get(it.id, "ready, not reached")) for it in backlog.in_order(db, EVERYTHING)]
    return [
        {"issue": issue.id, "title": issue.title, "why": why}
        for issue, why in (*ready, *backlog.skipped(db, EVERYTHING))
    ]
