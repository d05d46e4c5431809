"""The reads that the thin entry and typer share, so that the two cannot disagree."""

from storage.cli import shapes
from storage.cli.invocation import Invocation, complain
from storage.terminal import write_json
from storage.tracker import lookup, relations, selection
from storage.tracker.relations import Detail
from storage.tracker.selection import Selection

MAX_LIMIT = 10**9
LISTS = {"list": selection.listed, "ready": selection.ready}


def write_list(invocation: Invocation, command: str, asked: Selection) -> None:
    with invocation.reading() as db:
        issues = LISTS[command](db, asked).issues
        waiting = relations.waiting_counts(db, issues)
    write_json([shapes.listed(issue, waiting.get(issue.id, 0)) for issue in issues])


def find_details(invocation: Invocation, ids: list[str]) -> list[Detail]:
    """As in Beads, an unknown id is a failure only when no id is known."""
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
