"""`bd doctor`, and `bd merge`, which git calls."""

from contextlib import chdir
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli.flags import options
from storage.cli.invocation import Invocation, complain
from storage.doctor.findings import Finding
from storage.files import replace_atomically
from storage.inputs import ISSUE_FILE, read_file
from storage.terminal import counted, one_line

commands = typer.Typer()

SHOWN = 5


class Check(StrEnum):
    VALIDATE = "validate"
    POLLUTION = "pollution"


@commands.command()
def doctor(
    context: typer.Context,
    fix: Annotated[bool, Option("--fix", help="Repair what needs no decision.")] = False,
    check: Annotated[
        Check, Option("--check", help="pollution looks for issues like `Test 3` instead.")
    ] = Check.VALIDATE,
    clean: Annotated[bool, Option("--clean", help="Delete those issues. Needs --yes.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Agree to --clean.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", hidden=True)] = False,
    always_so: Annotated[bool, Option("--deep", "--agent", "--check-health", hidden=True)] = False,
    folder: Annotated[str, Argument(metavar="[DIR]", help="Check the tracker there.")] = "",
) -> None:
    """Check the file, the database and git's set-up."""
    if folder:
        context.with_resource(chdir(folder))
    invocation = options.invocation_of(context)
    if (clean and check != Check.POLLUTION) or (fix and check == Check.POLLUTION):
        context.fail("--check=pollution goes with --clean, and the other checks with --fix.")
    if clean and not (yes or dry_run):
        context.fail("--clean deletes issues. See them without it, then add --yes.")
    if check == Check.POLLUTION:
        _pollution(invocation, clean=clean and not dry_run)
    else:
        _validate(invocation, fix=fix and not dry_run)


@commands.command(hidden=True)
def merge(
    output: Annotated[Path, Argument(help="Written only if the merge succeeds.")],
    base: Path,
    ours: Path,
    theirs: Path,
) -> None:
    """Merge three versions of the file. Git calls this."""
    from storage.jsonl.conflicts import merge_files

    versions = (read_file(file, ISSUE_FILE) for file in (base, ours, theirs))
    replace_atomically(output, merge_files(*versions))


def _validate(invocation: Invocation, *, fix: bool) -> None:
    from storage.doctor import checkup

    session = invocation.session
    before = findings = checkup.examine(session)
    if fix:
        invocation.require_the_right_to_write()
        checkup.fix(session)
        findings = checkup.examine(session)
    left = {finding.check: finding for finding in findings if finding.subjects}
    fixed = [finding for finding in before if finding.subjects and finding.check not in left]
    lines = [f"✓ Fixed: {finding.problem} ({len(finding.subjects)})." for finding in fixed]
    if fixed and session.workspace.git_is_midway():
        lines.append(f"  Now `git add {session.workspace.issue_file}` and let git continue.")
    lines += [line for finding in left.values() for line in _described(finding)]
    usable = not any(finding.fatal for finding in left.values())
    checks = list(map(_as_json, findings))
    invocation.confirm(
        {"overall_ok": usable, "checks": checks, "fixed": [finding.check for finding in fixed]},
        *lines,
        *([] if left else [f"✓ All {len(findings)} checks pass."]),
    )
    if not usable:
        complain("The tracker cannot be trusted until what `bd doctor` found is fixed.")
        raise typer.Exit(1)


def _pollution(invocation: Invocation, *, clean: bool) -> None:
    from storage.doctor import pollution

    actor = invocation.who() if clean else ""
    with invocation.writing() if clean else invocation.reading() as db:
        issues = pollution.clean(db, actor) if clean else pollution.suspects(db)
    found = [{"id": issue.id, "title": issue.title} for issue in issues]
    invocation.confirm(
        {"polluted_count": len(issues), "issues": found, "cleaned": clean},
        f"{'Deleted' if clean else 'Found'} {counted(len(issues), 'trial issue')}.",
        *(f"  {issue.id}  {one_line(issue.title)}" for issue in issues),
    )


def _described(finding: Finding) -> list[str]:
    more = len(finding.subjects) - SHOWN
    return [
        f"{'✗' if finding.fatal else '!'} {finding.problem}. {finding.cure}".rstrip(),
        *(f"    {subject}" for subject in finding.subjects[:SHOWN]),
        *([f"    and {more} more; --json lists them all"] if more > 0 else []),
    ]


def _as_json(finding: Finding) -> dict[str, object]:
    if not finding.subjects:
        return {"name": finding.check, "status": "ok"}
    return {
        "name": finding.check,
        "status": "error" if finding.fatal else "warning",
        "message": finding.problem,
        "subjects": finding.subjects,
        "fix": finding.cure,
    }
