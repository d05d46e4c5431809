"""Word the commit of the issue file, in the project's style."""

from executor.landing.body import wrapped
from executor.landing.message import without_trailers
from executor.landing.style import read_style
from executor.landing.subject import in_style
from storage.git import Git
from storage.model import Issue
from storage.terminal import bulleted, counted, one_line

MOST_IN_SUBJECT, MOST_IN_BODY = 2, 50


def issues_message(git: Git, file: str, closed: list[Issue]) -> str:
    """Name the issues that the commit closes. Not as `Close gh-12`, which a forge would act on."""
    ids = [issue.id for issue in closed]
    named = " and ".join(ids) if len(ids) <= MOST_IN_SUBJECT else counted(len(ids), "issue")
    line = f"Mark {named} as closed" if closed else "Update the issues"
    subject = in_style(read_style(git, "HEAD"), line, paths=[file])
    titles = [one_line(f"{issue.id}: {issue.title}") for issue in closed]
    body = wrapped(bulleted(titles, MOST_IN_BODY))
    return without_trailers(f"{subject}\n\n{body}".strip())
