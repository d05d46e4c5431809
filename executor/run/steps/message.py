"""Compose a run's commit message from its report, its issue and the project's history."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from executor import trees
from executor.agents.chatter import is_about_a_repair
from executor.backlog import ACTOR
from executor.forge.secrets import without_known_secrets
from executor.landing import message, references
from executor.landing.body import first_sentence, says_the_same, without_subject, wrapped
from executor.landing.commits import commits
from executor.landing.message import Message
from executor.landing.style import USUAL_LENGTH, CommitStyle
from executor.landing.subject import in_style
from executor.outcome import Outcome
from executor.run.state import RunState
from storage.ledger import runs
from storage.ledger.forge import mirrors
from storage.model import Issue
from storage.terminal import one_line

Styler = Callable[[str], str]


def compose_message(job: RunState, tree: str) -> str:
    """Return the message for committing this tree on the run's parent."""
    return str(message_parts(job, tree))


def message_parts(job: RunState, tree: str, *, restyle: bool = True) -> Message:
    report, issue, is_undo = job.report, job.issue, job.run.is_undo
    if is_undo:
        subject = report.subject or message.UNDO_SUBJECT.format(title=title_of(issue), id=issue.id)
        body = message.line_by_line(report.commit_body)
    else:
        subject, body = _distinct_text(job, _styler(job, tree, restyle))
    closes = job.intended_outcome is Outcome.LANDED and not is_undo
    gated = bool(job.shift.plan.gates)
    configured = job.project.settings.agents.get(report.agent)
    model = report.model or (configured and configured.model) or ""
    added = job.project.settings.commit_trailers
    block = message.trailers(
        issue, job.run.id, gated=gated, agent=report.agent, model=model, added=added
    )
    return Message(one_line(subject), body, block, references.link_to(issue, closes=closes))


def credit_agent(job: RunState) -> None:
    """Note in the report whose work it is, so that an approval can say so too."""
    model = job.worker.model or job.report.model
    job.report = job.report.model_copy(update={"agent": job.run.agent, "model": model})


def harmless(text: str) -> str:
    """Return an agent's line as it may be pushed: a forge acts on commit messages too."""
    return references.defused(without_known_secrets(text))


def title_of(issue: Issue) -> str:
    """Return the title for a subject. Only the user's own may close or mention anything."""
    is_foreign = issue.text("created_by") == ACTOR or mirrors.of(issue)
    return harmless(issue.title) if is_foreign else issue.title


def _distinct_text(job: RunState, styled: Styler) -> tuple[str, str]:
    """Return the subject and the body. A follow-up does not repeat an earlier landing's subject."""
    subject, body = _text(job, styled)
    taken, others = _earlier_subjects(job), _follow_up_titles(job)
    for _ in taken:  # not `while`: a template may have no room for a title
        if one_line(subject) in taken:
            subject, body = _text(job, styled, next(others))
    return subject, body


def _text(job: RunState, styled: Styler, title: str = "") -> tuple[str, str]:
    """Return the subject and the body, with `title` standing in for the issue's and the agent's."""
    report, settings = job.report, job.project.settings
    is_set = "commit_subject" in settings.model_fields_set
    template = settings.commit_subject if is_set or not report.subject else "{subject}"
    own = report.subject and (title or report.subject)
    if own and report.agent:
        own = harmless(styled(own))
    said = without_known_secrets(report.commit_body) if report.agent else report.commit_body
    is_laid_out = own and "{subject}" in template
    if report.agent and not is_laid_out:
        said = references.defused(said)
    subject, body = message.from_template(
        template, job.issue, said, subject=own, title=harmless(title) or title_of(job.issue)
    )
    if not is_laid_out:
        return subject, message.line_by_line(without_subject(body, title) if title else body)
    body = message.shortened_body(without_subject(body, own))
    if report.agent:
        return subject, wrapped(references.without_footers(body), references.defused)
    return subject, message.line_by_line(body)


def _styler(job: RunState, tree: str, restyle: bool) -> Styler:
    git = job.project.git
    style = job.shift.target.commit_style() if restyle and job.report.subject else CommitStyle()
    paths = trees.changed_paths(git, job.parent, tree) if style.is_conventional else []
    return partial(in_style, style, kind=message.kind_of(job.issue), paths=paths)


def _earlier_subjects(job: RunState) -> list[str]:
    """Return the subjects of the issue's landings, if this change follows one of them up."""
    with job.project.reading() as db:
        landings = [run for run in runs.of_issue(db, job.issue.id) if run.is_standing]
    if not any(run.revised_at for run in landings):
        return []
    named = ("--no-walk", "--ignore-missing", *(str(run.commit_id) for run in landings))
    return [commit.subject for commit in commits(job.project.git, *named)]


def _follow_up_titles(job: RunState) -> Iterator[str]:
    """Yield ever new titles for a follow-up, the most telling first."""
    said = first_sentence(job.report.commit_body)[0].removesuffix(".")
    is_news = not (is_about_a_repair(said) or says_the_same(said, job.issue.title))
    if is_news and " " in said and len(said) <= USUAL_LENGTH:
        yield said
    yield f'Follow up on "{job.issue.title}"'
    yield from (f'Follow up ({number}) on "{job.issue.title}"' for number in count(2))
