"""`vc revise`."""

from typing import Annotated

import typer

from executor.cli import live
from executor.cli.options import AsJson, Base, Gates, Into, IssueId, NoGates, gate_flags
from executor.cli.result import print_result
from executor.operations import line_comments
from executor.operations import revise as revising
from executor.project import open_project
from executor.project.repository import require_usable_git
from storage.cli.invocation import read_input

WHAT = "What should change. `FILE:LINE: text` comments on a line, and - reads stdin. Repeatable."


def revise(
    issue_id: IssueId,
    message: Annotated[
        list[str] | None, typer.Option("--message", "-m", help=WHAT, metavar="TEXT")
    ] = None,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    as_json: AsJson = False,
) -> None:
    """Send an issue's work back to its agent, with the changes that you want."""
    project = open_project({"gates": gate_flags(gate, no_gates), "base": base, "into": into})
    require_usable_git(project.git)
    messages = [
        read_input(it).decode(errors="replace") if it == "-" else it for it in message or ()
    ]
    text, comments = line_comments.parse(messages)
    project.stop.listen_for_signals()
    with live.unless_json(project, as_json):
        done = revising.revise(
            project, issue_id, text, comments, gates_given=bool(gate or no_gates)
        )
    print_result(as_json, done.as_json(), done.describe())
