"""Run all the checks, and make the repairs that need no decision."""

import os

from storage import bootstrap, dialects
from storage.database import Connection
from storage.doctor import agreement, disk, file, links
from storage.doctor.findings import Finding
from storage.jsonl import deletions
from storage.session import Session
from storage.tracker import rows


def examine(session: Session) -> list[Finding]:
    """Run every check that can be run. A file that cannot be imported rules out the later ones."""
    workspace = session.workspace
    unknown = [] if bootstrap.is_known_to_git(workspace) else [bootstrap.DRIVER_SETTING]
    findings = [
        Finding("merge-driver", "Git is not set up to merge the file with this bd", unknown),
        *file.examine(file.content_of(workspace), os.path.relpath(workspace.issue_file)),
    ]
    if any(finding.fatal and finding.subjects for finding in findings):
        return findings
    with session.writing(export=False) as db:  # the lock keeps file and database as one
        waiting = agreement.differences(db, file.content_of(workspace))
        wrong = [stored.issue.id for stored in agreement.misindexed(db)]
        deleted = [issue.id for issue, _ in deletions.overdue(db, workspace)]
        return [
            *findings,
            Finding("unexported", "The file lacks what the database has", waiting),
            Finding("index", "The database has indexed some issues wrongly", wrong, fatal=True),
            Finding("deletions", "Issues listed in deletions.jsonl are still here", deleted),
            *links.examine(db),
            # SQLite's file can be rebuilt, so its soundness is not checked.
            _check_integrity(db) if db.is_shared else disk.examine(workspace.folder),
        ]


def _check_integrity(db: Connection) -> Finding:
    hint = "Have its administrator rebuild these, or restore it from a backup."
    damage = dialects.of(db).damage(db)
    return Finding("database", "The shared database is not sound", damage, hint, fatal=True)


def fix(session: Session) -> None:
    bootstrap.configure_git(session.workspace)
    file.fix(session)
    with session.writing(export=False) as db:
        rows.replace(db, agreement.misindexed(db))
        deletions.carry_out(db, session.workspace)
    session.flush_now()
