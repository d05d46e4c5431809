"""`bd ready`."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import answers, replies, shapes
from storage.cli.flags import options
from storage.cli.flags.filtering import Filtering
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput
from storage.model import BLOCKS, Issue, Json
from storage.tracker import graph, lookup, selection, updates, write_warnings
from storage.tracker.selection import Selection

commands = typer.Typer()


@commands.command(cls=Filtering)
def ready(
    context: typer.Context,
    kind: options.Kinds = None,
    priority: options.Priority = None,
    assignee: options.Assignee = None,
    unassigned: options.Unassigned = False,
    labels: options.AllLabels = None,
    any_labels: options.AnyLabels = None,
    parent: options.Ancestor = None,
    sort: Annotated[str, Option("--sort", "-s", help="priority, oldest or hybrid.")] = "priority",
    limit: options.Limit = None,
    include_deferred: Annotated[
        bool, Option("--include-deferred", help="Also those that wait for a date.")
    ] = False,
    claim: Annotated[bool, Option("--claim", help="Take the first that nobody has.")] = False,
    explain: Annotated[bool, Option("--explain", help="Say why, and what is blocked.")] = False,
    one_layout: Annotated[bool, Option("--plain", "--pretty", hidden=True)] = False,
) -> None:
    """List the open issues that nothing holds up."""
    invocation, asked = options.invocation_of(context), options.given_selection(context)
    if claim and explain:
        context.fail("Give either --claim or --explain.")
    if claim:
        _claim_first(invocation, asked)
    elif explain:
        _explain(invocation, asked)
    else:
        answers.answer_list(invocation, "ready", asked)


def _claim_first(invocation: Invocation, asked: Selection) -> None:
    """Claim the first ready issue that nobody has. One write finds it and takes it."""
    if asked.assignee:
        raise InvalidInput("--claim takes an unassigned issue. Use `bd update ID --claim`.")
    actor, claim = invocation.who(), updates.Update({}, claim=True)
    with invocation.writing() as db:
        found = selection.ready(db, asked._replace(unassigned=True, limit=1)).issues
        claimed = [updates.apply(db, issue, claim, actor=actor) for issue in found]
        answer = shapes.all_listed(db, claimed)
        warnings = write_warnings.about(db, found, claimed)
    replies.warn(warnings)
    lines = replies.done("Claimed", claimed) or ["No ready work to claim."]
    replies.answer(invocation, answer, lines)


def _explain(invocation: Invocation, asked: Selection) -> None:
    with invocation.reading() as db:
        ready = selection.ready(db, asked._replace(limit=asked.limit or 0)).issues
        listed = shapes.all_listed(db, ready)
        held = selection.blocked(db, asked)
        blockers = lookup.find_all(db, {it for _, ids in held for it in ids})
        cycles = graph.cycles(db)
    answer = {
        "ready": [shape | _why_ready(it) for it, shape in zip(ready, listed, strict=True)],
        "blocked": [
            shapes.blocked(issue, ids) | {"blocked_by": [_brief(blockers[it]) for it in ids]}
            for issue, ids in held
        ],
        **({"cycles": [[it.id for it in cycle] for cycle in cycles]} if cycles else {}),
        "summary": {
            "total_ready": len(ready),
            "total_blocked": len(held),
            "cycle_count": len(cycles),
        },
    }
    lines = [
        *(f"Ready: {replies.headline(it)} ({_why_ready(it)['reason']})" for it in ready),
        *(f"Blocked: {replies.headline(it)} (by {', '.join(ids)})" for it, ids in held),
        *(f"Cycle: {replies.cycle(cycle)}" for cycle in cycles),
    ]
    replies.answer(invocation, answer, lines or ["Nothing is ready or blocked."])


def _why_ready(issue: Issue) -> Json:
    resolved = issue.depends_on(BLOCKS)
    reason = f"{len(resolved)} blocker(s) resolved" if resolved else "no blocking dependencies"
    return {"reason": reason, "resolved_blockers": resolved}


def _brief(issue: Issue) -> Json:
    return {
        "id": issue.id,
        "title": issue.title,
        "status": issue.status,
        "priority": issue.priority,
    }
