"""End a running run: update its row and its issue, and file its discoveries."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import attrgetter

from executor import backlog
from executor.agents.report import Report
from executor.concurrency.locks import Lock
from executor.discovery.auto_issues import file_flaky_gates
from executor.discovery.filing import Filing
from executor.discovery.matching import MATCHES, Match
from executor.outcome import CLOSING, Cause, Next, Outcome, RunResult, held
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from executor.run import messages
from executor.run.finish import changed_issue, issue_update
from executor.run.finish.duplicate import link_duplicate
from executor.run.finish.reconcile import reconcile_with_git
from storage.database import Connection
from storage.errors import UnreadableFile
from storage.ledger import events, issue_snapshots, queue, requests, runs, transitions
from storage.ledger.discoveries import Fate
from storage.ledger.events import Event, EventKind
from storage.ledger.requests import Ask
from storage.ledger.runs import Run
from storage.model import Json
from storage.tracker import lookup

_Finished = tuple[RunResult, list[Event]]
_intent = attrgetter("outcome", "intended_outcome", "commit_id", "pull_request")


def finish_run(project: Project, run_id: str, ending: RunResult) -> RunResult:
    """End the run and return its final result. Safe to repeat.

    Git, not `ending`, decides whether it landed.
    """
    with project.lock(Lock.LANDING):  # keeps this clone from rebuilding the target meanwhile
        finished = None
        while finished is None:
            finished = _try_to_finish(project, run_id, ending)
    result, new_events = finished
    for event in new_events:
        project.publish(event)
    return result


def _try_to_finish(project: Project, run_id: str, result: RunResult) -> _Finished | None:
    """Return None if another machine changed the run while git was asked about it."""
    with project.reading() as db:
        found = runs.get(db, run_id)
    if not found.is_running:
        return result, []
    result, run = reconcile_with_git(project, found, result)
    with suppress(UnreadableFile):  # the loop reports that, and the run must end regardless
        project.session.refresh()
    with project.writing() as db:
        if _intent(runs.get(db, run_id)) != _intent(found):
            return None
        result, new_events = _apply(project, db, run, result)
        for event in new_events:
            events.record(db, event)
    return result, new_events


def _apply(project: Store, db: Connection, run: Run, result: RunResult) -> _Finished:
    issue = lookup.find(db, run.issue_id)
    if change := changed_issue.why_overtaken(db, issue, run):
        result = changed_issue.discount(result, issue, run, change)
    elif issue:
        result = link_duplicate(db, issue, run, result)
    if unseen := changed_issue.unseen_comments(db, issue, run, result):
        result = replace(result, detail=f"{result.detail}\n{unseen}".strip())
    filing = _file_discoveries(project, db, run, result)
    dead_ends = [] if change else filing.dead_ends
    if dead_ends and result.outcome is not Outcome.HELD:
        result = _as_question(result, dead_ends)
    if result.cause is Cause.STOPPED and (asked := requests.find(db, Ask.STOP, run.id)):
        result = replace(result, detail=f"{asked.person} stopped the run.")
    queue.leave(db, run.id)  # if its executor died there
    step = issue_update.next_step(project, db, run, result)
    if dead_ends and step is not Next.AWAIT_MERGE:
        step = Next.PARK
    issue_update.mark_undone(db, run)
    message = messages.describe(run, result, project.session.workspace.logs_as_shown)
    parked = _move_issue(project, db, run, step, message)
    transitions.finish(db, run, result.outcome, result.cause, result.detail, parked=parked)
    if result.outcome is Outcome.HELD and not change:
        issue_snapshots.accept_obstacles(db, run.id, lookup.get(db, run.issue_id))
    new_events = list(_final_events(project, db, run, result, filing, parked))
    return result, new_events + ([project.event(EventKind.WARNING, unseen, run)] if unseen else [])


def _move_issue(project: Repository, db: Connection, run: Run, step: Next, message: str) -> bool:
    """Apply `step` to the issue, and return whether it now waits for a person."""
    if not (issue := lookup.find(db, run.issue_id)):
        return False
    if step is Next.RESTORE:
        issue_update.restore(project, db, issue, run)
    elif changed_issue.may_move(db, issue, run):
        issue_update.move(db, issue, run, step, message)
    else:
        issue_update.leave(db, issue, run, message)
        return False
    return backlog.is_parked(lookup.get(db, issue.id)) and step is not Next.AWAIT_MERGE


def _file_discoveries(project: Repository, db: Connection, run: Run, result: RunResult) -> Filing:
    outcome = run.intended_outcome if run.pull_request else result.outcome
    filing = Filing(db, run, project.settings.discovery, source_waits=outcome not in CLOSING)
    cut_short = result.outcome is Outcome.INTERRUPTED or not lookup.find(db, run.issue_id)
    matches = iter(MATCHES.validate_json(run.matches or "[]"))  # none after a crash
    for found in Report.model_validate_json(run.report).discovered if run.report else ():
        if cut_short:
            filing.record(found, Fate.INTERRUPTED)
        else:
            filing.file(found, next(matches, Match()))
    return filing


def _as_question(result: RunResult, dead_ends: list[str]) -> RunResult:
    """Tell a person of blockers that will never clear. A partial or failed outcome is kept."""
    detail = "\n".join([result.detail, *dead_ends])
    if result.outcome in (Outcome.BLOCKED, Outcome.DECOMPOSED):
        return held(Cause.QUESTION, detail)
    return replace(result, detail=detail)


def _final_events(
    project: Store, db: Connection, run: Run, result: RunResult, filing: Filing, parked: bool
) -> Iterator[Event]:
    event, logs = partial(project.event, run=run), project.session.workspace.logs_as_shown
    for found in filing.sightings:
        message = messages.describe_discovery(found)
        yield event(EventKind.DISCOVERY, message, fate=found.fate, tracked_as=found.issue_id)
    for flaky in file_flaky_gates(db, run.id, logs):
        yield event(EventKind.FLAKY_FILED, f"Filed {flaky.id}: {flaky.title}")
    data: Json = {"outcome": result.outcome, "cause": result.cause, "parked": parked}
    data |= {"commit_id": run.commit_id, "saved_ref": run.saved_ref}
    yield event(EventKind.RUN_ENDED, messages.summarize(run, result, logs), **data)
    if parked:
        hint = messages.next_step_hint(run.issue_id, result)
        yield event(EventKind.NEEDS_HUMAN, f"Needs you. {hint}")
