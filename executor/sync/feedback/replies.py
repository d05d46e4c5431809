"""What we say on a pull request about its feedback.

A reply's marker lists the feedback that it answers, so a new database can learn what is done.
"""

from collections.abc import Sequence

from executor.agents.markup import paragraphs, shortened
from executor.agents.report import Report
from executor.forge.model import Comment, PullRequest
from executor.forge.text import code_block, inert, key_of, without_secrets
from executor.outcome import Cause
from executor.sync.feedback.remarks import Remark
from storage.database import Connection
from storage.ledger.forge import feedback, outbox
from storage.ledger.runs import Run

LONGEST_TEXT = 4000
ANSWERS, STUCK = "answers", "stuck"
# By the first word of a key.
SUBJECTS = {
    "review": "the review",
    "comment": "the comments",
    "checks": "the failed checks",
    "base": "the changes on the base",
}
CAPPED = """\
has been revised {rounds}, and has more feedback. It now waits for a person. \
To let vc go on, comment `vc retry` on the pull request, or run `vc retry {issue}`."""
NO_CHANGE = "The agent read {about}, and changed no file. Comment here to tell it more."


def updated(
    db: Connection, pull: PullRequest, run: Run, keys: list[str], *, has_changed: bool
) -> None:
    about, gates = subjects(keys), " It passed the gates." if run.gates_passed else ""
    body = f"Updated for {about}.{gates}"
    if about != SUBJECTS["base"]:
        summary = Report.model_validate_json(run.report).summary if run.report else ""
        news = body if has_changed else NO_CHANGE.format(about=about)
        body = paragraphs(news, inert(_short(summary)))
    outbox.put(db, f"{ANSWERS}:{pull.number}:{run.id}:{':'.join(keys)}", pull.number, body)
    feedback.mark_answered(db, pull.url, keys, run.id)


def stuck(db: Connection, pull: PullRequest, run: Run) -> None:
    """Pass on the question or the failure with which a revision ended."""
    detail = _short(run.detail or "")
    if run.cause == Cause.QUESTION:
        news = paragraphs("Nothing was pushed. The agent writes:", inert(detail))
    else:
        news = paragraphs("Nothing was pushed, since the revision stopped:", code_block(detail))
    body = paragraphs(news, "Comment here to hand it back.")
    outbox.put(db, f"{STUCK}:{pull.number}:{run.id}", pull.number, body)


def capped(db: Connection, pull: PullRequest, run: Run, rounds: int) -> str:
    """Ask for a person, and return the same request for the issue."""
    often = "once" if rounds == 1 else f"{rounds} times"
    text = CAPPED.format(rounds=often, issue=run.issue_id)
    outbox.put(db, f"capped:{pull.number}:{rounds}", pull.number, f"This pull request {text}")
    return f"{pull.url} {text}"


def subjects(keys: Sequence[str]) -> str:
    kinds = {key.partition("-")[0] for key in keys}
    return " and ".join(words for kind, words in SUBJECTS.items() if kind in kinds)


def answered_in(comments: Sequence[Comment], login: str) -> dict[str, list[str]]:
    """Return the keys that our replies have answered, by the run that answered them."""
    markers = ((key_of(it, login) or "").split(":") for it in comments)
    return {parts[2]: parts[3:] for parts in markers if parts[0] == ANSWERS and parts[3:]}


def is_handed_back(comments: Sequence[Comment], login: str, remarks: Sequence[Remark]) -> bool:
    """Whether our last reply asked for a person, who has since said what it asked for."""
    for comment in reversed(comments):
        if key := key_of(comment, login):
            since = [it for it in remarks if it.at > comment.created_at]
            return any(it.is_retry or key.startswith(STUCK) for it in since)
    return False


def _short(text: str) -> str:
    return shortened(without_secrets(text), LONGEST_TEXT)
