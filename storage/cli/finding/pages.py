"""Print a list of issues in the form that the flags ask for."""

from collections.abc import Callable

import typer

from storage.cli import shapes
from storage.cli.answers import NO_ISSUES
from storage.cli.dependencies import diagrams
from storage.cli.flags import options
from storage.database import Connection
from storage.terminal import write_json
from storage.tracker import relations
from storage.tracker.selection import Page


def answer(context: typer.Context, find: Callable[[Connection], Page]) -> None:
    """Print what `find` returns, by the parameters `form`, `long` and `flat`, if there are any."""
    invocation, given = options.invocation_of(context), context.params
    form = given.get("form") or ""
    invocation.json |= form.lower() == "json"
    with invocation.reading() as db:
        page = find(db)
        listed = shapes.all_listed(db, page.issues) if invocation.json else []
        details = relations.details(db, page.issues) if given.get("long") else []
    if invocation.json:
        write_json(listed)
    elif form:
        for line in diagrams.formatted(page.issues, form):
            print(line)
    elif details:
        from storage.cli.issue_view import show_details

        show_details(details)
        if page.has_more:
            print("\nThere are more; `--limit 0` shows all.")
    else:
        from storage.cli.views import show_page

        show_page(page, NO_ISSUES, nested=not given.get("flat", True))
