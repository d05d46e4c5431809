"""The routes that change something at once. Their docstrings are the OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from executor.operations import approve, control, retry, triage
from executor.web.dependencies import SharedProject
from storage.terminal import counted

router = APIRouter(tags=["Acting"])
Message = Annotated[str, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]
Seen = Annotated[str | None, Body(embed=True, description="The id that you were shown.")]


class Done(BaseModel):
    message: str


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
def stop(project: SharedProject, after_current: Flag = False) -> Done:
    """Ask every executor to stop, as `vc stop` does, without waiting for it."""
    asked = control.stop(project, after_current=after_current)
    return Done(message=f"Asked {counted(len(asked), 'executor')} to stop.")


@router.post("/runs/{run}/stop")
def stop_run(project: SharedProject, run: str) -> Done:
    """Ask one run to stop, as `vc stop RUN` does, without waiting for it."""
    control.stop(project, run)
    return Done(message=f"Asked {run} to stop.")


@router.post("/issues/{issue}/retry")
def retry_issue(
    project: SharedProject, issue: str, message: Message = "", if_waiting: Flag = False
) -> Done:
    """Reopen a parked issue, with an answer, as `vc retry` does."""
    reopened, obstacle = retry.retry(project, issue, message, if_waiting=if_waiting)
    caveat = f", but cannot be taken yet ({obstacle})" if obstacle else ""
    return Done(message=f"{reopened.id} is open again{caveat}.")


@router.post("/issues/{issue}/reject")
def reject_work(
    project: SharedProject, issue: str, message: Message = "", run: Seen = None
) -> Done:
    """Discard held work, as `vc reject` does."""
    held = approve.reject(project, issue, message, seen=run)
    return Done(message=f"Rejected the work of {held.id}. {held.issue_id} is open again.")


@router.post("/proposals/{issue}/accept")
def accept_proposal(project: SharedProject, issue: str, if_waiting: Flag = False) -> Done:
    """Let the executor take a proposed issue, as `vc triage --accept` does."""
    with project.session.writing() as db:
        if if_waiting:
            triage.require_waiting(db, issue)
        return Done(message=f"{triage.accept(db, issue).id} is in the backlog.")


@router.post("/proposals/{issue}/reject")
def reject_proposal(
    project: SharedProject, issue: str, message: Message = "", if_waiting: Flag = False
) -> Done:
    """Close a proposed issue for good, as `vc triage --reject` does."""
    with project.session.writing() as db:
        if if_waiting:
            triage.require_waiting(db, issue)
        return Done(message=f"Declined {triage.reject(db, issue, message).id}.")


@router.post("/proposals/{issue}/merge")
def merge_proposal(
    project: SharedProject, issue: str, if_waiting: Flag = False, into: Seen = None
) -> Done:
    """Merge a proposed issue into the one that it resembles, as `vc triage --merge` does."""
    person = project.user
    with project.session.writing() as db:
        if if_waiting:
            triage.require_waiting(db, issue)
        return Done(message=f"Merged {triage.merge(db, issue, into, actor=person).id}.")
