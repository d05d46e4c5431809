"""Check a clone on its first use of a shared database."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing

from storage import settings
from storage.database import Connection, Database, connect
from storage.errors import InvalidInput
from storage.files import content_of
from storage.git import Git
from storage.jsonl.clones import Clone
from storage.jsonl.collisions import prefix_of
from storage.jsonl.reading import numbered_lines, readable_issues
from storage.location import VARIABLE
from storage.migrate import migrate_shared
from storage.terminal import counted, one_line
from storage.tracker import ids, metadata, rows
from storage.workspace import Workspace, enclosing_checkout

FIRST_COMMIT_FACT = "first_commit"

log = logging.getLogger(__name__)


def register_clone(shared: Database, workspace: Workspace, prefix: str | None = None) -> None:
    """Migrate the database, and refuse another repository's clone before it is changed.

    `prefix` is one that the clone is about to be given.
    """
    migrate_shared(shared)
    with shared.transaction(write=False) as db:
        require_same_repository(db, workspace, prefix)


def require_same_repository(
    db: Connection, workspace: Workspace, prefix: str | None = None
) -> None:
    """Raise if the database belongs to another repository's tracker.

    The variable outlives a `cd`, and each of two trackers would import the other's issues.
    """
    if Clone(workspace).fingerprint(db) is None and _is_unrelated(db, workspace, prefix):
        theirs = ids.prefix(db)
        raise InvalidInput(
            f"{VARIABLE} names the database of another tracker, whose ids start with {theirs}-, "
            f"so nothing was changed. Unset it for {workspace.root}, or give this tracker a "
            f"database of its own. To make the two one tracker, run `bd init --prefix {theirs}`."
        )


def note_first_commit(db: Connection, workspace: Workspace) -> None:
    """Store the repository's root commit, which identifies clones that have no id prefix yet."""
    if metadata.get(db, FIRST_COMMIT_FACT) is None and (git := _with_whole_history(workspace)):
        roots = git.attempt("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
        if roots.output:
            metadata.put(db, FIRST_COMMIT_FACT, roots.output)


def warn_of_unmoved_data(db: Connection, workspace: Workspace) -> None:
    """Warn if the clone's SQLite file has runs or changes that the shared database lacks."""
    with closing(connect(workspace.database)) as local:
        runs = [run_id for (run_id,) in local.execute("SELECT id FROM runs")]
        changes = unexported_lines(local)
    moved = db.value("SELECT count(*) FROM runs WHERE id IN :ids", ids=runs)
    left = {"run": len(runs) - moved, "unexported change": len(unknown_lines(db, changes))}
    if what := " and ".join(counted(number, noun) for noun, number in left.items() if number):
        log.warning(
            "%s holds %s that the shared database lacks. `bd move-to-postgres` copies them there.",
            one_line(os.path.relpath(workspace.database)),
            what,
        )


def unexported_lines(local: sqlite3.Connection) -> dict[str, str]:
    return dict(local.execute("SELECT id, line FROM issues WHERE unexported"))


def unknown_lines(db: Connection, lines: Mapping[str, str]) -> dict[str, str]:
    """Return the lines that the database neither has nor ever had."""
    known = {*db.column("SELECT line FROM issues WHERE id IN :ids", ids=list(lines))}
    known |= rows.seen_before(db, lines.values())
    return {issue_id: line for issue_id, line in lines.items() if line not in known}


def _is_unrelated(db: Connection, workspace: Workspace, prefix: str | None) -> bool:
    """Return whether the clone shares no id prefix or, if it has none, lacks the first commit."""
    theirs = set(map(prefix_of, db.column("SELECT id FROM issues")))
    theirs |= {chosen} if (chosen := metadata.get(db, ids.PREFIX_FACT)) else set()
    if not theirs:
        return False
    has_prefixes = False
    for own in _prefixes(workspace, prefix):
        if own in theirs:
            return False
        has_prefixes = True
    return has_prefixes or _lacks_commit(workspace, metadata.get(db, FIRST_COMMIT_FACT))


def _prefixes(workspace: Workspace, new_prefix: str | None) -> Iterator[str]:
    if chosen := (new_prefix or settings.read_prefix(workspace)).rstrip("-"):
        yield chosen
    file = workspace.issue_file
    lines = (line for _, line in numbered_lines(content_of(file), os.path.relpath(file)))
    yield from (prefix_of(issue.id) for issue, _ in readable_issues(lines))


def _lacks_commit(workspace: Workspace, commit: str | None) -> bool:
    if commit is None:
        return False
    if git := _with_whole_history(workspace):
        return git.resolve(commit) is None
    return enclosing_checkout(workspace.root) is None


def _with_whole_history(workspace: Workspace) -> Git | None:
    if not (checkout := enclosing_checkout(workspace.root)) or not shutil.which("git"):
        return None
    git = Git(checkout)
    return git if git.attempt("rev-parse", "--is-shallow-repository").output == "false" else None
