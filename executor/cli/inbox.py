"""`vc inbox`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from executor.cli.formatting import evidence_rows
from executor.cli.options import AsJson
from executor.project import open_project
from executor.reports.alerts import alerts
from executor.reports.inbox import inbox as waiting_items
from executor.reports.night import latest_night
from storage.cli.display import cell, console, show, table, text
from storage.model import Json
from storage.terminal import write_json

WHY_LINES = 12
DESCRIPTION_LINES = 8
GATE_VERDICTS = {True: ("passed", "green"), False: ("failed", "red"), None: ("not run", "yellow")}


def inbox(as_json: AsJson = False) -> None:
    """List everything that waits for you, with the commands that resolve each item."""
    project = open_project()
    items = waiting_items(project)
    if as_json:
        write_json(items)
        return
    with project.reading() as db:
        troubles = alerts(db, latest_night(project, db))
    parts: list[RenderableType] = [
        part for it in troubles for part in ("", text(it["message"], "red"))
    ]
    parts += [part for item in items for part in ("", *_in_full(item))]
    show(*parts[1:] or ["Nothing waits for you."])


def _in_full(item: Json) -> Iterator[RenderableType]:
    why = item["why"].split("\n")
    if len(why) > WHY_LINES and item["kind"] not in ("question", "held"):
        why = [why[0], "…", *why[2 - WHY_LINES :]]
    yield issue_row(item, kind_label(item))
    if description := item["description"].strip():
        yield _indented(text(_beginning(description, item["issue"]), "dim"))
    yield _indented(text("\n".join(why)))
    is_told = "\nGates: " in item["why"]  # the guard gives the evidence with its reason
    facts = [*_evidence(item)] if item["kind"] in ("held", "pull_request") and not is_told else []
    if rows := [(cell(name, "dim"), value) for name, value in (*evidence_rows(item), *facts)]:
        yield _indented(table(("", ""), rows, header=False))
    yield from (text(f"  $ {command}", "cyan") for command in item["commands"])


def _indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, 2))


def _beginning(description: str, issue_id: str) -> str:
    lines = description.split("\n")
    if len(lines) > DESCRIPTION_LINES:
        lines = [*lines[: DESCRIPTION_LINES - 1], f"… `bd show {issue_id}` has the rest."]
    return "\n".join(lines)


def _evidence(item: Json) -> Iterator[tuple[str, Text]]:
    yield "Agent", text(item["summary"] or "gave no reason")
    last = {it["gate"]: it["result"].replace("_", " ") for it in item["gates"] if it["verdict"]}
    results = ", ".join(f"{gate}: {result}" for gate, result in last.items())
    verdict, style = GATE_VERDICTS[item["gates_passed"]]
    yield "Gates", cell(results or verdict, style)
    review = item["review"]
    yield "Review", text(f"{review['verdict']}: {review['summary']}" if review else "none")


def kind_label(item: Json) -> Text:
    kind, cause = item["kind"], item["cause"]
    label = f"{kind}: {cause}" if cause and kind in ("held", "failed") else kind
    return cell(label.replace("_", " "), "yellow")


def issue_row(item: Json, *facts: Text) -> Text:
    """Lay out an issue on one line. The title is cut to fit the facts, but keeps 20 cells."""
    issue, title = cell(item["issue"], "bold"), cell(item["title"])
    room = console().width - sum(part.cell_len + 2 for part in (issue, *facts)) - 2
    title.truncate(max(room, 20), overflow="ellipsis")
    return Text("  ").join([issue, title, *facts])
