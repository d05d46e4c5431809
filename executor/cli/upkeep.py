"""`vc doctor` and `vc cleanup`."""

from typing import Annotated

import typer

from executor.cli.options import AsJson, Into
from executor.expiry import Expired, find_expired
from executor.insight import invariants
from executor.operations.cleanup import clean_up
from executor.project import open_project
from storage.cli.display import show
from storage.doctor.findings import Finding
from storage.model import Json
from storage.terminal import counted, write_json

MOST_NAMED = 10


def doctor(into: Into = None, as_json: AsJson = False) -> None:
    """Check that all landed work is accounted for, and that nothing is left behind."""
    findings = invariants.examine(open_project({"into": into}))
    violated = [finding for finding in findings if finding.subjects]
    if as_json:
        write_json({"ok": not violated, "checks": list(map(_as_json, findings))})
    elif violated:
        show(*(f"{_in_words(finding)} {finding.cure}" for finding in violated))
    else:
        show(f"All is well: {counted(len(findings), 'check')} passed.")
    if violated:
        raise typer.Exit(1)


def cleanup(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    into: Into = None,
    as_json: AsJson = False,
) -> None:
    """Recover what a dead executor left, and expire old events, logs and saved work."""
    project = open_project({"into": into})
    found = [finding for finding in invariants.leftovers(project) if finding.subjects]
    done: list[str] = []
    project.listeners.append(lambda event: done.append(event.message))
    expired = find_expired(project) if dry_run else clean_up(project)
    if as_json:
        write_json(
            {
                "dry_run": dry_run,
                "found": {finding.check: finding.subjects for finding in found},
                "done": done,
                "expired": expired._asdict() | {"logs": list(map(str, expired.logs))},
            }
        )
        return
    lines = [*map(_in_words, found), *done]
    if any(expired):
        lines.append(f"{'Would expire' if dry_run else 'Expired'} {_amounts(expired)}.")
    show(*lines or ["There is nothing to clean up."])


def _as_json(finding: Finding) -> Json:
    passed = {"check": finding.check, "ok": not finding.subjects, "subjects": finding.subjects}
    return passed | ({"problem": finding.problem, "cure": finding.cure} if finding.subjects else {})


def _in_words(finding: Finding) -> str:
    named, more = finding.subjects[:MOST_NAMED], len(finding.subjects[MOST_NAMED:])
    return f"{finding.problem}: {', '.join(named)}{f' and {more} more' if more else ''}."


def _amounts(expired: Expired) -> str:
    logs, refs = counted(len(expired.logs), "log folder"), counted(len(expired.refs), "ref")
    return f"{counted(expired.events, 'event')}, {logs} and {refs}"
