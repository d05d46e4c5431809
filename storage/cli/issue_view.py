"""Render one issue in full, for `bd show`."""

from collections import defaultdict
from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from storage import model, times
from storage.cli import display, shapes
from storage.cli.display import cell
from storage.cli.views import priority_of, status_of
from storage.codec import compact
from storage.model import Issue
from storage.tracker.relations import Detail, Link

SECTIONS = {
    "close_reason": "Close reason",
    "description": "Description",
    "design": "Design",
    "acceptance_criteria": "Acceptance criteria",
    "notes": "Notes",
}
TIMES = {
    "created_at": "Created",
    "updated_at": "Updated",
    "closed_at": "Closed",
    "due_at": "Due",
    "defer_until": "Deferred until",
}
AT_THE_TOP = (
    *("id", "title", "status", "priority", "issue_type"),
    *("assignee", "labels", "external_ref", "estimated_minutes"),
)
OUTGOING = {
    model.BLOCKS: "Depends on",
    model.PARENT_CHILD: "Parent",
    model.DISCOVERED_FROM: "Discovered from",
    model.RELATED: "Related",
}
INCOMING = {
    model.BLOCKS: "Blocks",
    model.PARENT_CHILD: "Children",
    model.DISCOVERED_FROM: "Discovered",
    model.RELATED: "Related",
}


def show_details(details: list[Detail], *, every_field: bool = False) -> None:
    parts = [part for detail in details for part in ("", *_parts(detail, every_field))]
    display.show(*parts[1:])


def _parts(detail: Detail, every_field: bool) -> Iterator[RenderableType]:
    issue = detail.issue
    yield Text.assemble(cell(issue.id, "bold cyan"), "  ", cell(issue.title, "bold"))
    yield Text(" · ").join([status_of(issue), priority_of(issue), cell(issue.type)])
    fields = [*_fields(issue), *(_other_fields(issue) if every_field else ())]
    yield display.table(["Field", "Value"], fields, header=False)
    for name, heading in SECTIONS.items():
        if issue.text(name):
            yield from _section(heading, display.text(issue.text(name).strip("\n")))
    for heading, links in _links_by_heading(detail).items():
        rows = [(cell(it.id, "cyan"), status_of(it), it.title) for _, it in links]
        yield from _section(heading, display.table(["ID", "Status", "Title"], rows, header=False))
    for comment in issue.comments:
        heading = f"Comment by {comment.get('author') or 'unknown'}"
        written = _local(str(comment.get("created_at", "")))
        yield from _section(f"{heading}, {written}", display.text(str(comment.get("text", ""))))


def _fields(issue: Issue) -> list[tuple[Text, str]]:
    minutes = issue.text("estimated_minutes")
    fields = {
        "Assignee": issue.assignee,
        "Labels": ", ".join(issue.labels),
        "Reference": issue.text("external_ref"),
        "Estimate": minutes and f"{minutes} min",
        **{label: _local(issue.text(name)) for name, label in TIMES.items()},
    }
    return [(cell(label, "dim"), value) for label, value in fields.items() if value]


def _other_fields(issue: Issue) -> list[tuple[Text, str]]:
    return [
        (cell(name, "dim"), value if isinstance(value, str) else compact(value))
        for name, value in shapes.plain(issue).items()
        if name not in (*SECTIONS, *TIMES, *AT_THE_TOP)
    ]


def _links_by_heading(detail: Detail) -> dict[str, list[Link]]:
    groups = defaultdict(list)
    for link in detail.dependencies:
        groups[OUTGOING.get(link.kind, f"Links to ({link.kind})")].append(link)
    for link in detail.dependents:
        groups[INCOMING.get(link.kind, f"Linked from ({link.kind})")].append(link)
    return groups


def _section(heading: str, body: RenderableType) -> list[RenderableType]:
    return ["", cell(heading, "bold"), Padding.indent(body, 2)]


def _local(text: str) -> str:
    try:
        return times.format_local(times.parse(text))
    except (ValueError, OverflowError):  # a time that the tracker does not use is not checked
        return text
