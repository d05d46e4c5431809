"""Ending a run: its row, its issue and its discoveries change together."""

from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

from executor import backlog
from executor.agents.report import Report
from executor.concurrency.locks import Lock
from executor.discovery.auto_issues import file_flaky_gates
from executor.discovery.filing import Filing
from executor.discovery.matching import MATCHES, Match
from executor.outcome import CLOSING, Cause, Next, Outcome, RunResult, held
from executor.project import Project
from executor.run import messages
from executor.run.finish import changed_issue, issue_update
from executor.run.finish.reconcile import reconcile_with_git
from storage import times
from storage.database import Connection
from storage.errors import UnreadableFile
from storage.ledger import events, issue_snapshots, queue, requests, runs
from storage.ledger.discoveries import DiscoveryRow, Fate
from storage.ledger.events import Event, EventKind
from storage.ledger.requests import Ask
from storage.ledger.runs import RUNNING, Run
from storage.model import Json
from storage.terminal import well_formed
from storage.tracker import lookup

_Settled = tuple[RunResult, list[Event]]
_intent = attrgetter("outcome", "intended_outcome", "commit_id", "pull_request")


def finish_run(project: Project, run_id: str, ending: RunResult) -> RunResult:
    """End the run. Git, not `ending`, has the last word on whether it landed."""
    with project.lock(Lock.LANDING):  # keeps the target from being rebuilt meanwhile, from here
        while not (settled := _try_to_settle(project, run_id, ending)):
            pass
    ending, news = settled
    for event in news:
        project.publish(event)
    return ending


def _try_to_settle(project: Project, run_id: str, ending: RunResult) -> _Settled | None:
    """None if another machine changed the run while git was asked about it."""
    with project.reading() as db:
        found = runs.get(db, run_id)
    if found.outcome != RUNNING:
        return ending, []
    ending, run = reconcile_with_git(project, found, ending)
    with suppress(UnreadableFile):  # the loop reports that, and the run must end regardless
        project.session.refresh()
    with project.writing() as db:
        if _intent(runs.get(db, run_id)) != _intent(found):
            return None
        ending, news = _apply(project, db, run, ending)
        for event in news:
            events.record(db, event)
    return ending, news


def _apply(project: Project, db: Connection, run: Run, ending: RunResult) -> _Settled:
    issue = lookup.find(db, run.issue_id)
    if change := changed_issue.why_overtaken(db, issue, run):
        ending = changed_issue.as_it_counts(ending, issue, run, change)
    if unseen := changed_issue.unseen_comments(db, issue, run, ending):
        ending = replace(ending, detail=f"{ending.detail}\n{unseen}".strip())
    filing = _file_discoveries(project, db, run, ending)
    dead_ends = [] if change else filing.dead_ends
    if dead_ends and ending.outcome is not Outcome.HELD:
        ending = _as_question(ending, dead_ends)
    if ending.cause is Cause.STOPPED and (asked := requests.find(db, Ask.STOP, run.id)):
        ending = replace(ending, detail=f"{asked.person} stopped the run.")
    queue.leave(db, run.id)  # if its executor died there
    step = issue_update.next_step(project, db, run, ending)
    if dead_ends and step is not Next.AWAIT_MERGE:
        step = Next.PARK
    issue_update.mark_undone(db, run)
    parked = _move_issue(project, db, run, step, messages.describe(run, ending))
    result: Json = {"outcome": ending.outcome, "cause": ending.cause, "parked": parked}
    result |= {"commit_id": run.commit_id, "saved_ref": run.saved_ref}
    runs.update(db, run.id, ended_at=times.now(), detail=well_formed(ending.detail), **result)
    if ending.outcome is Outcome.HELD and not change:
        issue_snapshots.accept_obstacles(db, run.id, lookup.get(db, run.issue_id))
    news = [_event_of(project, run, sighting) for sighting in filing.sightings]
    news += _news(project, db, run, ending, result)
    return ending, news + ([project.event(EventKind.WARNING, unseen, run)] if unseen else [])


def _move_issue(project: Project, db: Connection, run: Run, step: Next, account: str) -> bool:
    """Says whether the issue now waits for a person."""
    if not (issue := lookup.find(db, run.issue_id)):
        return False
    if step is Next.RESTORE:
        issue_update.restore(project, db, issue, run)
    elif changed_issue.may_move(db, issue, run):
        issue_update.move(db, issue, run, step, account)
    else:
        issue_update.leave(db, issue, run, account)
        return False
    return backlog.is_parked(lookup.get(db, issue.id)) and step is not Next.AWAIT_MERGE


def _file_discoveries(project: Project, db: Connection, run: Run, ending: RunResult) -> Filing:
    outcome = run.intended_outcome if run.pull_request else ending.outcome
    filing = Filing(db, run, project.settings.discovery, source_waits=outcome not in CLOSING)
    cut_short = ending.outcome is Outcome.INTERRUPTED or not lookup.find(db, run.issue_id)
    matches = iter(MATCHES.validate_json(run.matches or "[]"))  # none after a crash
    for found in Report.model_validate_json(run.report).discovered if run.report else ():
        if cut_short:
            filing.record(found, Fate.INTERRUPTED)
        else:
            filing.file(found, next(matches, Match()))
    return filing


def _as_question(ending: RunResult, dead_ends: list[str]) -> RunResult:
    """No issue waits for ever in silence. A run that landed a part, or failed, still says so."""
    detail = "\n".join([ending.detail, *dead_ends])
    if ending.outcome in (Outcome.BLOCKED, Outcome.DECOMPOSED):
        return held(Cause.QUESTION, detail)
    return replace(ending, detail=detail)


def _news(
    project: Project, db: Connection, run: Run, ending: RunResult, result: Json
) -> list[Event]:
    news = []
    for flaky in file_flaky_gates(db, run.id):
        news.append(project.event(EventKind.FLAKY_FILED, f"Filed {flaky.id}: {flaky.title}", run))
    news.append(project.event(EventKind.RUN_ENDED, messages.summarize(run, ending), run, **result))
    if result["parked"]:
        advice = f"Needs you. {messages.next_step_hint(run.issue_id, ending)}"
        news.append(project.event(EventKind.NEEDS_HUMAN, advice, run))
    return news


def _event_of(project: Project, run: Run, sighting: DiscoveryRow) -> Event:
    message = messages.describe_discovery(sighting)
    return project.event(
        EventKind.DISCOVERY, message, run, fate=sighting.fate, tracked_as=sighting.issue_id
    )
