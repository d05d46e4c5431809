"""Format an issue for a prompt, with its parents, closed dependencies and history."""

from executor.agents.history import history
from executor.agents.markup import captioned, paragraphs, quoted, section, shortened
from storage.database import Connection
from storage.ledger import revisions, runs
from storage.model import BLOCKS, CLOSED, PARENT_CHILD, Issue
from storage.terminal import one_line
from storage.tracker import dependencies

MAX_ASIDE = 4000
TEXT_FIELDS = ("description", "design", "acceptance_criteria", "notes")


def issue_context(db: Connection, issue: Issue, *asides: str) -> str:
    """Format all that is known of the issue. People's newest words come after the `asides`."""
    past, newest = history(issue, runs.of_issue(db, issue.id), revisions.pending(db, issue.id))
    parents = dependencies.targets(db, issue, PARENT_CHILD)
    awaited = dependencies.targets(db, issue, BLOCKS)
    awaited += dependencies.dependents(db, issue.id, PARENT_CHILD)
    done = [each for each in awaited if each.status == CLOSED]
    return paragraphs(
        _own_text(issue),
        section("It is part of", [in_brief(it, "description") for it in parents], 2),
        section("It waited for these", [in_brief(it, "close_reason") for it in done], 2),
        past,
        *asides,
        newest,
    )


def issue_in_full(issue: Issue) -> str:
    """Format the issue and its comments, without anything that needs the database."""
    return paragraphs(_own_text(issue), history(issue).past)


def _own_text(issue: Issue) -> str:
    source = one_line(issue.text("external_ref"))
    facts = f"Type: {one_line(issue.type)}. Priority: {issue.priority}."
    fields = {name.replace("_", " ").capitalize(): issue.text(name) for name in TEXT_FIELDS}
    return paragraphs(
        f"# Issue {_name(issue)}",
        f"{facts} Reported at: {source}" if source else facts,
        *(section(title, [quoted(text)], 2) for title, text in fields.items()),
    )


def in_brief(issue: Issue, field: str) -> str:
    """Format another issue: its name, and the start of one field."""
    return captioned(_name(issue), shortened(issue.text(field), MAX_ASIDE)) or _name(issue)


def _name(issue: Issue) -> str:
    return one_line(f"{issue.id}: {issue.title}")
