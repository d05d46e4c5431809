"""`vc plan`."""

import sys
from typing import Annotated

import typer
from rich.text import Text

from executor.cli import progress
from executor.cli.options import Agent, AgentCommand, AsJson, agent_flags
from executor.operations import plan as planning
from executor.project import open_project
from executor.supervisor.planning import Plan, Task
from storage.cli.display import cell, show, table, text
from storage.terminal import counted, write_json


def plan(
    goal: Annotated[str, typer.Argument(metavar="GOAL")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="File it without asking.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Make a new plan for this goal.")] = False,
    agent: Agent = None,
    agent_command: AgentCommand = None,
    as_json: AsJson = False,
) -> None:
    """Turn a goal into an epic of dependent issues, shown before it is filed."""
    flags = agent_flags(agent, agent_command)
    project = open_project(flags | {"supervisor": flags["agent"] and {"agent": flags["agent"]}})
    if again:
        planning.discard(project, goal)
    if not as_json:
        project.listeners.append(progress.print_line)
    with project.stop.on_signals():
        proposal = planning.propose(project, goal)
    if as_json:
        filed = planning.adopt(project, goal, proposal) if yes else []
        write_json(proposal.model_dump() | {"filed": [issue.id for issue in filed]})
        return
    _show(proposal)
    if not yes and not sys.stdin.isatty():
        show("Nothing is filed. The same command with --yes files this very plan.")
    elif yes or typer.confirm("File it?"):
        epic, *children = planning.adopt(project, goal, proposal)
        filed_as = f"Filed {epic.id} with {counted(len(children), 'issue')}."
        show(f"{filed_as} Start with: vc execute --epic {epic.id} --drain")
    else:
        planning.discard(project, goal)


def _show(proposal: Plan) -> None:
    rows = [
        (
            str(number),
            f"P{task.priority}",
            ", ".join(map(str, task.after)),
            _task(task),
        )
        for number, task in enumerate(proposal.tasks, 1)
    ]
    tasks = table(("", "Pri", "After", "Task"), rows)
    show(cell(proposal.title, "bold"), text(proposal.description), "", tasks, "")


def _task(task: Task) -> Text:
    description = [text(task.description.strip())] if task.description.strip() else []
    done_when = text(f"Done when: {task.acceptance_criteria}", "dim")
    return Text("\n").join([cell(task.title, "bold"), *description, done_when])
