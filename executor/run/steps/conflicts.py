"""Explain a conflict to whoever resolves it: which side is theirs, and what the other was for."""

import re
import textwrap

from executor.merging.conflicts import THEIRS, YOURS
from executor.project.store import Store
from storage.ledger.landings.commits import Commit, commits
from storage.terminal import one_line, printable
from storage.tracker import lookup

CONFLICT = f"""\
Other work has landed meanwhile, and yours conflicts with it in: {{files}}.
The files now hold both, with conflict markers where they could be placed. The side marked
"{THEIRS}" is the other work, and "{YOURS}" is yours.
Keep what both sides meant to do, and remove every marker."""
OTHERS = "The other side comes from these commits, the latest last:"
LATEST = "The latest commits to those files, the latest last:"
MOST_COMMITS, MOST_GUESSED, MAX_BODY = 5, 2, 1500
_TRAILER = re.compile(r"^Vc-\w+: .*", re.MULTILINE)


def explain_conflict(project: Store, files: list[str], onto: str, change: str | None = None) -> str:
    """Explain the conflicts from replaying `change` on `onto`. The first line stands alone."""
    paths = [f":(top,literal){path}" for path in files]
    if change:  # a rebuilt target has copies of commits that the change was built on
        selection = [f"-{MOST_COMMITS}", "--cherry-pick", "--right-only", f"{change}^...{onto}"]
    else:
        selection = [f"-{MOST_GUESSED}", onto]
    others = commits(project.git, "--no-merges", *selection, "--", *paths)
    heading = [OTHERS if change else LATEST] if others else []
    purposes = (_purpose(project, commit) for commit in others)
    return "\n\n".join([CONFLICT.format(files=", ".join(files)), *heading, *purposes])


def _purpose(project: Store, commit: Commit) -> str:
    with project.reading() as db:
        issue = lookup.find(db, commit.issue_id or "")
    origin = f"For issue {issue.id}: {one_line(issue.title)}" if issue else ""
    body = _TRAILER.sub("", commit.message.partition("\n")[2]).strip()
    cut = " [...]" if len(body) > MAX_BODY else ""
    details = textwrap.indent(printable(f"{origin}\n{body[:MAX_BODY]}{cut}".strip()), "    ")
    return f"- {commit.id[:12]} {one_line(commit.subject)}\n{details}".strip()
