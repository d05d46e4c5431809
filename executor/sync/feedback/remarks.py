"""Choose the reviews and comments on a pull request that ask something of the agent."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from executor.agents.markup import paragraphs, shortened
from executor.forge.model import Comment, Review
from executor.forge.protocol import ForgeClient
from executor.forge.text import is_ours, visible, without_secrets
from executor.operations.line_comments import quoted
from storage import times
from storage.git import Git
from storage.ledger.revisions import ChangeRequest, LineComment
from storage.terminal import one_line, well_formed

LONGEST_TEXT = 20_000
# No "yes" or "no": either may answer a question.
_PLEASANTRY = re.compile(
    r"""(?ix) (?: :[\w+-]+: | @[\w-]+ | [^\w?]  # emoji, names and punctuation
    | \b(?: thanks?|thx|ty|you|cheers|lgtm|sgtm|1|ok|okay|approved?|merging|ship
      | looks?|good|great|nice|fine|perfect|cool|awesome|excellent|well|done|work|job|catch
      | the[ ]fix|to|me|it|this|that|is|a|lot|so|very|much|many|all|for|now|and )\b )*+"""
)
_TO_SOMEBODY = re.compile(r"(?i)(?:cc:?\s+)?@([\w-]+)|/[a-z][\w-]*(?:\s|$)")  # or to a bot
_RETRY = re.compile(r"(?i)[`/]?vc retry\b")


class Remark(NamedTuple):
    """A review, or a comment in the conversation."""

    key: str
    author: str
    at: int
    text: str
    comments: Sequence[Comment] = ()
    commit: str = ""  # that the comments' lines belong to

    @property
    def is_retry(self) -> bool:
        return bool(_RETRY.match(self.text))

    def as_request(self, git: Git) -> ChangeRequest:
        on_files = (f"{_path(it)}: {_words(it.body)}" for it in self.comments if not it.line)
        on_lines = [
            quoted(git, self.commit, comment) if git.resolve(self.commit) else comment
            for it in self.comments
            if it.line
            for comment in [LineComment(_path(it), it.line, _words(it.body))]
        ]
        return ChangeRequest(self.author, times.now(), paragraphs(self.text, *on_files), on_lines)


def new_remarks(
    client: ForgeClient, number: int, comments: Sequence[Comment], handled: set[str]
) -> list[Remark]:
    """Return what people with write access have asked for, oldest first."""
    found = [*_in_reviews(client.reviews(number)), *_in_conversation(comments, client.login())]
    new = (it for it in found if it.key not in handled and client.can_write(it.author))
    return sorted(new, key=lambda it: it.at)


def is_pleasantry(text: str) -> bool:
    return bool(_PLEASANTRY.fullmatch(text))


def _in_reviews(reviews: Sequence[Review]) -> Iterator[Remark]:
    """An approval asks only what it says on lines, and takes back its author's earlier requests.

    Gitea calls a review dismissed as soon as its author asks for more, which takes nothing back.
    """
    for position, review in enumerate(reviews):
        since = {it.verdict for it in reviews[position + 1 :] if it.author == review.author}
        is_dismissed = review.verdict == "dismissed" and "changes_requested" not in since
        if is_dismissed or "approved" in since:
            continue
        text = "" if review.verdict == "approved" else _words(review.body)
        comments = [it for it in review.comments if not is_pleasantry(_words(it.body))]
        if comments or not is_pleasantry(text):
            key = f"review-{review.id}"
            yield Remark(key, review.author, review.at, text, comments, review.commit)


def _in_conversation(comments: Sequence[Comment], login: str) -> Iterator[Remark]:
    for comment in comments:
        text = _words(comment.body)
        own_words = re.sub(r"(?m)^>.*", "", text).strip()
        if not (is_ours(comment, login) or is_pleasantry(own_words) or _is_aside(own_words, login)):
            yield Remark(f"comment-{comment.id}", comment.author, comment.created_at, text)


def _is_aside(text: str, login: str) -> bool:
    found = _TO_SOMEBODY.match(text)
    is_for_us = found and (found[1] or "").lower() in (login.lower(), "vc")
    return bool(found) and not is_for_us and not _RETRY.match(text)


def _words(body: str) -> str:
    return shortened(without_secrets(visible(well_formed(body))).strip(), LONGEST_TEXT)


def _path(comment: Comment) -> str:
    return one_line(comment.path)
