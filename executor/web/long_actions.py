"""The routes that may run gates, and so are queued. Docstrings are the OpenAPI description."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Request

from executor.web import job_work
from executor.web.actions import Flag, Message, Seen
from executor.web.job_work import CommentOnLine
from executor.web.jobs import Job, Start

router = APIRouter(tags=["Acting"])


@router.get("/jobs")
def jobs(request: Request) -> list[Job]:
    """List the long actions that wait, run or have lately ended, oldest first."""
    return list(request.app.state.jobs.jobs)


@router.post("/accept")
async def accept_landings(
    start: Start,
    sure: Flag = False,
    landings: Annotated[list[str] | None, Body(min_length=1)] = None,
) -> Job:
    """Bring all landings, or these, or the sure ones, into your branch, as `vc accept` does."""
    work = partial(job_work.accept_landings, sure=sure, landings=landings or ())
    return await start("Accept the sure" if sure else "Accept", work)


@router.post("/issues/{issue}/revise")
async def revise_work(
    start: Start,
    issue: str,
    message: Message = "",
    comments: Annotated[list[CommentOnLine] | None, Body()] = None,
    run: Seen = None,
) -> Job:
    """Send work back to its agent with a message and comments on lines, as `vc revise` does."""
    work = partial(job_work.revise_work, issue=issue, message=message, comments=comments, run=run)
    return await start(f"Send {issue} back", work)


@router.post("/issues/{issue}/approve")
async def approve_work(start: Start, issue: str, run: Seen = None) -> Job:
    """Put held work through the gates and land it, as `vc approve` does."""
    work = partial(job_work.approve_work, issue=issue, run=run)
    return await start(f"Approve {issue}", work)


@router.post("/issues/{issue}/undo")
async def undo_landing(start: Start, issue: str, run: Seen = None) -> Job:
    """Revert an issue's latest landing, or this run's, through the gates, as `vc undo` does."""
    work = partial(job_work.undo_landing, issue=issue, run=run)
    return await start(f"Undo {issue}", work)
