"""`bd ready --claim` and `bd ready --explain`."""

from storage.cli import replies, shapes
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput
from storage.model import BLOCKS, Issue, Json
from storage.tracker import graph, lookup, relations, selection, updates, write_warnings
from storage.tracker.selection import Selection


def claim_first(invocation: Invocation, asked: Selection) -> None:
    """Claim the first ready issue that nobody has. One write finds it and takes it."""
    if asked.assignee:
        raise InvalidInput("--claim takes an unassigned issue. Use `bd update ID --claim`.")
    actor, claim = invocation.who(), updates.Update({}, claim=True)
    with invocation.writing() as db:
        found = selection.ready(db, asked._replace(unassigned=True, limit=1)).issues
        claimed = [updates.apply(db, issue, claim, actor=actor) for issue in found]
        waiting = relations.waiting_counts(db, claimed)
        warnings = write_warnings.about(db, found, claimed)
    replies.warn(warnings)
    replies.answer(
        invocation,
        [shapes.listed(issue, waiting.get(issue.id, 0)) for issue in claimed],
        [f"✓ Claimed {replies.named(issue)}" for issue in claimed] or ["No ready work to claim."],
    )


def explain_readiness(invocation: Invocation, asked: Selection) -> None:
    with invocation.reading() as db:
        ready = selection.ready(db, asked._replace(limit=asked.limit or 0)).issues
        waiting = relations.waiting_counts(db, ready)
        held = selection.blocked(db, asked)
        blockers = lookup.find_all(db, {it for _, ids in held for it in ids})
        cycles = [[issue.id for issue in cycle] for cycle in graph.cycles(db)]
    answer = {
        "ready": [shapes.listed(it, waiting.get(it.id, 0)) | _why_ready(it) for it in ready],
        "blocked": [
            shapes.blocked(issue, ids) | {"blocked_by": [_brief(blockers[it]) for it in ids]}
            for issue, ids in held
        ],
        **({"cycles": cycles} if cycles else {}),
        "summary": {
            "total_ready": len(ready),
            "total_blocked": len(held),
            "cycle_count": len(cycles),
        },
    }
    lines = [
        *(f"Ready: {replies.headline(it)} ({_why_ready(it)['reason']})" for it in ready),
        *(f"Blocked: {replies.headline(it)} (by {', '.join(ids)})" for it, ids in held),
        *(f"Cycle: {' → '.join([*cycle, cycle[0]])}" for cycle in cycles),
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
