"""All the work that waits for a person's verdict, as one list with a row for each commit."""

from collections import Counter
from math import inf

from executor.landing.message import AGENT
from executor.outcome import Outcome, last_work
from executor.project import Project
from executor.reports.diff import commit_of, diffstats
from executor.reports.evidence import NO_EVIDENCE, evidence
from executor.reports.inbox import inbox
from executor.reports.landings import for_review
from executor.reports.night import latest_night
from executor.reports.report import cost_with_earlier_attempts, landings_by_fate
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.evidence import DoubtKind, gravity
from storage.ledger.landings.commits import ISSUE, RUN, Commit, commits
from storage.ledger.runs import Run
from storage.model import Json


def review(project: Project) -> Json:
    """Return what the report says is waiting, doubtful first, then what is already accepted."""
    with project.reading() as db:
        night = latest_night(project, db)
    found = landings_by_fate(project, night)
    parked = [it for it in inbox(project) if it["kind"] in ("held", "pull_request")]
    with project.reading() as db:
        held = [(it, last_work(runs.of_issue(db, it["issue"]))) for it in parked]
        ids = [it["run"] for it in (*found["landed"], *found["accepted"]) if it["run"]]
        known = {run.id: run for run in runs.with_ids(db, ids)}
    work = [
        *((it["kind"], it["why"], commit_of(project.git, run), run) for it, run in held if run),
        *(("landing", None, it["commit"], known.get(it["run"])) for it in found["landed"]),
        *(("accepted", None, it["commit"], known.get(it["run"])) for it in found["accepted"]),
    ]
    present = list(filter(None, project.git.resolve_each(*(it[2] or "-" for it in work))))
    messages = {it.id: it for it in commits(project.git, "--no-walk", *present)} if present else {}
    stats = diffstats(project.git, present)
    with project.reading() as db:
        items = [
            _item(db, messages.get(commit or ""), run)
            | {"kind": kind, "why": why, "diffstat": stats.get(commit or "")}
            for kind, why, commit, run in work
        ]
    repeats = Counter(it["run"] for it in items)
    for it in items:  # a run's id outlasts a replay of its commit
        it["key"] = it["run"] if it["run"] and repeats[it["run"]] == 1 else it["commit"]
    warnings = {key: found[key] for key in ("target", "stale", "target_damage", "would_drop")}
    return {"items": sorted(items, key=_urgency), **warnings}


def _item(db: Connection, commit: Commit | None, run: Run | None) -> Json:
    [landing] = for_review(db, [(commit, run)])
    issue = landing.issue
    return {
        **(evidence(db, run) if run else NO_EVIDENCE),
        **landing.as_json(),
        "commit": commit and commit.id,
        "message": commit.message.strip() if commit else "",
        "body": _body(commit) if commit else "",
        "description": issue.text("description") if issue else "",
        "acceptance_criteria": issue.text("acceptance_criteria") if issue else "",
        "cost_usd": run and cost_with_earlier_attempts(db, run),
        "pull_request": run and run.pull_request,
        "can_revise": bool(run and (run.is_standing or run.outcome == Outcome.HELD)),
        "can_undo": bool(run and run.is_standing),
    }


def _body(commit: Commit) -> str:
    """Return the message without its subject, and without the trailers that name its run."""
    lines = commit.message.split("\n")[1:]
    return "\n".join(it for it in lines if not it.startswith((ISSUE, RUN, AGENT))).strip()


def _urgency(item: Json) -> tuple[bool, bool, float]:
    gravest = min((gravity(DoubtKind(it["kind"])) for it in item["doubts"]), default=inf)
    return item["kind"] == "accepted", item["kind"] != "held", gravest
