"""File issues, for the fast path and typer alike, so that the two cannot disagree.

`given` holds the arguments and flags under the names of the typer command's parameters.
"""

import sys
from collections.abc import Callable
from contextlib import suppress

from storage.cli import fields, shapes
from storage.cli.invocation import Invocation, git_setting
from storage.cli.replies import done, warn
from storage.database import Connection, RollBack
from storage.errors import InvalidInput
from storage.model import Issue, Json
from storage.terminal import one_line
from storage.tracker import filing, parse, write_warnings

MOST_MENTIONED, WORTH_MENTIONING = 3, 0.35
PROPOSED = "vc files it when this run ends, unless it is known already. Its id may change."
# The flags that add a section to a new issue's description.
SECTIONS = {"skills": "Required Skills", "background": "Context"}


def create(invocation: Invocation, given: Json) -> None:
    new = _new_fields(given) | authorship(invocation)

    def file_one(db: Connection) -> list[Issue]:
        issue = filing.file_issue(
            db,
            issue_id=given.get("issue_id"),
            any_prefix=bool(given.get("force")),
            parent=given.get("parent"),
            edges=parse.words(given.get("deps")),
            **new,
        )
        if awaited := given.get("waits_for"):
            gate = given.get("waits_for_gate")
            issue = filing.wait_for_children(db, issue, awaited, gate, actor=new["actor"])
        return [issue]

    [issue] = issues = file_issues(invocation, file_one, dry_run=bool(given.get("dry_run")))
    confirm_created(invocation, given, issues, shapes.plain(issue))
    is_terse = invocation.json or invocation.quiet or given.get("silent")
    if sys.stdout.isatty() and not is_terse:
        _mention_near_matches(invocation, issue)


def authorship(invocation: Invocation) -> Json:
    return {"actor": invocation.who(), "owner": git_setting("user.email")}


def file_issues(
    invocation: Invocation, file: Callable[[Connection], list[Issue]], *, dry_run: bool
) -> list[Issue]:
    """Call `file` in one write. In a sandbox its issues are proposed; a dry run keeps nothing."""
    sandbox = invocation.stand_in
    writing = sandbox.writing(export=False) if sandbox else invocation.writing()
    with suppress(RollBack), writing as db:
        issues = file(db)
        warnings = write_warnings.about(db, [], issues)
        if dry_run:
            raise RollBack
        if sandbox:
            for issue in issues:
                sandbox.propose(db, issue)
                warnings += sandbox.warnings_about(issue)
    warn(warnings)
    return issues


def confirm_created(invocation: Invocation, given: Json, issues: list[Issue], json: object) -> None:
    if given.get("dry_run"):
        lines = [f"Would create: {one_line(issue.title)}" for issue in issues]
        invocation.confirm(json, *lines, "Nothing has changed.")
    elif given.get("silent") and not invocation.json:
        print(*(issue.id for issue in issues), sep="\n")
    else:
        lines = done("Created issue:", issues)
        invocation.confirm(json, *lines, *([PROPOSED] if invocation.stand_in else []))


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
    }


def _mention_near_matches(invocation: Invocation, issue: Issue) -> None:
    from storage.tracker import similarity  # a script's `bd create` does not pay for this

    similarity.update_index(invocation.session.database)
    with invocation.reading() as db:
        nearest = similarity.nearest(db, similarity.wording_of(issue), MOST_MENTIONED + 1)
    for other, score in nearest:
        if other.id != issue.id and score >= WORTH_MENTIONING:
            print(one_line(f"Resembles {other.id} ({other.status}): {other.title}"))
