"""`vc dedup`."""

from typing import Annotated

import typer

from executor.cli.options import AsJson
from executor.cli.result import print_result
from executor.operations import dedup as deciding
from executor.project import open_project
from storage.cli.display import cell, table

DECISIONS = {
    "new": "New: it would be filed.",
    "duplicate": "A duplicate: it would be noted on {}.",
    "possible_duplicate": "A possible duplicate: it would be filed, and linked to {}.",
    "regression": "A possible regression: it would be filed, and linked to the closed {}.",
    "rejected": "Rejected before, as {}: it would not be filed.",
}


def dedup(
    title: Annotated[str, typer.Option(help="The title of the issue to check.")],
    description: Annotated[str, typer.Option(help="Its description.")] = "",
    judge: Annotated[
        bool | None, typer.Option(help="Ask the supervisor. Default: if vc.toml names one.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what would become of a discovery, and the nearest issues. Changes nothing."""
    project = open_project()
    if judge is None:
        judge = project.settings.supervisor.named is not None
    with project.stop.on_signals():
        judging = deciding.supervisor_as_judge(project) if judge else None
        result = deciding.dedup(project, title, description, judging)
    decision = cell(DECISIONS[result["decision"]].format(result["duplicate_of"]), "bold")
    rows = [
        (f"{it['score']:.2f}", it["id"], it["status"], it["title"]) for it in result["candidates"]
    ]
    nearest = [table(("Score", "ID", "Status", "Title"), rows)] if rows else []
    print_result(as_json, result, [decision, *nearest])
