"""A run's ending becomes changes to the tracker, in one transaction. Safe to repeat."""

from dataclasses import replace
from operator import attrgetter

from executor import backlog, telling
from executor.agents.report import Report
from executor.backlog import ACTOR
from executor.discovery.filing import Filing
from executor.discovery.keyed import file_flaky_gates
from executor.discovery.matching import MATCHES, Match
from executor.evidence import as_git_has_it
from executor.outcome import (
    CLOSING,
    Cause,
    Ending,
    Errand,
    Next,
    Outcome,
    held,
    special_next,
    what_next,
)
from executor.project import Project
from storage import times
from storage.database import Connection
from storage.ledger import events, queue, requests, runs
from storage.ledger.discoveries import Fate, Sighting
from storage.ledger.events import Event
from storage.ledger.requests import Ask
from storage.ledger.runs import RUNNING, Run
from storage.model import BLOCKED, CLOSED, IN_PROGRESS, OPEN, Issue, Json
from storage.terminal import well_formed
from storage.tracker import changes, lookup

_Settled = tuple[Ending, list[Event]]
_intent = attrgetter("outcome", "intended_outcome", "commit_id", "pull_request")


def settle(project: Project, run_id: str, ending: Ending) -> Ending:
    """End the run. Git, not `ending`, has the last word on whether it landed."""
    with project.lock("landing"):  # keeps the target from being rebuilt meanwhile, from here
        while not (settled := _try_to_settle(project, run_id, ending)):
            pass
    ending, news = settled
    for event in news:
        project.announce(event)
    return ending


def _try_to_settle(project: Project, run_id: str, ending: Ending) -> _Settled | None:
    """None if another machine changed the run while git was asked about it."""
    with project.reading() as db:
        found = runs.get(db, run_id)
    if found.outcome != RUNNING:
        return ending, []
    ending, run = as_git_has_it(project, found, ending)
    with project.writing() as db:
        if _intent(runs.get(db, run_id)) != _intent(found):
            return None
        ending, news = _apply(project, db, run, ending)
        for event in news:
            events.record(db, event)
    return ending, news


def settle_merged(project: Project, run: Run, commit: str, account: str) -> None:
    """Its pull request was merged, so the run has landed after all, and been accepted."""
    ending = Ending(Outcome(run.intended_outcome or Outcome.LANDED), detail=account)
    with project.writing() as db:
        result = {"outcome": ending.outcome, "cause": None, "detail": account}
        runs.update(db, run.id, commit_id=commit, accepted_at=times.now(), **result)
        run = runs.get(db, run.id)
        _mark_undone(db, run)
        step = _next_step(project, db, run, ending)
        runs.update(db, run.id, parked=step is Next.PARK)
        _move(db, lookup.get(db, run.issue_id), step, account, is_progress=True)
    project.note("merged", account, run, commit_id=commit)


def settle_unmerged(project: Project, run: Run, why: str) -> None:
    """Its pull request will never be merged, so a person must say what next."""
    account = telling.in_full(run, held(Cause.REVIEW, why))
    with project.writing() as db:
        runs.update(db, run.id, parked=True, detail=well_formed(why))
        _move(db, lookup.get(db, run.issue_id), Next.PARK, account)
    project.note("needs_human", f"{account}\nHand it back with: vc retry {run.issue_id}", run)


def _apply(project: Project, db: Connection, run: Run, ending: Ending) -> _Settled:
    filing = _file_discoveries(project, db, run, ending)
    if filing.dead_ends and ending.outcome is not Outcome.HELD:
        ending = _as_question(ending, filing.dead_ends)
    if ending.cause is Cause.STOPPED and (asked := requests.find(db, Ask.STOP, run.id)):
        ending = replace(ending, detail=f"{asked.person} stopped the run.")
    queue.leave(db, run.id)  # if its executor died there
    step = _next_step(project, db, run, ending)
    if filing.dead_ends and step is not Next.AWAIT_MERGE:
        step = Next.PARK
    issue = lookup.find(db, run.issue_id)
    still_ours = backlog.is_claimed_by(issue, run)
    _mark_undone(db, run)
    if issue and still_ours and step is Next.RESTORE:
        _restore(project, db, issue, run)
    elif issue and (still_ours or (ending.outcome is Outcome.LANDED and issue.status != CLOSED)):
        _move(db, issue, step, telling.in_full(run, ending), is_progress=bool(run.commit_id))
    parked = still_ours and step is Next.PARK
    result: Json = {"outcome": ending.outcome, "cause": ending.cause, "parked": parked}
    result |= {"commit_id": run.commit_id, "saved_ref": run.saved_ref}
    detail = well_formed(ending.detail)
    runs.update(db, run.id, ended_at=times.now(), detail=detail, **result)
    news = [_event_of(project, run, sighting) for sighting in filing.sightings]
    for flaky in file_flaky_gates(db, run.id):
        news.append(project.event("flaky_filed", f"Filed {flaky.id}: {flaky.title}", run))
    news.append(project.event("run_ended", telling.in_brief(run, ending), run, **result))
    if parked:
        cure = f"Needs you. {telling.way_on(run.issue_id, ending)}"
        news.append(project.event("needs_human", cure, run))
    return ending, news


def _next_step(project: Project, db: Connection, run: Run, ending: Ending) -> Next:
    earlier = [other for other in runs.of_issue(db, run.issue_id) if other.id != run.id]
    was_stopped = ending.outcome not in CLOSING and requests.find(db, Ask.STOP, run.id)
    usual = what_next(ending, earlier, project.settings.max_attempts)
    # One that a person stopped would be claimed again at once.
    return special_next(run) or (Next.PARK if was_stopped else usual)


def _mark_undone(db: Connection, run: Run) -> None:
    """With the moment at which the undo began, by which the two can be paired again."""
    reverted = run.errand == Errand.UNDO and run.commit_id
    if reverted and (landing := runs.standing_landing(db, run.issue_id)):
        runs.update(db, landing.id, undone_at=run.started_at)


def _restore(project: Project, db: Connection, issue: Issue, run: Run) -> None:
    if run.errand == Errand.SUBMIT:
        changes.move(db, issue, IN_PROGRESS, assignee=project.user)
    else:
        changes.move(db, issue, CLOSED, why=run.detail or "", assignee=None)


def _file_discoveries(project: Project, db: Connection, run: Run, ending: Ending) -> Filing:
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


def _as_question(ending: Ending, dead_ends: list[str]) -> Ending:
    """No issue waits for ever in silence. A run that landed a part, or failed, still says so."""
    detail = "\n".join([ending.detail, *dead_ends])
    if ending.outcome in (Outcome.BLOCKED, Outcome.DECOMPOSED):
        return held(Cause.QUESTION, detail)
    return replace(ending, detail=detail)


def _move(
    db: Connection, issue: Issue, step: Next, account: str, *, is_progress: bool = False
) -> None:
    if step is Next.CLOSE:
        changes.move(db, issue, CLOSED, why=account, assignee=None)
    elif step is Next.AWAIT_MERGE:
        changes.move(db, issue, BLOCKED, why=account, actor=ACTOR, assignee=None)
    elif step is Next.PARK:
        backlog.park(db, issue, f"{account}\n\nTo hand it back: vc retry {issue.id} [-m TEXT]")
    else:
        progress = account if is_progress else ""
        changes.move(db, issue, OPEN, why=progress, actor=ACTOR, assignee=None)


def _event_of(project: Project, run: Run, sighting: Sighting) -> Event:
    message = telling.of_sighting(sighting)
    return project.event(
        "discovery", message, run, fate=sighting.fate, tracked_as=sighting.issue_id
    )
