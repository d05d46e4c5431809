"""Update and close issues, for the fast path and typer alike, so that the two cannot disagree.

`given` holds the arguments and flags under the names of the typer command's parameters.
"""

import os

from storage.cli import fields, shapes
from storage.cli.invocation import Invocation
from storage.cli.replies import confirm_issues, done, named, warn
from storage.database import Connection
from storage.errors import InvalidInput
from storage.model import OPEN, Issue, Json, keyword
from storage.tracker import lookup, parse, updates, write_warnings
from storage.tracker.updates import Update


def update(invocation: Invocation, given: Json) -> None:
    issues, is_empty = apply_update(invocation, given)
    if is_empty:
        invocation.confirm(list(map(shapes.plain, issues)), "No updates specified")
    else:
        confirm_issues(invocation, "Updated", issues)


def apply_update(invocation: Invocation, given: Json) -> tuple[list[Issue], bool]:
    """Change the issues, and return them and whether no change was asked for."""
    change, metadata = _update_in(given), fields.MetadataEdit(given)
    actor = invocation.who() if change.needs_actor() else ""
    is_opening = keyword(change.status or "") == OPEN
    with invocation.writing() as db:
        found = lookup.get_all(db, given["ids"])
        own = [change._replace(fields=change.fields | metadata.fields_for(it)) for it in found]
        issues = [updates.apply(db, *pair, actor=actor) for pair in zip(found, own, strict=True)]
        warnings = warnings_about(db, found, issues, opening=is_opening)
    warn([*warnings, *write_warnings.about_missing_labels(found, change.remove_labels)])
    return issues, own[0].is_empty()


def close(invocation: Invocation, given: Json) -> None:
    reasons = given.get("reason") or []
    if path := given.get("reason_file"):
        if reasons:
            raise InvalidInput("Give the reason once: either --reason, or --reason-file.")
        reasons = [fields.text_in(path).strip()]
    actor = invocation.who() if given.get("claim_next") else ""
    with invocation.writing() as db:
        found, warnings = lookup.get_all(db, given["ids"]), []
        if len(reasons) not in (0, 1, len(found)):
            warnings.append("Only the last reason is kept. Give one for all, or one for each.")
            reasons = reasons[-1:]
        closed = updates.close(
            db,
            found,
            *(reasons or [updates.DEFAULT_CLOSE_REASON]),
            force=bool(given.get("force")),
            session=_session(given),
        )
        freed = updates.ready_after(db, closed) if given.get("suggest_next") else []
        claimed = updates.claim_next(db, actor) if actor else None
        warnings += write_warnings.about(db, found, closed)
    warn(warnings)
    lines = [f"Now ready: {named(issue)}" for issue in freed]
    if claimed:
        answer = {"closed": list(map(shapes.plain, closed)), "claimed": shapes.plain(claimed)}
        invocation.confirm(answer, *done("Closed", closed), *lines, *done("Claimed", [claimed]))
    else:
        nothing = ["Nothing is ready to claim."] if actor else []
        confirm_issues(invocation, "Closed", closed, *lines, *nothing)


def warnings_about(
    db: Connection, before: list[Issue], after: list[Issue], *, opening: bool = False
) -> list[str]:
    """Return a write's warnings, with what still holds back the issues that it seems to free."""
    warnings = write_warnings.about(db, before, after)
    for old, new in zip(before, after, strict=True):
        if opening or write_warnings.seems_freed(old, new):
            from storage.ledger import still_held

            warnings += still_held.warnings(db, new)
    return warnings


def _update_in(given: Json) -> Update:
    new = fields.of_flags(given)
    if given.get("set_labels"):
        new["labels"] = parse.words(given["set_labels"])
    if given.get("persistent"):
        new |= {"ephemeral": None, "wisp": None}
    return Update(
        fields=new,
        status=given.get("status"),
        claim=bool(given.get("claim")),
        parent=given.get("parent"),
        more_notes=given.get("append_notes"),
        add_labels=parse.words(given.get("add_label")),
        remove_labels=parse.words(given.get("remove_label")),
        session=_session(given) if given.get("status") else None,
    )


def _session(given: Json) -> str | None:
    return given.get("session") or os.environ.get("CLAUDE_SESSION_ID")
