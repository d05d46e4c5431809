"""What each long action does once its turn has come. Warnings reach the job as events."""

from collections.abc import Sequence

from pydantic import BaseModel, PositiveInt

from executor.landing.recorded_gates import with_gates_of_issue
from executor.landing.target import find_target
from executor.operations import accept, approve, line_comments, revise, undo
from executor.operations.manual_run import require_landing
from executor.project import Project
from executor.project.repository import require_usable_git
from executor.run.context import build_context_without_agents
from executor.web.actions import Done
from storage.ledger.events import EventKind
from storage.ledger.revisions import LineComment
from storage.terminal import counted


class CommentOnLine(BaseModel):
    path: str
    line: PositiveInt
    text: str


def accept_landings(project: Project, sure: bool = False, landings: Sequence[str] = ()) -> Done:
    def on_drop(dropped: Sequence[object]) -> None:
        for landing in dropped:
            project.publish_unstored(EventKind.WARNING, f"Dropped {landing}")

    require_usable_git(project.git)
    target = find_target(project)
    choice = accept.only_sure(project) if sure else None
    taken = accept.accept_and_export(project, target, landings, on_drop=on_drop, sure=choice)
    if not taken:
        why = "No landing is sure, so none was accepted." if sure else "Nothing to accept."
        return Done(message=why)
    left = f", and left {len(choice.left)}" if choice and choice.left else ""
    return Done(message=f"Accepted {counted(len(taken), 'landing')} into {target.base_name}{left}.")


def revise_work(
    project: Project,
    issue: str,
    message: str = "",
    comments: Sequence[CommentOnLine] | None = None,
    run: str | None = None,
) -> Done:
    require_usable_git(project.git)
    text, written = line_comments.parse([message])
    given = [LineComment(it.path, it.line, it.text) for it in comments or ()]
    revised = revise.revise(project, issue, text, [*written, *given], seen=run)
    return Done(message=revised.describe())


def approve_work(project: Project, issue: str, run: str | None = None) -> Done:
    context = build_context_without_agents(with_gates_of_issue(project, issue))
    ended = approve.approve(context, issue, run)
    require_landing(ended, f"{ended.issue_id} still waits for you.")
    return Done(message=f"{ended.issue_id} is on {ended.pull_request or ended.target}.")


def undo_landing(project: Project, issue: str, run: str | None = None) -> Done:
    context = build_context_without_agents(with_gates_of_issue(project, issue))
    later = undo.built_on(project, issue, run)
    caveat = f" Built on it: {', '.join(later)}." if later else ""
    ended = undo.undo(context, issue, run)
    require_landing(ended, f"{ended.issue_id} was not undone.{caveat}")
    if ended.commit_id and context.target.waiting():
        waits = f"The revert waits to be accepted into {context.target.base_name}."
        project.publish_unstored(EventKind.WARNING, waits)
    return Done(message=f"Undid {ended.issue_id} on {ended.pull_request or ended.target}.{caveat}")
