"""Write a pull request's title and body from its commit and its run's evidence."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from executor.landing.body import wrapped
from executor.landing.commits import message_of
from storage.git import Git
from storage.ledger.runs import Run
from storage.terminal import bulleted

CHANGE = "**The change**"
EVIDENCE = ("**Doubts**", "**Gates passed**", "**Shown**")
LONGEST_TITLE = 255
MOST_ITEMS, LONGEST_ITEM = 20, 1000  # a forge refuses a body of over 65,536 characters


class PullText(NamedTuple):
    title: str
    body: str


def describe(git: Git, commit: str, link: str, run: Run | None) -> PullText:
    """Return the commit's message after the run's evidence, and without its `link` to the issue.

    As a code block, an agent's words mention nobody and close nothing. The caller puts the link
    outside, where the forge acts on it.
    """
    title, message = message_without(git, commit, link)
    quoted = as_code(message)
    evidence = [*evidence_of(run)] if run else []
    heading = CHANGE if evidence and quoted else ""  # or the blocks would merge
    return PullText(title, "\n\n".join(filter(None, (*evidence, heading, quoted))))


def message_without(git: Git, commit: str, link: str) -> PullText:
    title, _, body = message_of(git, commit).partition("\n")
    return PullText(title, "\n\n".join(it for it in body.strip("\n").split("\n\n") if it != link))


def evidence_of(run: Run, gates: Sequence[str] = ()) -> Iterator[str]:
    """Yield the paragraphs of Markdown that give a run's doubts, and what its checks showed."""
    sections = (map(str, run.doubts), gates, run.shown.values())
    for heading, lines in zip(EVIDENCE, sections, strict=True):
        if items := [textwrap.shorten(it, LONGEST_ITEM) for it in lines]:
            yield heading
            yield as_code(wrapped(bulleted(items, MOST_ITEMS)))


def as_code(text: str) -> str:
    return textwrap.indent(text, " " * 4)
