"""Write a landing's commit message, and find the landing later by its trailer."""

import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from executor.landing.body import WIDTH, first_sentence
from executor.landing.style import GREATEST_LENGTH, CommitStyle, Subject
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
AGENT = "Vc-Agent: "
UNGATED = "Vc-Gates: none"
ANY_LANDING = f"--grep=^{RUN}"


class Message(NamedTuple):
    """A commit message in its parts."""

    subject: str
    body: str
    trailers: str
    link: str = ""

    def __str__(self) -> str:
        return assembled(*self)


def commit_message(template: str, issue: Issue, run_id: str, summary: str, *, gated: bool) -> str:
    """Return the message for work that came with a summary and no subject."""
    subject, body = from_template(template, issue, summary)
    return assembled(subject, line_by_line(body), trailers(issue, run_id, gated=gated))


def kind_of(issue: Issue) -> str:
    return CONVENTIONAL_KINDS.get(issue.type, "chore")


def from_template(
    template: str, issue: Issue, summary: str, *, subject: str = "", title: str = ""
) -> tuple[str, str]:
    """Fill in `commit_subject`. Return the subject, and what it leaves of the summary."""
    title = title or issue.title
    lead, rest = split_subject(summary) if "{summary}" in template else ("", summary)
    has_own_prefix = re.search(r": \{(subject|summary)\}", template)
    subject = (Subject.parse(subject).text if has_own_prefix else subject) or title
    fields = {"id": issue.id, "title": title, "type": issue.type, "kind": kind_of(issue)}
    return template.format(**fields, subject=subject, summary=lead or subject), rest


def revert_subject(style: CommitStyle, issue: Issue, landed: str) -> str:
    if landed == one_line(f"{issue.title} ({issue.id})"):
        return UNDO_SUBJECT.format(title=issue.title, id=issue.id)
    return f"revert: {landed}" if style.is_conventional else f'Revert "{landed}"'


def shortened_body(text: str) -> str:
    """Make the text printable, and cut an overlong one at the end of a sentence or a line."""
    whole = re.match(r"(?s).*[.\n](?=\s)", text[:MAX_BODY]) if text[MAX_BODY:] else None
    return printable(whole[0] if whole else text[:MAX_BODY]).strip()


def line_by_line(text: str) -> str:
    """Wrap each line by itself, and change nothing else."""
    lines = shortened_body(text).split("\n")
    return "\n".join(textwrap.fill(line, WIDTH, break_long_words=False) for line in lines)


def trailers(
    issue: Issue,
    run_id: str,
    *,
    gated: bool,
    agent: str = "",
    model: str = "",
    added: Sequence[str] = (),
) -> str:
    credit = one_line(f"{agent} ({model[:GREATEST_LENGTH]})" if model else agent)
    lines = [f"{ISSUE}{one_line(issue.id)}", f"{RUN}{run_id}"]
    lines += [f"{AGENT}{without_trailers(credit)}"] if agent else []
    lines += [] if gated else [f"{UNGATED} (unverified)"]
    return "\n".join([*lines, *added])


def assembled(subject: str, body: str, trailer_block: str, link: str = "") -> str:
    """Join the parts. The link has its own paragraph, since git reads no trailers beside prose."""
    prose = map(without_trailers, (one_line(subject), body, link))
    return "\n\n".join(filter(None, (*prose, trailer_block))) + "\n"


def find_landing(git: Git, run_id: str, *revisions: str) -> str | None:
    """Return a run's commit among the revisions. Go by its trailer: a replay changes the hash."""
    search = ("--max-count=1", "--fixed-strings", f"--grep={RUN}{run_id}", "--ignore-missing")
    return git("rev-list", *search, *revisions) or None


def split_subject(summary: str) -> tuple[str, str]:
    """Split off the first line or else sentence, if it is whole and fits in a subject."""
    line, _, later_lines = summary.strip().partition("\n")
    runs_on = later_lines[:1].islower() and not line.endswith(".")
    splits = [*([] if runs_on else [(line, later_lines)]), first_sentence(summary)]
    return next((it for it in splits if len(it[0]) <= GREATEST_LENGTH), ("", summary))


def without_trailers(text: str) -> str:
    """Keep a title or a summary from posing as one of our trailers."""
    return re.sub(r"(?i)\b(Vc-\w+):", r"\1", text)
