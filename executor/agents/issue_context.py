"""Format an issue for a prompt, with its parents, closed dependencies and earlier attempts."""

from executor.agents.markup import paragraphs as paragraphs
from executor.agents.markup import quoted as quoted
from executor.agents.markup import section as section
from storage.database import Connection
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.model import BLOCKS, CLOSED, PARENT_CHILD, Issue
from storage.tracker import dependencies

MAX_COMMENTS = 20
MAX_EARLIER_RUNS = 5
MAX_ASIDE = 4000
TEXT_FIELDS = ("description", "design", "acceptance_criteria", "notes")


def issue_context(db: Connection, issue: Issue) -> str:
    parents = dependencies.targets(db, issue, PARENT_CHILD)
    awaited = dependencies.targets(db, issue, BLOCKS)
    awaited += dependencies.dependents(db, issue.id, PARENT_CHILD)
    done = [each for each in awaited if each.status == CLOSED]
    earlier = [run for run in runs.of_issue(db, issue.id) if run.ended_at][-MAX_EARLIER_RUNS:]
    return paragraphs(
        issue_in_full(issue),
        section("It is part of", [_in_brief(parent, "description") for parent in parents]),
        section("What it waited for, now closed", [_in_brief(it, "close_reason") for it in done]),
        section("Earlier attempts", map(_attempt, earlier)),
    )


def issue_in_full(issue: Issue) -> str:
    said = [f"{it.get('author')}: {it.get('text')}" for it in issue.comments[-MAX_COMMENTS:]]
    fields = {name.replace("_", " ").capitalize(): issue.text(name) for name in TEXT_FIELDS}
    return paragraphs(
        f"# Issue {issue.id}: {issue.title}",
        f"Type: {issue.type}. Priority: {issue.priority}.",
        *(section(title, [text], 2) for title, text in fields.items()),
        section("Comments", said, 2),
    )


def _in_brief(issue: Issue, field: str) -> str:
    return f"{issue.id}: {issue.title}\n{issue.text(field)[:MAX_ASIDE]}".strip()


def _attempt(run: Run) -> str:
    cause = f" ({run.cause})" if run.cause else ""
    kept = f"\nIts change: `git show {run.saved_ref}`" if run.saved_ref else ""
    return f"Attempt {run.attempt}: {run.outcome}{cause}. {run.detail or ''}{kept}"
