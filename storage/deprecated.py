"""Released names that nothing here uses any more. `vc_compat.py` gives them their old paths.

The functions chose a line's ancestor by `updated_at`, where `jsonl/ancestry.py` asks git's history.
"""

import os
from collections.abc import Callable, Collection, Mapping
from functools import cache

from storage.codec import decode
from storage.database import Connection
from storage.jsonl import journal
from storage.jsonl.clones import Clone
from storage.jsonl.collisions import are_different
from storage.jsonl.in_git import COMMITTED, version_in_git
from storage.jsonl.origins import updated_at
from storage.jsonl.reading import numbered_lines, readable_issues
from storage.jsonl.sync_state import SyncState
from storage.model import STATUSES
from storage.tracker import parse, rows
from storage.tracker.blocking import STILL_WAITS, unfinished
from storage.tracker.link_types import BLOCKING
from storage.tracker.readiness import DUE
from storage.workspace import Workspace

AWAITED = """pull_request IS NOT NULL AND outcome = 'held' AND NOT parked AND target = :target
    AND issue_id IN (SELECT id FROM issues WHERE status IN ('open', 'blocked'))"""
STANDING_SINCE = """commit_id IS NOT NULL AND undone_at IS NULL AND ended_at > :since
    AND issue_id != :issue AND coalesce(errand, '') != 'undo'"""
WAITED_FOR_IT = "SELECT issue_id FROM dependencies WHERE depends_on_id = :id AND type = 'blocks'"
_HELD = f"""EXISTS (
    WITH RECURSIVE lineage (id) AS (
        SELECT i.id
        UNION
        SELECT parent.id FROM lineage CROSS JOIN dependencies up CROSS JOIN issues parent
        WHERE up.issue_id = lineage.id AND up.type = 'parent-child'
          AND parent.id = up.depends_on_id AND {unfinished("parent")})
    SELECT 1 FROM lineage CROSS JOIN dependencies d CROSS JOIN issues target
    WHERE d.issue_id = lineage.id AND target.id = d.depends_on_id AND (
        d.type IN {BLOCKING} AND {unfinished("target")}
        OR d.type = 'waits-for' AND {STILL_WAITS}))"""
READY = f"{DUE} AND NOT {_HELD}"
HELD_UP = f"{unfinished('i')} AND {_HELD}"
Known = dict[str, SyncState]


def is_older(line: str, than: str | None) -> bool:
    return than is not None and updated_at(line) < updated_at(than)


def with_old_news(known: Known, lines: Mapping[str, str]) -> Known:
    """Return the states for seen lines that the file has again, unless older than their base."""
    return {
        issue_id: SyncState(ours.line, True, line)
        for issue_id, line in lines.items()
        if (ours := known.get(issue_id))
        and not is_older(line, ours.base)
        and not are_different(line, ours.line)
    }


def with_ancestors(
    db: Connection, workspace: Workspace, known: Known, lines: Mapping[str, str]
) -> Known:
    """Return the states, with the best base available, for lines the database has never had."""
    past = journal.past_of(db, lines)
    held = {*lines.values(), *(state.line for state in known.values())}
    committed = cache(lambda: _committed(workspace, held))
    found = {}
    for issue_id, line in lines.items():
        ours = known[issue_id]
        if not ours.base or is_older(ours.base, line):
            versions = [it for it in past[issue_id] if not are_different(it, ours.line)]
            base = _base(line, ours.base, [*versions, ours.line], committed)
            found[issue_id] = SyncState(ours.line, True, base)
    return found


def _base(
    line: str, agreed: str | None, versions: list[str], committed: Callable[[], dict[str, str]]
) -> str:
    # An edit by hand leaves the time alone, which so tells what was edited.
    if edited := next((it for it in versions if updated_at(it) == updated_at(line)), None):
        return edited
    first = versions[0]
    if agreed and not is_older(line, first):
        return agreed
    # It may stem from before the database began. Unless changed since the commit, it is only stale.
    if (in_git := committed().get(decode(line).id)) and is_older(in_git, first):
        return in_git
    return line if is_older(line, first) else first


def _committed(workspace: Workspace, leaving_out: set[str]) -> dict[str, str]:
    name = f"{COMMITTED}:./{os.path.basename(workspace.issue_file)}"
    content = version_in_git(workspace, COMMITTED)
    lines = (line for _, line in numbered_lines(content, name) if line not in leaving_out)
    return {issue.id: line for issue, line in readable_issues(lines)}


def retraced(
    self: Clone, db: Connection, known: Known, old_news: Mapping[str, str], news: Mapping[str, str]
) -> Known:
    return with_old_news(known, old_news) | with_ancestors(db, self.workspace, known, news)


def note_intake(
    self: Clone,
    db: Connection,
    before: Known,
    differing: Mapping[str, str],
    stored: Collection[str],
    changed: Collection[str],
    unchanged: set[str] | None,
) -> None:
    bases = {line: before[it].base for line, it in differing.items() if it in before}
    rows.mark_seen(db, (it for it in differing if not is_older(it, bases.get(it))))
    self.record_import(db, before, stored, changed, unchanged)


def status(spelled: str) -> str:
    return parse.choice("status", spelled, {name: name for name in STATUSES})
