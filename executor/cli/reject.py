"""`vc reject`."""

from typing import Annotated

import typer

from executor.cli.manual_action import saved_work_lines
from executor.cli.options import AsJson, IssueId
from executor.operations import reject as rejecting
from executor.project import open_project
from storage.cli.display import show
from storage.terminal import write_json


def reject(
    issue_id: IssueId,
    message: Annotated[str, typer.Option("--message", "-m", help="Why, for the next try.")] = "",
    close: Annotated[bool, typer.Option("--close", help="Close the issue as rejected.")] = False,
    as_json: AsJson = False,
) -> None:
    """Discard the work that was held for you. The next attempt starts afresh."""
    run = rejecting.reject(open_project(), issue_id, message, close=close)
    if as_json:
        write_json(run.as_json())
    else:
        fate = "closed" if close else "open again, and `vc execute` will start it afresh"
        show(f"Rejected the work of {run.id}. {run.issue_id} is {fate}.", *saved_work_lines(run))
