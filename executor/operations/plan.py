"""`vc plan`: get a plan, and keep it until it is filed or declined so that it is paid for once."""

import hashlib
import os
from pathlib import Path

from executor.agents.project_context import ProjectContext
from executor.errors import UsageError
from executor.landing.target import find_target
from executor.maintenance.epics import file_plan
from executor.operations.ask_supervisor import consulting, require_supervisor
from executor.project import Project
from executor.project.repository import Repository, require_usable_git
from executor.project.store import Store
from executor.supervisor.planning import Plan, planning_prompt
from storage.files import replace_atomically
from storage.ledger.events import EventKind
from storage.model import Issue


def propose(project: Project, goal: str) -> Plan:
    kept = _kept_plan(project, goal)
    if not kept.exists():
        plan = _ask(project, goal)
        kept.parent.mkdir(exist_ok=True)
        replace_atomically(kept, plan.model_dump_json().encode())
    return Plan.model_validate_json(kept.read_bytes())


def adopt(project: Store, goal: str, plan: Plan) -> list[Issue]:
    with project.session.writing() as db:
        filed = file_plan(db, plan, goal)
    discard(project, goal)
    return filed


def discard(project: Repository, goal: str) -> None:
    _kept_plan(project, goal).unlink(missing_ok=True)


def _ask(project: Project, goal: str) -> Plan:
    if not goal.strip():
        raise UsageError("The goal is empty. Say what you want, as in: vc plan 'Add CSV export'")
    require_usable_git(project.git)
    planner = require_supervisor(project, "Planning")
    with consulting(project, planner, "plan", if_it_fails="No plan was made.") as conversation:
        project.log_event(EventKind.AGENT, f"{planner.name} is reading the code")
        briefing = ProjectContext(project, find_target(project).tip()).briefing()
        return conversation.consult("plan", planning_prompt(goal, briefing=briefing), Plan)


def _kept_plan(project: Repository, goal: str) -> Path:
    return project.state / "plans" / f"{hashlib.sha256(os.fsencode(goal)).hexdigest()[:16]}.json"
