"""The write commands that the fast path and typer share, so that the two cannot disagree.

`given` holds the arguments and flags under the names of the typer command's parameters.
"""

import os
import sys

from storage.cli import shapes
from storage.cli.invocation import Invocation, git_setting, read_input
from storage.cli.replies import confirm_issues, named, warn
from storage.errors import InvalidInput
from storage.model import TEXT_FIELDS, Issue, Json
from storage.terminal import one_line
from storage.tracker import filing, lookup, parse, updates, write_warnings
from storage.tracker.updates import Update

FIELDS_AS_TYPED = (*TEXT_FIELDS, "issue_type", "assignee", "external_ref", "estimated_minutes")
FIELD_READERS = {"priority": parse.priority, "due_at": parse.moment, "defer_until": parse.moment}
MOST_MENTIONED, WORTH_MENTIONING = 3, 0.35
PROPOSED = "vc files it when this run ends, unless it is known already. Its id may change."


def create(invocation: Invocation, given: Json) -> None:
    titles = {given.get("headline"), given.get("title")} - {None, ""}
    if len(titles) > 1:
        raise InvalidInput("Give the title once, as the argument or with --title.")
    fields: Json = _fields(given) | {
        "title": next(iter(titles), ""),
        "labels": parse.words(given.get("labels")),
        "owner": git_setting("user.email"),
    }
    actor, sandbox = invocation.who(), invocation.stand_in
    with sandbox.writing(export=False) if sandbox else invocation.writing() as db:
        issue = filing.file_issue(
            db,
            actor=actor,
            issue_id=given.get("issue_id"),
            any_prefix=bool(given.get("force")),
            parent=given.get("parent"),
            edges=parse.words(given.get("deps")),
            **fields,
        )
        if sandbox:
            sandbox.propose(db, issue)
        warnings = write_warnings.about(db, [], [issue])
    warn(warnings)
    if given.get("silent") and not invocation.json:
        print(issue.id)
        return
    created = f"✓ Created issue: {issue.id} — {one_line(issue.title)}"
    invocation.confirm(shapes.plain(issue), created, *([PROPOSED] if sandbox else []))
    if sys.stdout.isatty() and not (invocation.json or invocation.quiet):
        _mention_near_matches(invocation, issue)


def update(invocation: Invocation, given: Json) -> None:
    labels = {"labels": parse.words(given["set_labels"])} if given.get("set_labels") else {}
    change = Update(
        fields=_fields(given) | labels,
        status=given.get("status"),
        claim=bool(given.get("claim")),
        parent=given.get("parent"),
        more_notes=given.get("append_notes"),
        add_labels=parse.words(given.get("add_label")),
        remove_labels=parse.words(given.get("remove_label")),
    )
    actor = invocation.who() if change.needs_actor() else ""
    with invocation.writing() as db:
        found = lookup.get_all(db, given["ids"])
        issues = [updates.apply(db, issue, change, actor=actor) for issue in found]
        warnings = write_warnings.about(db, found, issues)
    warn(warnings)
    if change.is_empty():
        invocation.confirm(list(map(shapes.plain, issues)), "No updates specified")
    else:
        confirm_issues(invocation, "Updated", issues)


def close(invocation: Invocation, given: Json) -> None:
    reason = updates.DEFAULT_CLOSE_REASON if given.get("reason") is None else given["reason"]
    with invocation.writing() as db:
        found = lookup.get_all(db, given["ids"])
        closed = updates.close(db, found, reason, force=bool(given.get("force")))
        freed = updates.ready_after(db, closed) if given.get("suggest_next") else []
        warnings = write_warnings.about(db, found, closed)
    warn(warnings)
    confirm_issues(invocation, "Closed", closed, *(f"Now ready: {named(issue)}" for issue in freed))


def _fields(given: Json) -> Json:
    """Return the issue fields that the flags set. Their parameters are named after the fields."""
    given = {name: value for name, value in given.items() if value is not None}
    fields = {name: given[name] for name in FIELDS_AS_TYPED if name in given}
    fields |= {name: read(given[name]) for name, read in FIELD_READERS.items() if name in given}
    if "body_file" in given:
        if "description" in given:
            raise InvalidInput("Give either --description or --body-file.")
        fields["description"] = os.fsdecode(read_input(given["body_file"]))
    return fields


def _mention_near_matches(invocation: Invocation, issue: Issue) -> None:
    from storage.tracker import similarity  # a script's `bd create` does not pay for this

    similarity.update_index(invocation.session.database)
    with invocation.reading() as db:
        nearest = similarity.nearest(db, similarity.wording_of(issue), MOST_MENTIONED + 1)
    for other, score in nearest:
        if other.id != issue.id and score >= WORTH_MENTIONING:
            print(one_line(f"Resembles {other.id} ({other.status}): {other.title}"))
