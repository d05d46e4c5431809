"""The routes that only read. Their docstrings are the OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Query

from executor.cluster.liveness import living
from executor.reports import detail, diff, inbox, metrics, report, status, transcript
from executor.reports.naming import named
from executor.reports.resolve_ref import issue_title
from executor.web.dependencies import SharedProject
from storage.ledger import events, runs
from storage.model import Json

router = APIRouter(tags=["Reading"])
Limit = Annotated[int, Query(ge=1, le=100_000)]


@router.get("/status")
def get_status(project: SharedProject) -> Json:
    """The executors, their workers and the merge queue, as in `vc status`."""
    return status.overview(project) | {"project": project.root.name}


@router.get("/report")
def get_report(project: SharedProject) -> Json:
    """The latest night and all that waits, as in `vc report`."""
    return report.report(project)


@router.get("/inbox")
def get_inbox(project: SharedProject) -> list[Json]:
    """What waits for a person, as in `vc inbox`."""
    return inbox.inbox(project)


@router.get("/activity")
def get_activity(project: SharedProject, limit: Limit = 50) -> list[Json]:
    """The last events, oldest first."""
    with project.reading() as db:
        return [event.as_json() for event in events.recent(db, limit=limit)]


@router.get("/runs")
def get_runs(project: SharedProject, limit: Limit = 200) -> list[Json]:
    """The last runs, oldest first, as in `vc runs`, with their issues' titles."""
    alive = living(project)
    with project.reading() as db:
        found = runs.recent(db, limit)
        return [named(run, alive) | {"title": issue_title(db, run)} for run in found]


@router.get("/runs/{run}/transcript")
def get_transcript(project: SharedProject, run: str, limit: Limit = 200) -> list[str]:
    """The last lines of what a run's agents said and did, as in `vc tail`."""
    return list(get_tail(project, run, limit)["lines"])


@router.get("/runs/{run}/tail")
def get_tail(project: SharedProject, run: str, limit: Limit = 200) -> Json:
    """The transcript's last lines, and how many came before them."""
    with project.reading() as db:
        found = runs.named(db, run)
    lines = transcript.transcript(project, found)
    return {"skipped": max(len(lines) - limit, 0), "lines": lines[-limit:]}


@router.get("/show/{ref}")
def get_detail(project: SharedProject, ref: str) -> Json:
    """An issue's attempts, or one run, with the ends of the gates' logs, as in `vc show`."""
    return detail.detail(project, ref)


@router.get("/diff/{ref}")
def get_diff(project: SharedProject, ref: str) -> Json:
    """What a run or an issue changed, as in `vc diff`."""
    return diff.diff(project, ref)


@router.get("/metrics")
def get_metrics(project: SharedProject) -> Json:
    """Each measure with its goal and its series, as in `vc metrics`."""
    with project.reading() as db:
        return metrics.metrics_report(db)
