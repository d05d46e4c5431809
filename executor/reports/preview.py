"""What `vc execute` is about to do."""

from executor import backlog
from executor.forge.address import find_address
from executor.reports.notices import notices
from executor.run.context import ExecutorContext
from executor.sandbox.lifecycle import sandbox_root
from executor.scheduler.limits import limits_in_force
from storage.model import Json
from storage.tracker.queries import Filter


def arrangements(shift: ExecutorContext) -> Json:
    """Return the agents, gates, target, limits and notices that an executor starts with."""
    settings, target = shift.project.settings, shift.target
    supervisor = shift.agents.supervisor_for(shift.agents.default)
    return {
        "agent": shift.agents.default.name,
        "supervisor": supervisor.name if supervisor else None,
        "billing": {agent.name: agent.billing for agent in shift.agents.everyone},
        "gates": [gate.run for gate in shift.plan.gates],
        "setup": shift.plan.setup,
        "base": target.base_name,
        "base_behind_upstream": target.behind_upstream(),
        "target": target.name,
        "remote": settings.remote,
        "forge": settings.forge
        and {"address": str(find_address(shift.project)), "label": settings.forge.label},
        "sandboxes": str(sandbox_root(shift.project)),
        "limits": limits_in_force(settings),
        "notices": notices(shift),
    }


def preview(shift: ExecutorContext, scope: Filter) -> Json:
    """Return the arrangements, with the issues that would be taken and skipped."""
    with shift.project.reading() as db:
        issues, skipped = backlog.in_order(db, scope), list(backlog.skipped(db, scope))
        agents = {issue.id: shift.agent_name_for(db, issue) for issue in issues}
    return arrangements(shift) | {
        "order": [issue.id for issue in issues],
        "issues": [
            {"id": it.id, "priority": it.priority, "agent": agents[it.id], "title": it.title}
            for it in issues
        ],
        "skipped": [{"id": it.id, "reason": why, "title": it.title} for it, why in skipped],
    }
