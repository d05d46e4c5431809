"""The read commands that the fast path and typer share, so that the two cannot disagree."""

from storage.cli import shapes
from storage.cli.invocation import Invocation, complain
from storage.model import Json
from storage.terminal import write_json
from storage.tracker import lookup, relations, selection
from storage.tracker.relations import Detail
from storage.tracker.selection import Selection

NO_ISSUES = "No issues found."
LISTS = {"list": selection.listed, "ready": selection.ready}
NOTHING = {
    "list": NO_ISSUES,
    "ready": "Nothing is ready. `bd blocked` shows what is waiting.",
}


def selection_in(given: Json) -> Selection:
    """Build a `Selection` from the filter flags, whose parameters are named after its fields."""
    return Selection(**{name: given[name] for name in given.keys() & Selection._fields})


def answer_list(invocation: Invocation, command: str, asked: Selection) -> None:
    if invocation.json:
        write_list(invocation, command, asked)
        return
    from storage.cli.views import show_page  # only a command that draws pays for rich

    with invocation.reading() as db:
        page = LISTS[command](db, asked)
    show_page(page, NOTHING[command])


def answer_show(invocation: Invocation, ids: list[str]) -> None:
    details = find_details(invocation, ids)
    if invocation.json:
        write_details(details)
        return
    from storage.cli.issue_view import show_details

    show_details(details)


def write_list(invocation: Invocation, command: str, asked: Selection) -> None:
    with invocation.reading() as db:
        answer = shapes.all_listed(db, LISTS[command](db, asked).issues)
    write_json(answer)


def find_details(invocation: Invocation, ids: list[str]) -> list[Detail]:
    """Load the issues with their links. As in Beads, unknown ids fail only if none is known."""
    with invocation.reading() as db:
        issues, failures = lookup.get_each(db, ids)
        details = relations.details(db, issues)
    fatal = None if issues else failures.pop()
    for failure in failures:
        complain(failure)
    if fatal:
        raise fatal
    return details


def write_details(details: list[Detail]) -> None:
    write_json([shapes.detailed(detail) for detail in details])
