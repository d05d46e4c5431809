"""`vc diff`."""

from collections.abc import Iterator

import typer
from rich.console import RenderableType
from rich.text import Text

from executor.cli.formatting import diffstat, lines_changed
from executor.cli.options import AsJson, Ref
from executor.project import open_project
from executor.reports.diff import diff as diff_of
from storage.cli.display import cell, show, table
from storage.model import Json
from storage.terminal import printable, write_json

PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def diff(ref: Ref, as_json: AsJson = False) -> None:
    """Show the landed or saved work, with changes to gates and tests first."""
    found = diff_of(open_project(), ref)
    if as_json:
        write_json(found)
        return
    show(*_summary(found), "")
    for file in found["files"]:  # not through rich, which would wrap lines and expand tabs
        for line in printable(file["patch"]).split("\n"):
            typer.secho(line, fg=PATCH_COLOURS.get(line[:1]), bold=line.startswith("diff ") or None)


def _summary(found: Json) -> Iterator[RenderableType]:
    yield Text("  ").join([cell(found["issue"], "bold"), cell(found["title"])])
    origin = f"{found['run']}, {found['outcome']}, {found['commit'][:8]}: "
    yield Text.assemble((origin, "dim"), diffstat(found["diffstat"]))
    rows = [
        (
            cell(file["kind"], "dim" if file["kind"] == "code" else "yellow"),
            lines_changed(file["added"], file["removed"]),
            Text("  ").join([cell(file["path"]), *(cell(it, "yellow") for it in file["notes"])]),
        )
        for file in found["files"]
    ]
    yield table(("", "", ""), rows, header=False)
