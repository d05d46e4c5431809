"""The routes that change something. Their docstrings are the OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, PositiveInt

from executor.landing.recorded_gates import with_gates_of_issue
from executor.landing.target import find_target
from executor.operations import accept, approve, control, line_comments, retry, revise, triage, undo
from executor.operations.manual_run import require_landing
from executor.project.repository import require_usable_git
from executor.run.context import build_context_without_agents
from executor.web.dependencies import FreshProject, SharedProject
from storage.ledger.revisions import LineComment
from storage.terminal import counted

router = APIRouter(tags=["Acting"])
Message = Annotated[str, Body(embed=True)]


class Done(BaseModel):
    message: str


class CommentOnLine(BaseModel):
    path: str
    line: PositiveInt
    text: str


@router.post("/pause")
def pause(project: SharedProject) -> Done:
    """Start nothing more until resumed, as `vc pause` does."""
    control.pause(project)
    return Done(message="Paused. Runs that have started go on.")


@router.post("/resume")
def resume(project: SharedProject) -> Done:
    """End a pause, as `vc resume` does."""
    return Done(message="Resumed." if control.resume(project) else "Nothing was paused.")


@router.post("/stop")
def stop(project: SharedProject, after_current: Annotated[bool, Body(embed=True)] = False) -> Done:
    """Ask every executor to stop, as `vc stop` does, without waiting for it."""
    asked = control.stop(project, after_current=after_current)
    return Done(message=f"Asked {counted(len(asked), 'executor')} to stop.")


@router.post("/runs/{run}/stop")
def stop_run(project: SharedProject, run: str) -> Done:
    """Ask one run to stop, as `vc stop RUN` does, without waiting for it."""
    control.stop(project, run)
    return Done(message=f"Asked {run} to stop.")


@router.post("/accept")
def accept_landings(project: FreshProject, sure: Annotated[bool, Body(embed=True)] = False) -> Done:
    """Bring the landings into your own branch, or only the sure ones, as `vc accept` does."""
    require_usable_git(project.git)
    target = find_target(project)
    choice = accept.only_sure(project) if sure else None
    accepted = counted(len(accept.accept_and_export(project, target, sure=choice)), "landing")
    left = f", and left {len(choice.left)}" if choice and choice.left else ""
    return Done(message=f"Accepted {accepted} into {target.base_name}{left}.")


@router.post("/issues/{issue}/retry")
def retry_issue(project: SharedProject, issue: str, message: Message = "") -> Done:
    """Reopen a parked issue, with an answer, as `vc retry` does."""
    reopened, obstacle = retry.retry(project, issue, message)
    caveat = f", but cannot be taken yet ({obstacle})" if obstacle else ""
    return Done(message=f"{reopened.id} is open again{caveat}.")


@router.post("/issues/{issue}/revise")
def revise_work(
    project: FreshProject,
    issue: str,
    message: Message = "",
    comments: Annotated[list[CommentOnLine] | None, Body()] = None,
) -> Done:
    """Send work back to its agent with a message and comments on lines, as `vc revise` does."""
    require_usable_git(project.git)
    text, written = line_comments.parse([message])
    given = [LineComment(it.path, it.line, it.text) for it in comments or ()]
    return Done(message=revise.revise(project, issue, text, [*written, *given]).describe())


@router.post("/issues/{issue}/approve")
def approve_work(project: FreshProject, issue: str) -> Done:
    """Put held work through the gates and land it, as `vc approve` does."""
    context = build_context_without_agents(with_gates_of_issue(project, issue))
    run = approve.approve(context, issue)
    require_landing(run, f"{run.issue_id} still waits for you.")
    return Done(message=f"{run.issue_id} is on {run.pull_request or run.target}.")


@router.post("/issues/{issue}/reject")
def reject_work(project: SharedProject, issue: str, message: Message = "") -> Done:
    """Discard held work, as `vc reject` does."""
    run = approve.reject(project, issue, message)
    return Done(message=f"Rejected the work of {run.id}. {run.issue_id} is open again.")


@router.post("/issues/{issue}/undo")
def undo_landing(project: FreshProject, issue: str) -> Done:
    """Revert an issue's landing through the gates, as `vc undo` does."""
    context = build_context_without_agents(with_gates_of_issue(project, issue))
    later = undo.built_on(project, issue)
    caveat = f" Built on it: {', '.join(later)}." if later else ""
    run = undo.undo(context, issue)
    require_landing(run, f"{run.issue_id} was not undone.{caveat}")
    return Done(message=f"Undid {run.issue_id} on {run.pull_request or run.target}.{caveat}")


@router.post("/proposals/{issue}/accept")
def accept_proposal(project: SharedProject, issue: str) -> Done:
    """Let the executor take a proposed issue, as `vc triage --accept` does."""
    with project.session.writing() as db:
        return Done(message=f"{triage.accept(db, issue).id} is in the backlog.")


@router.post("/proposals/{issue}/reject")
def reject_proposal(project: SharedProject, issue: str, message: Message = "") -> Done:
    """Close a proposed issue for good, as `vc triage --reject` does."""
    with project.session.writing() as db:
        return Done(message=f"Declined {triage.reject(db, issue, message).id}.")


@router.post("/proposals/{issue}/merge")
def merge_proposal(project: SharedProject, issue: str) -> Done:
    """Merge a proposed issue into the one that it resembles, as `vc triage --merge` does."""
    person = project.user
    with project.session.writing() as db:
        return Done(message=f"Merged {triage.merge(db, issue, None, actor=person).id}.")
