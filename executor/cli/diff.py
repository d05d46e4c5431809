"""`vc diff`."""

from collections.abc import Iterator
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from executor.cli.formatting import diffstat, evidence_rows, lines_changed, remarks
from executor.cli.options import AsJson, Into
from executor.cli.pager import page
from executor.project import Project, open_project
from executor.reports.diff import diff as diff_of
from executor.reports.diff import diffs
from executor.reports.outlook import Outlook, outlook
from storage.cli.display import cell, console, show, table, text
from storage.model import Json
from storage.terminal import counted, printable, write_json

PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def diff(
    ref: Annotated[
        str | None,
        typer.Argument(metavar="[RUN|ID]", help="A run or an issue. Default: all that waits."),
    ] = None,
    as_json: AsJson = False,
    into: Into = None,
) -> None:
    """Show what `vc accept` would bring in, doubtful landings first, or one run's work."""
    project = open_project({"into": into})
    if ref is None:
        _all_that_waits(project, as_json=as_json)
    elif as_json:
        write_json(diff_of(project, ref))
    else:
        page(project.git, [_in_full(diff_of(project, ref))])


def _all_that_waits(project: Project, *, as_json: bool) -> None:
    found = outlook(project)
    landings = found.waiting.landings
    for warning in _warnings(found):
        console(stderr=True).print(text(warning, "yellow"))
    each = diffs(project, landings)
    if as_json:
        write_json(list(each))
    elif landings:
        parts = (_in_full(it, f"{at}/{len(landings)}  ") for at, it in enumerate(each, 1))
        page(project.git, parts)
    else:
        show(f"Nothing is waiting on {project.settings.into}.")


def _warnings(found: Outlook) -> Iterator[str]:
    yield from filter(None, (found.stale, found.damage))
    if dropped := len(found.waiting.dropped) + len(found.waiting.cancelled):
        yield f"Not shown: {counted(dropped, 'landing')} to be dropped. See `vc accept --dry-run`."


def _in_full(found: Json, place: str = "") -> str:
    screen = console()
    with screen.capture() as summary:
        screen.print(*_summary(found, place), sep="\n")
    lines = [*map(str.rstrip, summary.get().split("\n"))]
    paint = _painted if screen.color_system and not screen.no_color else str
    for file in found["files"]:  # not through rich, which would wrap lines and expand tabs
        lines += map(paint, printable(file["patch"]).split("\n"))
    return "\n".join(lines) + "\n\n"


def _painted(line: str) -> str:
    return typer.style(line, fg=PATCH_COLOURS.get(line[:1]), bold=line.startswith("diff ") or None)


def _summary(found: Json, place: str) -> Iterator[RenderableType]:
    issue = [cell(found["issue"], "bold"), cell(found["title"])] if found["issue"] else []
    yield Text(place, "yellow") + Text("  ").join([*issue, *remarks(found["remarks"])])
    origin = ", ".join(filter(None, (found["run"], found["outcome"], found["commit"][:8])))
    yield Text.assemble((f"{origin}: ", "dim"), diffstat(found["diffstat"]))
    if evidence := [(cell(name, "dim"), value) for name, value in evidence_rows(found)]:
        yield table(("", ""), evidence, header=False)
    if description := found["description"].strip():
        yield Padding(text(description, "dim"), (1, 0, 0, 2), expand=False)
    yield Padding(text(found["message"]), (1, 0, 1, 4), expand=False)
    rows = [
        (
            cell(file["kind"], "dim" if file["kind"] == "code" else "yellow"),
            lines_changed(file["added"], file["removed"]),
            Text("  ").join([cell(file["path"]), *(cell(it, "yellow") for it in file["notes"])]),
        )
        for file in found["files"]
    ]
    yield table(("", "", ""), rows, header=False)
