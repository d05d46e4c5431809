"""The routes that may run gates, and so are queued. Docstrings are the OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Body, Request
from pydantic import BaseModel, PositiveInt

from executor.landing.recorded_gates import with_gates_of_issue
from executor.landing.target import find_target
from executor.operations import accept, approve, line_comments, revise, undo
from executor.operations.manual_run import require_landing
from executor.project import Project
from executor.project.repository import require_usable_git
from executor.run.context import build_context_without_agents
from executor.web.actions import Flag, Message, Seen
from executor.web.jobs import Job, Start
from storage.ledger.revisions import LineComment
from storage.terminal import counted

router = APIRouter(tags=["Acting"])


class CommentOnLine(BaseModel):
    path: str
    line: PositiveInt
    text: str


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

    def work(project: Project, job: Job) -> str:
        require_usable_git(project.git)
        target = find_target(project)
        choice = accept.only_sure(project) if sure else None
        taken = accept.accept_and_export(
            project,
            target,
            landings or (),
            on_drop=lambda dropped: job.warnings.extend(f"Dropped {it}" for it in dropped),
            sure=choice,
        )
        if not taken:
            return "No landing is sure, so none was accepted." if sure else "Nothing to accept."
        left = f", and left {len(choice.left)}" if choice and choice.left else ""
        return f"Accepted {counted(len(taken), 'landing')} into {target.base_name}{left}."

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

    def work(project: Project, _: Job) -> str:
        require_usable_git(project.git)
        text, written = line_comments.parse([message])
        given = [LineComment(it.path, it.line, it.text) for it in comments or ()]
        return revise.revise(project, issue, text, [*written, *given], seen=run).describe()

    return await start(f"Send {issue} back", work)


@router.post("/issues/{issue}/approve")
async def approve_work(start: Start, issue: str, run: Seen = None) -> Job:
    """Put held work through the gates and land it, as `vc approve` does."""

    def work(project: Project, _: Job) -> str:
        context = build_context_without_agents(with_gates_of_issue(project, issue))
        ended = approve.approve(context, issue, run)
        require_landing(ended, f"{ended.issue_id} still waits for you.")
        return f"{ended.issue_id} is on {ended.pull_request or ended.target}."

    return await start(f"Approve {issue}", work)


@router.post("/issues/{issue}/undo")
async def undo_landing(start: Start, issue: str, run: Seen = None) -> Job:
    """Revert an issue's latest landing, or this run's, through the gates, as `vc undo` does."""

    def work(project: Project, job: Job) -> str:
        context = build_context_without_agents(with_gates_of_issue(project, issue))
        later = undo.built_on(project, issue, run)
        caveat = f" Built on it: {', '.join(later)}." if later else ""
        ended = undo.undo(context, issue, run)
        require_landing(ended, f"{ended.issue_id} was not undone.{caveat}")
        if ended.commit_id and context.target.waiting():
            job.warnings.append(f"The revert waits to be accepted into {context.target.base_name}.")
        return f"Undid {ended.issue_id} on {ended.pull_request or ended.target}.{caveat}"

    return await start(f"Undo {issue}", work)
