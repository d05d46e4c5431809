"""The morning report: the latest night, and everything that is waiting."""

from collections.abc import Iterator
from itertools import takewhile

from executor import backlog
from executor.landing.acceptance import survey_local
from executor.landing.dropped import dropped_by
from executor.outcome import Outcome
from executor.project import Project
from executor.reports.alerts import alerts, warnings
from executor.reports.diff import diffstats, landed_commits
from executor.reports.forge import forge_state
from executor.reports.inbox import PROPOSAL, inbox
from executor.reports.landings import Landing, Work, for_review, with_runs
from executor.reports.naming import named
from executor.reports.night import DIED as DIED
from executor.reports.night import Night, describe, latest_night
from executor.reports.outlook import outlook
from executor.reports.resolve_ref import issue_title
from executor.reports.totals import cost_of
from storage.database import Connection
from storage.git import Git
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.model import CLOSED, DUPLICATES, Json
from storage.tracker import lookup
from storage.tracker.queries import EVERYTHING

_NO_RUN = {
    **dict.fromkeys(("id", "name", "attempt", "agent", "cause", "detail", "started_at")),
    **dict.fromkeys(("ended_at", "verified", "proven", "revised", "saved_ref")),
}


def report(project: Project) -> Json:
    """Return what `vc report --json` prints. `night` is None until an executor has run."""
    items = inbox(project)
    with project.reading() as db:
        night = latest_night(project, db)
        night_runs = night.runs if night else []
        alive = night.alive if night else set()
        listed = {item["issue"] for item in items} | {run.issue_id for run in runs.running(db)}
        found: Json = {
            "night": describe(project, db, night) if night else None,
            "needs_you": [item for item in items if item["kind"] != PROPOSAL],
            "alerts": alerts(db, night),
            "warnings": warnings(db, night),
            "running": [
                _with_title(db, run) | named(run, alive) for run in night_runs if run.is_running
            ],
            "closed": list(_closed(db, night_runs)),
            "proposed": [item for item in items if item["kind"] == PROPOSAL],
            "not_started": [it for it in _not_started(db, night_runs) if it["issue"] not in listed],
        }
    found["forge"] = forge_state(project)
    return found | landings_by_fate(project, night)


def landings_by_fate(project: Project, night: Night | None) -> Json:
    """Sort the landings by their fate.

    The runs are listed before git is asked, and are read again after it. So one that lands or is
    accepted meanwhile does not seem to be elsewhere.
    """
    with project.reading() as db:
        tonight = {run.id for run in runs.ended_after(db, night.started_at)} if night else set()
        unaccepted = runs.unaccepted(db)
    waiting, target, stale, damage = outlook(project)
    dropped = dropped_by(project, target, waiting.rebuild) if target else []
    placed = {it.run_id for it in waiting.landings} | {it.run_id for it in dropped}
    others = {run.target for run in unaccepted} - {project.settings.into}
    taken = waiting.accepted_runs.union(*(survey_local(project, it).accepted_runs for it in others))
    with project.reading() as db:
        ids = (tonight | {run.id for run in unaccepted}) - placed
        landed = (run for run in runs.with_ids(db, ids) if run.has_landed)
        rest = [run for run in landed if not (run.withdrawn_at or run.cancelled_at)]
    taken |= {run.id for run in rest if run.accepted_at}
    accepted = landed_commits(project, [it for it in rest if it.id in taken and it.id in tonight])
    elsewhere = landed_commits(project, [it for it in rest if it.id not in taken])
    with project.reading() as db:
        return {
            "stale": stale,
            "target": project.settings.into,
            "target_damage": damage,
            "landed": _entries(project.git, db, with_runs(db, waiting.landings), accepted=False),
            "to_accept": len(waiting.landings),
            "would_drop": [it.as_json() for it in dropped],
            "accepted": _entries(project.git, db, accepted, accepted=True),
            "elsewhere": _entries(project.git, db, elsewhere, accepted=False),
        }


def _entries(git: Git, db: Connection, work: list[Work], *, accepted: bool) -> list[Json]:
    stats = diffstats(git, [commit.id for commit, _ in work if commit])
    return [
        _entry(db, it) | {"accepted": accepted, "diffstat": it.commit and stats[it.commit.id]}
        for it in for_review(db, work)
    ]


def _entry(db: Connection, landing: Landing) -> Json:
    run = landing.run
    more = {
        "cost_usd": run and cost_with_earlier_attempts(db, run),
        "undone": bool(run and run.undone_at),
        "errand": run and run.errand,
        "target": run and run.target,
    }
    return (run.as_json() if run else _NO_RUN) | landing.as_json() | more


def cost_with_earlier_attempts(db: Connection, run: Run) -> float | None:
    """Return the cost of the run, and of those that led to it since the issue last landed."""
    earlier = [it for it in runs.of_issue(db, run.issue_id) if it.attempt < run.attempt]
    return cost_of([run, *takewhile(lambda it: not it.commit_id, reversed(earlier))])


def _closed(db: Connection, night_runs: list[Run]) -> Iterator[Json]:
    """Yield the runs that closed their issues without a commit, unless those were reopened."""
    for run in {run.issue_id: run for run in night_runs}.values():
        issue = lookup.find(db, run.issue_id) if run.outcome == Outcome.ALREADY_DONE else None
        if issue and issue.status == CLOSED:
            yield _with_title(db, run) | {
                "duplicate_of": next(iter(issue.depends_on(DUPLICATES)), None),
                "cost_usd": cost_with_earlier_attempts(db, run),
            }


def _with_title(db: Connection, run: Run) -> Json:
    return run.as_json() | {"run": run.id, "title": issue_title(db, run)}


def _not_started(db: Connection, night_runs: list[Run]) -> list[Json]:
    last = {
        run.issue_id: f"{'sent back' if run.is_sent_back else run.outcome}, to be tried again"
        for run in night_runs
    }
    ready = [(it, last.get(it.id, "ready, not reached")) for it in backlog.in_order(db, EVERYTHING)]
    return [
        {"issue": issue.id, "title": issue.title, "why": why}
        for issue, why in (*ready, *backlog.skipped(db, EVERYTHING))
    ]
