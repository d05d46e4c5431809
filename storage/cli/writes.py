"""The write commands that the fast path and typer share, so that the two cannot disagree.

`given` holds the arguments and flags under the names of the typer command's parameters.
"""

import os
import sys
from collections.abc import Callable

from storage.cli import fields, shapes
from storage.cli.invocation import Invocation, git_setting
from storage.cli.replies import confirm_issues, named, warn
from storage.database import Connection
from storage.errors import InvalidInput
from storage.model import OPEN, Issue, Json, keyword
from storage.terminal import one_line
from storage.tracker import filing, lookup, parse, updates, write_warnings
from storage.tracker.updates import Update

MOST_MENTIONED, WORTH_MENTIONING = 3, 0.35
PROPOSED = "vc files it when this run ends, unless it is known already. Its id may change."
# The flags that add a section to a new issue's description.
SECTIONS = {"skills": "Required Skills", "background": "Context"}


class _Undo(Exception):
    """Rolls a dry run back."""


def create(invocation: Invocation, given: Json) -> None:
    new, actor = _new_fields(given), invocation.who()

    def file_one(db: Connection) -> list[Issue]:
        issue = filing.file_issue(
            db,
            actor=actor,
            issue_id=given.get("issue_id"),
            any_prefix=bool(given.get("force")),
            parent=given.get("parent"),
            edges=parse.words(given.get("deps")),
            **new,
        )
        if awaited := given.get("waits_for"):
            gate = given.get("waits_for_gate")
            issue = filing.wait_for_children(db, issue, awaited, gate, actor=actor)
        return [issue]

    [issue] = issues = file_issues(invocation, file_one, dry_run=bool(given.get("dry_run")))
    confirm_created(invocation, given, issues, shapes.plain(issue))
    is_terse = invocation.json or invocation.quiet or given.get("silent")
    if sys.stdout.isatty() and not is_terse:
        _mention_near_matches(invocation, issue)


def file_issues(
    invocation: Invocation, file: Callable[[Connection], list[Issue]], *, dry_run: bool
) -> list[Issue]:
    """Call `file` in one write. In a sandbox its issues are proposed; a dry run keeps nothing."""
    sandbox = invocation.stand_in
    try:
        with sandbox.writing(export=False) if sandbox else invocation.writing() as db:
            issues = file(db)
            warnings = write_warnings.about(db, [], issues)
            if dry_run:
                raise _Undo
            if sandbox:
                for issue in issues:
                    sandbox.propose(db, issue)
                    warnings += sandbox.warnings_about(issue)
    except _Undo:
        pass
    warn(warnings)
    return issues


def confirm_created(invocation: Invocation, given: Json, issues: list[Issue], json: object) -> None:
    if given.get("dry_run"):
        lines = [f"Would create: {one_line(issue.title)}" for issue in issues]
        invocation.confirm(json, *lines, "Nothing has changed.")
    elif given.get("silent") and not invocation.json:
        print(*(issue.id for issue in issues), sep="\n")
    else:
        lines = [f"✓ Created issue: {named(issue)}" for issue in issues]
        invocation.confirm(json, *lines, *([PROPOSED] if invocation.stand_in else []))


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
        done = [f"✓ Closed {named(issue)}" for issue in closed]
        invocation.confirm(answer, *done, *lines, f"✓ Claimed {named(claimed)}")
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


def _new_fields(given: Json) -> Json:
    titles = {given.get("headline"), given.get("title")} - {None, ""}
    if len(titles) > 1:
        raise InvalidInput("Give the title once, as the argument or with --title.")
    if given.get("waits_for_gate") and not given.get("waits_for"):
        raise InvalidInput("--waits-for-gate needs --waits-for, which names the parent.")
    new = fields.of_flags(given) | fields.MetadataEdit(given).fields_for(Issue({}))
    sections = [f"## {title}\n{given[name]}" for name, title in SECTIONS.items() if given.get(name)]
    return new | {
        "title": next(iter(titles), ""),
        "description": "\n\n".join(filter(None, [new.get("description"), *sections])),
        "notes": "\n".join(filter(None, [new.get("notes"), given.get("append_notes")])),
        "labels": parse.words(given.get("labels")),
        "owner": git_setting("user.email"),
    }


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


def _mention_near_matches(invocation: Invocation, issue: Issue) -> None:
    from storage.tracker import similarity  # a script's `bd create` does not pay for this

    similarity.update_index(invocation.session.database)
    with invocation.reading() as db:
        nearest = similarity.nearest(db, similarity.wording_of(issue), MOST_MENTIONED + 1)
    for other, score in nearest:
        if other.id != issue.id and score >= WORTH_MENTIONING:
            print(one_line(f"Resembles {other.id} ({other.status}): {other.title}"))
