"""`vc demo`."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from executor.backlog import NEEDS_HUMAN, NO_AUTO_CLAIM
from executor.cli.execute import work
from executor.cli.metrics import show_metrics
from executor.cli.options import AsJson
from executor.demo.folders import KEPT, demo_folder
from executor.demo.sample import FIXER, find_agent, make_sample
from executor.outcome import Cause
from executor.project.repository import Repository
from executor.project.store import Store
from executor.reports.metrics import measure
from executor.run.context import build_context
from executor.scheduler.loop import Until
from storage import location
from storage.cli.display import cell, show, table, text
from storage.ledger import runs
from storage.ledger.events import Event, EventKind
from storage.model import BLOCKS, CLOSED, Issue
from storage.tracker import queries
from storage.tracker.queries import Filter

OPENING = """\
A small shop, with real tests and a real tracker. Each issue gets a sandbox
and an agent, and its change lands only if the tests pass."""
ABOUT_THE_FIXER = "The agent is ruff's fixer: it needs no key, and nothing is scripted."
BROKEN_TEST = re.compile(r"^(?:FAIL|ERROR): (\w+)", re.MULTILINE)
DIR_HELP = f"A new folder. Default: in your state folder, which keeps the last {KEPT}."


def demo(
    agent: Annotated[str, typer.Option(help="Or claude, with your login.", metavar="NAME")] = FIXER,
    chosen: Annotated[Path | None, typer.Option("--dir", help=DIR_HELP, metavar="DIR")] = None,
    as_json: AsJson = False,
) -> None:
    """Watch vc work on a small sample project. Needs no key."""
    location.forget()  # a sample must never reach a real tracker
    agent = find_agent(agent)
    with demo_folder(chosen) as folder:
        project = make_sample(folder, agent)
        if not as_json:
            _introduce(project, agent)
            project.listeners.append(_start_paragraph)
        work(build_context(project), Filter(), Until.DRAINED, as_json=as_json)
        (_summarize_as_json if as_json else _summarize)(project)


def _introduce(project: Store, agent: str) -> None:
    show(text("vc demo", "bold"), OPENING, *[ABOUT_THE_FIXER] * (agent == FIXER))
    _show_issues("The backlog", project)
    show(_heading("The work"))


def _start_paragraph(event: Event) -> None:
    if event.kind in (EventKind.RUN_STARTED, EventKind.STOPPED):
        print()


def _summarize(project: Store) -> None:
    _show_issues("The backlog now", project)
    _show_broken_tests(project)
    show(_heading("The metrics"))
    with project.reading() as db:
        show_metrics(measure(db))
    show(_heading("The project is yours to explore"))
    for command in _shell_setup(project):
        print(command)  # never wrapped, so that it can be pasted
    steps = [(command, cell(f"# {why}", "dim")) for command, why in _next_steps(project).items()]
    show(table(("", ""), steps, header=False), "\nIn a repository of your own, start with: vc init")


def _summarize_as_json(project: Store) -> None:
    with project.reading() as db:
        summary = {"kind": "demo", "project": str(project.root), "metrics": measure(db)._asdict()}
    print(json.dumps(summary | {"next": [*_shell_setup(project), *_next_steps(project)]}))


def _heading(words: str) -> Text:
    return text(f"\n{words}", "bold underline")


def _show_issues(heading: str, project: Store) -> None:
    with project.reading() as db:
        issues = queries.matching(db, Filter(), order=queries.ORDERS["oldest"])
    rows = [(cell(it.id, "bold"), f"P{it.priority}", _state(it), it.title) for it in issues]
    show(_heading(heading), table(("", "", "", ""), rows, header=False))


def _show_broken_tests(project: Store) -> None:
    with project.reading() as db:
        stopped = [run for run in runs.every(db) if run.cause == Cause.GATE]
    broken = {
        (run.issue_id, test) for run in stopped for test in BROKEN_TEST.findall(run.detail or "")
    }
    if broken:
        rows = [(cell(issue, "bold"), f"its fix broke {test}") for issue, test in sorted(broken)]
        show(_heading("Stopped by the gate"), table(("", ""), rows, header=False))


def _state(issue: Issue) -> Text:
    if issue.status == CLOSED:
        return cell("closed", "green")
    if NEEDS_HUMAN in issue.labels:
        return cell("needs you", "yellow")
    if NO_AUTO_CLAIM in issue.labels:
        return cell("discovered", "cyan")
    blockers = ", ".join(issue.depends_on(BLOCKS))
    return cell(f"after {blockers}" if blockers else "ready")


def _shell_setup(project: Repository) -> list[str]:
    """Return the commands that enter the sample. After `./vc demo`, PATH lacks vc and bd."""
    ours = Path(sys.argv[0]).resolve().parent
    found = (shutil.which(program) for program in ("vc", "bd"))
    on_path = all(path and Path(path).resolve().parent == ours for path in found)
    export = f'export PATH={shlex.quote(str(ours))}:"$PATH"'
    return [f"cd {shlex.quote(str(project.root))}", *[export] * (not on_path)]


def _next_steps(project: Store) -> dict[str, str]:
    steps = {f"git log -p main..{project.settings.into}": "what landed"}
    with project.reading() as db:
        parked = [run for run in runs.every(db) if run.parked]
    for run in parked[:1]:
        steps[f"bd show {run.issue_id}"] = "why it did not land"
    return steps | {"vc runs": "every attempt", "vc accept": "bring the landings into main"}
