"""`vc cleanup`."""

from typing import Annotated

import typer

from executor.cli.options import AsJson, Into
from executor.cli.result import print_result
from executor.maintenance.retention import Expired, find_expired
from executor.operations.cleanup import clean_up
from executor.operations.doctor.check import in_words
from executor.project import open_project
from executor.reports import invariants
from storage.terminal import counted


def cleanup(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    into: Into = None,
    as_json: AsJson = False,
) -> None:
    """Recover what a dead executor left, and expire old events, logs and saved work."""
    project = open_project({"into": into})
    found = [finding for finding in invariants.leftovers(project) if finding.subjects]
    done: list[str] = []
    project.listeners.append(lambda event: done.append(event.message))
    expired = find_expired(project) if dry_run else clean_up(project)
    result = {
        "dry_run": dry_run,
        "found": {finding.check: finding.subjects for finding in found},
        "done": done,
        "expired": expired._asdict() | {"logs": list(map(str, expired.logs))},
    }
    lines = [*map(in_words, found), *done]
    if any(expired):
        lines.append(f"{'Would expire' if dry_run else 'Expired'} {_amounts(expired)}.")
    print_result(as_json, result, lines or "There is nothing to clean up.")


def _amounts(expired: Expired) -> str:
    logs, refs = counted(len(expired.logs), "log folder"), counted(len(expired.refs), "ref")
    return f"{counted(expired.events, 'event')}, {logs} and {refs}"
