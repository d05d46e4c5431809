"""What we write in a pull request on the `[forge]`, and how we know it again by that."""

import re
import textwrap

from executor.agents.report import Report
from executor.backlog import ACTOR
from executor.forge.address import find_address
from executor.forge.model import PullRequest
from executor.forge.protocol import ForgeClient
from executor.forge.text import inert, key_of, marked, visible
from executor.landing.pull_branches import branch_of
from executor.landing.pull_text import (
    CHANGE,
    EVIDENCE,
    LONGEST_TITLE,
    PullText,
    as_code,
    evidence_of,
    message_without,
)
from executor.landing.references import without_footers
from executor.maintenance.pull_records import closes_issue, link_of
from executor.outcome import AWAITS_MERGE, Cause, Outcome
from executor.project import Project
from storage.database import Connection
from storage.ledger import executors, issue_snapshots, runs, transitions, verdicts
from storage.ledger.events import EventKind
from storage.ledger.forge import pulls
from storage.ledger.runs import Run
from storage.model import BLOCKED, OPEN, Issue
from storage.tracker import changes, lookup

_KEY = re.compile(
    r"pull:(?P<outcome>landed|partial):(?P<gates>gated|ungated):(?P<agent>[^:]*):(?P<issue>.+)"
)
_BRANCH = re.compile(branch_of(r"(?P<run>r-\w+)"))
_BLOCK = r"(?:\n+ {4}.*)+"
_RENEWED = re.compile(
    rf"(?m)^(?:<!-- vc:pull:\S+ -->|(?:{'|'.join(map(re.escape, EVIDENCE))}){_BLOCK})\n*"
)
REVISED = "**Revised**"
ADOPTED = "{url} is already open for it, from another clone or an earlier database."


def text_for(project: Project, run: Run, work: str, earlier: str = "") -> PullText:
    """Return the title and body. Only the line that names the issue does anything on the forge."""
    with project.reading() as db:
        evidence = "\n\n".join(evidence_of(run, _gates_passed(db, run)))
    link = link_of(project, run)
    title, message = message_without(project.git, work, link)
    repo = re.escape(find_address(project).repo)
    if ours := re.search(rf"(?i)(?: #|/{repo}/issues/)(\d+)$", link):
        link = f"{'Closes' if closes_issue(run) else 'Refs'} #{ours[1]}"
    body = body_of(link, evidence, without_footers(message).strip("\n"), earlier)
    gated = "gated" if run.gates_passed else "ungated"
    key = f"pull:{run.intended_outcome}:{gated}:{run.agent}:{run.issue_id}"
    return PullText(inert(title)[:LONGEST_TITLE], body if run.is_undo else marked(key, body))


def body_of(link: str, evidence: str, account: str, earlier: str = "") -> str:
    """Replace the link and the evidence in the `earlier` body, and add the account if it is new.

    The rest stays: people may have written it, and a revision's account is of that revision alone.
    """
    kept = _RENEWED.sub("", earlier.replace("\r\n", "\n"))
    if link:
        issue = re.escape(link.partition(" ")[2])
        kept = re.sub(rf"(?m)^(?:Closes|Fixes|Refs) {issue}$\n*", "", kept)
    account = inert(as_code(account))
    is_told = "".join(account.split()) in "".join(kept.split())
    news = () if is_told else (REVISED if CHANGE in kept else CHANGE, account)
    return "\n\n".join(filter(None, (link, inert(evidence), kept.strip("\n"), *news)))


def _gates_passed(db: Connection, run: Run) -> list[str]:
    last = {it.gate: it.result for it in verdicts.results_of(db, run.id) if not it.control}
    names = [gate if result == "passed" else f"{gate} ({result})" for gate, result in last.items()]
    return (names or ["all, on these same files before"]) if run.gates_passed else []


def adopt(project: Project, client: ForgeClient, pull: PullRequest, target: str) -> None:
    """Record a run for an open pull request of ours that this database has never heard of.

    Its issue then waits for the merge, and is neither worked on nor offered a second time.
    """
    key, branch = _KEY.fullmatch(key_of(pull, client.login()) or ""), _BRANCH.fullmatch(pull.branch)
    if not (key and branch):
        return
    with project.reading() as db:
        if not _issue_lacking(db, key["issue"], branch["run"]):
            return
    why = ADOPTED.format(url=pull.url)
    with project.session.writing(export=False) as db:
        if not (issue := _issue_lacking(db, key["issue"], branch["run"])):
            return
        for twin in (it for it in runs.of_issue(db, issue.id) if it.is_awaiting_merge):
            transitions.revise_result(db, twin.id, Outcome.INTERRUPTED, Cause.SUPERSEDED, why)
        run = _begin(db, issue, branch["run"], key["agent"], target)
        transitions.request_merge(db, run.id, Outcome(key["outcome"]), pull.url)
        transitions.record_report(db, run.id, _report_in(pull, key["outcome"]).model_dump_json())
        transitions.record_gates(db, run.id, passed=key["gates"] == "gated" or None)
        transitions.finish(db, run, AWAITS_MERGE.outcome, AWAITS_MERGE.cause, why, parked=False)
        issue = changes.move(db, issue, BLOCKED, why=why, actor=ACTOR, assignee=None)
        issue_snapshots.record(db, run.id, issue_snapshots.take(db, issue))
    project.log_event(EventKind.PULL_REQUEST, why, run, url=pull.url)


def _report_in(pull: PullRequest, outcome: str) -> Report:
    """Recover what the agent said, for the commit of a run that needs no agent."""
    said = re.match(_BLOCK, pull.body.replace("\r", "").partition(CHANGE)[2])
    summary = (said and visible(textwrap.dedent(said[0])).strip()) or f"Carry on from {pull.url}"
    return Report(status="partial" if outcome == Outcome.PARTIAL else "completed", summary=summary)


def _issue_lacking(db: Connection, issue_id: str, run_id: str) -> Issue | None:
    """Return the issue, if it is free and knows neither this run nor another open pull request."""
    if runs.find(db, run_id) or pulls.open_runs(db, issue_id):
        return None
    issue = lookup.find(db, issue_id)
    return issue if issue and issue.status in (OPEN, BLOCKED) else None


def _begin(db: Connection, issue: Issue, run_id: str, agent: str, target: str) -> Run:
    """Begin the run under an executor that stands for the one that made it."""
    executors.begin_manual(db, run_id)
    executors.end(db, run_id, "It ran elsewhere.")
    return runs.begin(
        db, issue_id=issue.id, agent=agent, executor_id=run_id, target=target, run_id=run_id
    )
