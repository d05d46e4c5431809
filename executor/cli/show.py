"""`vc show` and `vc diff`."""

from collections.abc import Iterator
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.text import Text

from executor.cli.formatting import clock, diffstat, dollars, lines_changed, percent
from executor.cli.options import AsJson
from executor.cli.progress import OUTCOME_STYLES
from executor.configuration.durations import format_duration
from executor.project import open_project
from executor.reports.detail import detail
from executor.reports.diff import diff as diff_of
from storage.cli import display
from storage.cli.display import cell, table, text
from storage.model import Json
from storage.terminal import printable, write_json

Ref = Annotated[str, typer.Argument(metavar="RUN|ID", help="A run's id or name, or an issue.")]
LOG_LINES = 10
PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show(ref: Ref, as_json: AsJson = False) -> None:
    """Show every attempt: its assessment, gates, ending, cost and saved work."""
    found = detail(open_project(), ref)
    if as_json:
        write_json(found)
        return
    state = cell(f"({found['status']})", "dim")
    display.show(Text("  ").join([cell(found["issue"], "bold"), cell(found["title"]), state]))
    for attempt in found["attempts"]:
        rows = [(cell(name, "dim"), value) for name, value in _facts(attempt)]
        display.show("", _heading(attempt), table(("", ""), rows, header=False))
    if not found["attempts"]:
        display.show("It has had no run yet.")


def diff(ref: Ref, as_json: AsJson = False) -> None:
    """Show the landed or saved work, with changes to gates and tests first."""
    found = diff_of(open_project(), ref)
    if as_json:
        write_json(found)
        return
    display.show(*_summary(found), "")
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


def _heading(run: Json) -> Text:
    marks = [mark for mark in ("parked", "undone", "proven") if run[mark]]
    marks += ["unverified"] if run["commit"] and not run["verified"] else []
    ending = ", ".join([run["outcome"] + (f" ({run['cause']})" if run["cause"] else ""), *marks])
    style = OUTCOME_STYLES.get(run["outcome"], "")
    return Text.assemble((f"Attempt {run['attempt']}  {run['id']}  ", "bold"), (ending, style))


def _facts(run: Json) -> Iterator[tuple[str, Text]]:
    took = f"{clock(run['started_at'])}, for {format_duration(run['seconds'])}"
    yield "Ran", cell(f"{took}, by {run['agent']} {run['errand'] or ''}")
    yield "Cost", cell("unknown" if run["cost_usd"] is None else dollars(run["cost_usd"]))
    if it := run["assessment"]:
        figures = f"{it['effort']} effort, confidence {percent(it['confidence'])}"
        yield "Assessed", text(f"{it['verdict']} ({figures}): {it['summary']}")
    yield from _gates(run["gates"], run["detail"] or "")
    if it := run["review"]:
        yield "Reviewed", text(f"{it['verdict']}: {it['summary']}")
    for it in run["discovered"]:
        yield "Found", cell(f"{it['title']} ({' '.join(filter(None, (it['fate'], it['issue'])))})")
    yield from (("Warning", text(it, "yellow")) for it in run["warnings"])
    labels = {
        "detail": "Ending",
        "commit": "Commit",
        "pull_request": "Request",
        "saved_ref": "Saved",
    }
    yield from ((label, text(run[key])) for key, label in labels.items() if run[key])


def _gates(gates: list[Json], ending: str) -> Iterator[tuple[str, Text]]:
    """With the end of the log of the last that failed, unless the ending quotes it."""
    red = [it for it in gates if it["verdict"] and it["result"] not in ("passed", "flaky")]
    for it in gates:
        words = " ".join(filter(None, (it["result"].replace("_", " "), it["remark"])))
        style = "red" if it in red else "" if it["verdict"] else "dim"
        yield "Gate", cell(f"{it['gate']}: {words} ({format_duration(it['seconds'])})", style)
        if it in red[-1:]:
            if it["log_end"] and it["log_end"] not in ending:
                yield "", text("\n".join(it["log_end"].split("\n")[-LOG_LINES:]), "dim")
            yield (
                "Log",
                cell(
                    "expired, or on another machine" if it["log_end"] is None else it["log"], "dim"
                ),
            )
