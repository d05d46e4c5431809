"""`bd stale`, `bd orphans` and `bd lint`: find issues that want tidying."""

import re
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from storage import model, times
from storage.cli import replies, shapes
from storage.cli.flags import options
from storage.git import Git
from storage.model import Issue, fold
from storage.terminal import one_line
from storage.tracker import lookup, queries, selection, updates

commands = typer.Typer()

ACCEPTANCE, SUCCESS = "Acceptance Criteria", "Success Criteria"
# What the description of each type should hold.
SECTIONS = {
    "bug": ("Steps to Reproduce", ACCEPTANCE),
    **dict.fromkeys(("task", "feature", "story"), (ACCEPTANCE,)),
    "epic": (SUCCESS,),
    "decision": ("Decision", "Rationale", "Alternatives Considered"),
    "spike": ("Goal", "Findings"),
}


@commands.command()
def stale(
    context: typer.Context,
    days: Annotated[int, Option("--days", "-d", min=1, max=100_000)] = 30,
    status: options.Statuses = None,
    limit: options.Limit = None,
) -> None:
    """List the issues that have not changed for days, oldest first."""
    invocation, now = options.invocation_of(context), times.now()
    with invocation.reading() as db:
        issues = selection.stale(db, options.given_selection(context), now - days * times.DAY)
    lines = [f"{replies.headline(it)} ({(now - it.updated_at) // times.DAY} days)" for it in issues]
    replies.answer(invocation, list(map(shapes.plain, issues)), lines or ["No stale issues."])


@commands.command()
def orphans(
    context: typer.Context,
    labels: options.AllLabels = None,
    any_labels: options.AnyLabels = None,
    details: Annotated[bool, Option("--details", help="Show each commit.")] = False,
    fix: Annotated[bool, Option("--fix", "-f", help="Close them, after asking.")] = False,
) -> None:
    """List the open issues that a commit's subject names as (ID)."""
    invocation = options.invocation_of(context)
    commits = _latest_commits(Git(invocation.session.workspace.root))
    asked = options.given_selection(context)._replace(status=[model.OPEN, model.IN_PROGRESS])
    with invocation.reading() as db:
        issues = queries.matching(db, selection.as_filter(db, asked)._replace(ids=list(commits)))
    found = [
        {"issue_id": it.id, "title": it.title, "status": it.status}
        | dict(zip(("latest_commit", "latest_commit_message"), commits[it.id], strict=True))
        for it in issues
    ]
    lines = [
        one_line(" ".join([replies.headline(it), *(("←", *commits[it.id]) if details else ())]))
        for it in issues
    ]
    replies.answer(invocation, found, lines or ["No orphaned issues."])
    if fix and issues and _is_agreed("Close them?"):
        with invocation.writing() as db:
            current = lookup.get_all(db, [issue.id for issue in issues])
            closed = updates.close(db, current, "Implemented", force=False)
        if not invocation.json:
            replies.confirm_issues(invocation, "Closed", closed)


@commands.command()
def lint(
    context: typer.Context,
    ids: Annotated[options.Texts, Argument(metavar="[ID...]", help="Else the open ones.")] = None,
    kind: options.Kinds = None,
    status: options.Statuses = None,
) -> None:
    """List the issues that lack a section that their type calls for."""
    invocation = options.invocation_of(context)
    asked = selection.Selection(status=status or [model.OPEN], kind=kind, limit=0)
    with invocation.reading() as db:
        issues = lookup.get_all(db, ids) if ids else selection.listed(db, asked).issues
    lacking = [(issue, missing) for issue in issues if (missing := _missing_sections(issue))]
    results = [
        {"id": it.id, "title": it.title, "type": it.type, "missing": gaps, "warnings": len(gaps)}
        for it, gaps in lacking
    ]
    total = sum(len(gaps) for _, gaps in lacking)
    lines = [f"{replies.headline(it)} lacks {', '.join(gaps)}" for it, gaps in lacking]
    answer = {"total": total, "issues": len(results), "results": results}
    replies.answer(invocation, answer, lines or ["No section is missing."])
    raise typer.Exit(1 if lacking and not invocation.json else 0)  # as in Beads


def _is_agreed(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return bool(sys.stdin) and sys.stdin.readline().strip().lower() in ("y", "yes")


def _latest_commits(git: Git) -> dict[str, tuple[str, str]]:
    """Return the hash and subject of the latest commit that has each word in parentheses."""
    log = git.lines("log", "--all", "--reverse", "--format=%h %s", "--no-show-signature")
    commits = (line.partition(" ") for line in log)
    return {
        word: (commit, subject)
        for commit, _, subject in commits
        for word in re.findall(r"\(([\w.-]+)\)", subject)
    }


def _missing_sections(issue: Issue) -> list[str]:
    criteria = f"{ACCEPTANCE} {SUCCESS}" if issue.text("acceptance_criteria").strip() else ""
    text = fold(f"{issue.text('description')}\n{criteria}")
    return [f"## {name}" for name in SECTIONS.get(issue.type, ()) if fold(name) not in text]
