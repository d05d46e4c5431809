"""Filing the epics of `vc plan`, and closing each when its last child closes."""

from executor.backlog import ACTOR
from executor.project.store import Store
from executor.supervisor.planning import Plan
from storage.database import Connection
from storage.ledger import claimable, holds
from storage.ledger.events import EventKind
from storage.model import BLOCKS, CLOSED, EPIC, OPEN, PARENT_CHILD, Issue
from storage.tracker import changes, dependencies, ids

PLANNED = "planned"
_TASK_FIELDS = {"title", "description", "acceptance_criteria", "priority"}


def file_plan(db: Connection, plan: Plan, goal: str) -> list[Issue]:
    """Create the plan's epic and its children, and return them in that order."""
    description = f"{plan.description}\n\nThe goal: {goal}".strip()
    epic = changes.create(
        db, plan.title, actor=ACTOR, description=description, issue_type=EPIC, labels=[PLANNED]
    )
    filed = [epic]
    for task in plan.tasks:
        fields = task.model_dump(include=_TASK_FIELDS)
        child_id = ids.new_child_id(db, epic.id)
        child = changes.create(db, actor=ACTOR, issue_id=child_id, issue_type=task.type, **fields)
        child = dependencies.add(db, child, epic.id, PARENT_CHILD, actor=ACTOR)
        for number in task.after:
            child = dependencies.add(db, child, filed[number].id, BLOCKS, actor=ACTOR)
        filed.append(child)
    return filed


def close_finished_plans(project: Store) -> None:
    """Close the planned epics whose children are all closed. A person's epics are left open."""
    with project.reading() as db:
        if not _finished(db):
            return
    with project.writing() as db:
        why = "Already done: its last child has closed."
        closed = [changes.move(db, epic, CLOSED, why=why) for epic in _finished(db)]
    for epic in closed:
        message = f"Closed {epic.id} with its last child: {epic.title}"
        project.log_event(EventKind.PLAN_DONE, message, issue_id=epic.id)


def _finished(db: Connection) -> list[Issue]:
    ours = (it for it in claimable.finished_epics(db, PLANNED) if it.text("created_by") == ACTOR)
    return [epic for epic in ours if _is_left_to_us(db, epic)]


def _is_left_to_us(db: Connection, epic: Issue) -> bool:
    """Whether no person holds the epic back, or has changed it since its last child closed."""
    children = dependencies.dependents(db, epic.id, PARENT_CHILD)
    finished_at = max(child.time("closed_at") or 0 for child in children)
    return epic.status == OPEN and epic.updated_at <= finished_at and not holds.on(db, epic.id)
