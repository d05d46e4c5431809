"""Write a landing's commit message, and find the landing later by its trailer."""

import re
import textwrap

from storage.git import Git
from storage.ledger.landings.commits import ISSUE as ISSUE
from storage.ledger.landings.commits import RUN as RUN
from storage.ledger.landings.commits import issues_named as issues_named
from storage.ledger.landings.commits import runs_named as runs_named
from storage.model import Issue
from storage.terminal import one_line, printable

CONVENTIONAL_KINDS = {"bug": "fix", "feature": "feat", "docs": "docs"}
UNDO_SUBJECT = 'Revert "{title}" ({id})'
MAX_BODY = 4000
UNGATED = "Vc-Gates: none"
ANY_LANDING = f"--grep=^{RUN}"


def commit_message(template: str, issue: Issue, run_id: str, summary: str, *, gated: bool) -> str:
    subject = template.format(
        id=issue.id,
        title=issue.title,
        type=issue.type,
        kind=CONVENTIONAL_KINDS.get(issue.type, "chore"),
        summary=summary.strip().partition("\n")[0][:100] or issue.title,
    )
    lines = printable(summary[:MAX_BODY]).strip().split("\n")
    body = "\n".join(textwrap.fill(line, 72, break_long_words=False) for line in lines)
    # Neither a title nor a summary may pose as one of our trailers.
    prose = re.sub(r"(?i)\b(Vc-\w+):", r"\1", f"{one_line(subject)}\n\n{body}".strip())
    trailers = f"{ISSUE}{one_line(issue.id)}\n{RUN}{run_id}\n"
    return f"{prose}\n\n{trailers}" + ("" if gated else f"{UNGATED} (unverified)\n")


def find_landing(git: Git, run_id: str, *revisions: str) -> str | None:
    """Return a run's commit among the revisions. Go by its trailer: a replay changes the hash."""
    search = ("--max-count=1", "--fixed-strings", f"--grep={RUN}{run_id}", "--ignore-missing")
    return git("rev-list", *search, *revisions) or None
