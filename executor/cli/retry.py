"""`vc retry`."""

from typing import Annotated

import typer

from executor.cli.options import AsJson, IssueId
from executor.cli.result import print_result
from executor.operations import retry as retrying
from executor.project import open_project


def retry(
    issue_id: IssueId,
    message: Annotated[str, typer.Option("--message", "-m", help="For the next attempt.")] = "",
    as_json: AsJson = False,
) -> None:
    """Reopen an issue that waits for you, with new attempts and your answer."""
    issue, obstacle = retrying.retry(open_project(), issue_id, message)
    words = f"{issue.id} is open again. `vc execute` will take it."
    if obstacle:
        words = (
            f"{issue.id} is open again, but cannot be taken yet ({obstacle}). `vc retry OTHER` "
            f"frees an issue that it waits for; `bd dep remove {issue.id} OTHER` does without it."
        )
    print_result(as_json, issue.fields | {"not_taken_because": obstacle}, words)
