"""The routes that change something. Their docstrings are the OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from executor.landing.recorded_gates import with_gates_of_issue
from executor.landing.target import find_target
from executor.operations import accept, approve, reject, retry, steering, triage, undo
from executor.operations.vouching import require_landing
from executor.project import require_usable_git
from executor.shift import prepare_without_agents
from executor.web.served import Anew, Served
from storage.terminal import counted

router = APIRouter(tags=["Acting"])
Message = Annotated[str, Body(embed=True)]


class Done(BaseModel):
    message: str


@router.post("/pause")
def pause(project: Served) -> Done:
    """Start nothing more until resumed, as `vc pause` does."""
    steering.pause(project)
    return Done(message="Paused. Runs that have started go on.")


@router.post("/resume")
def resume(project: Served) -> Done:
    """End a pause, as `vc resume` does."""
    return Done(message="Resumed." if steering.resume(project) else "Nothing was paused.")


@router.post("/stop")
def stop(project: Served, after_current: Annotated[bool, Body(embed=True)] = False) -> Done:
    """Ask every executor to stop, as `vc stop` does, without waiting for it."""
    asked = steering.stop(project, after_current=after_current)
    return Done(message=f"Asked {counted(len(asked), 'executor')} to stop.")


@router.post("/runs/{run}/stop")
def stop_run(project: Served, run: str) -> Done:
    """Ask one run to stop, as `vc stop RUN` does, without waiting for it."""
    steering.stop(project, run)
    return Done(message=f"Asked {run} to stop.")


@router.post("/accept")
def accept_landings(project: Anew) -> Done:
    """Bring every landing into your own branch, as `vc accept` does."""
    require_usable_git(project.git)
    target = find_target(project)
    landings = accept.accept_and_export(project, target)
    return Done(message=f"Accepted {counted(len(landings), 'landing')} into {target.base_name}.")


@router.post("/issues/{issue}/retry")
def retry_issue(project: Served, issue: str, message: Message = "") -> Done:
    """Hand a parked issue back, with an answer, as `vc retry` does."""
    reopened, obstacle = retry.retry(project, issue, message)
    caveat = f", but cannot be taken yet ({obstacle})" if obstacle else ""
    return Done(message=f"{reopened.id} is open again{caveat}.")


@router.post("/issues/{issue}/approve")
def approve_work(project: Anew, issue: str) -> Done:
    """Put held work through the gates and land it, as `vc approve` does."""
    shift = prepare_without_agents(with_gates_of_issue(project, issue))
    run = approve.approve(shift, issue)
    require_landing(run, f"{run.issue_id} still waits for you.")
    return Done(message=f"{run.issue_id} is on {run.pull_request or run.target}.")


@router.post("/issues/{issue}/reject")
def reject_work(project: Served, issue: str, message: Message = "") -> Done:
    """Discard held work, as `vc reject` does."""
    run = reject.reject(project, issue, message)
    return Done(message=f"Rejected the work of {run.id}. {run.issue_id} is open again.")


@router.post("/issues/{issue}/undo")
def undo_landing(project: Anew, issue: str) -> Done:
    """Revert an issue's landing through the gates, as `vc undo` does."""
    shift = prepare_without_agents(with_gates_of_issue(project, issue))
    later = undo.built_on(project, issue)
    caveat = f" Built on it: {', '.join(later)}." if later else ""
    run = undo.undo(shift, issue)
    require_landing(run, f"{run.issue_id} was not undone.{caveat}")
    return Done(message=f"Undid {run.issue_id} on {run.pull_request or run.target}.{caveat}")


@router.post("/proposals/{issue}/accept")
def accept_proposal(project: Served, issue: str) -> Done:
    """Let the executor take a proposed issue, as `vc triage --accept` does."""
    with project.session.writing() as db:
        return Done(message=f"{triage.accept(db, issue).id} is in the backlog.")


@router.post("/proposals/{issue}/reject")
def reject_proposal(project: Served, issue: str, message: Message = "") -> Done:
    """Close a proposed issue for good, as `vc triage --reject` does."""
    with project.session.writing() as db:
        return Done(message=f"Declined {triage.reject(db, issue, message).id}.")


@router.post("/proposals/{issue}/merge")
def merge_proposal(project: Served, issue: str) -> Done:
    """Merge a proposed issue into the one that it resembles, as `vc triage --merge` does."""
    person = project.user
    with project.session.writing() as db:
        return Done(message=f"Merged {triage.merge(db, issue, None, actor=person).id}.")
