"""Send what is due in the outbox.

A write that got no answer may have been carried out. So each one starts by looking at what the
forge has, and does only what is still missing.
"""

from executor.configuration.settings import ForgeSettings
from executor.forge import text
from executor.forge.errors import RequestRefused
from executor.forge.model import Comment
from executor.forge.protocol import ForgeClient
from executor.forge.wire import ServerError
from executor.project import Project
from executor.sync.outbound import filing
from executor.sync.server_errors import ServerErrors
from storage import times
from storage.ledger.events import EventKind
from storage.ledger.forge import outbox
from storage.ledger.forge.outbox import Entry, Kind

AFTER_A_REFUSAL = 3600 * 1_000_000
REFUSED = "The forge refused to {act}, which is tried again each hour: {why}"


def send_due(project: Project, client: ForgeClient) -> None:
    with project.reading() as db:
        due = outbox.due(db)
    errors = ServerErrors()
    for entry in due:
        if entry.kind is Kind.PLACEHOLDER and project.stop.is_cancelled():
            return
        try:
            _send(project, client, entry)
        except ServerError as error:
            errors.bear(error)
        except RequestRefused as refusal:
            why = text.without_secrets(str(refusal))
            with project.writing() as db:
                outbox.mark_refused(db, entry, why, times.now() + AFTER_A_REFUSAL)
            if entry.refusal is None:
                project.warn(REFUSED.format(act=_act(entry), why=why))
        else:
            with project.writing() as db:
                outbox.mark_sent(db, entry)
    if errors:
        raise errors[0]


def _send(project: Project, client: ForgeClient, entry: Entry) -> None:
    if entry.number is None or entry.kind is Kind.ISSUE:
        filing.send(project, client, entry)
    elif entry.kind is Kind.CLOSE:
        # The address too, in case `[forge]` names another repository by now.
        if (issue := client.issue(entry.number)) and issue.is_open and issue.url == entry.body:
            client.close_issue(issue.number)
            project.log_event(EventKind.FORGE, f"Closed {issue.url}")
    elif _comment(client, entry, entry.number, (project.settings.forge or ForgeSettings()).label):
        project.log_event(EventKind.FORGE, f"Wrote on #{entry.number}: {_headline(entry)}")


def _comment(client: ForgeClient, entry: Entry, number: int, label: str) -> bool:
    """Leave exactly one comment with the entry's key, and return whether its text was sent."""
    login, body = client.login(), text.marked(entry.key, entry.body)
    ours = [it for it in client.comments(number) if text.key_of(it, login) == entry.key]
    for double in ours[:-1]:  # two databases posted at the same moment
        client.delete_comment(double.id)
    if not ours:
        client.add_comment(number, body)
    elif entry.kind is Kind.PLACEHOLDER or _reads(ours[-1], body):
        return False
    elif entry.kind is Kind.NOTICE and not _is_labeller(client, login, number, label):
        client.delete_comment(ours[-1].id)
        client.add_comment(number, body)
    else:
        client.edit_comment(ours[-1].id, body)
    return True


def _reads(comment: Comment, body: str) -> bool:
    return comment.body.split() == body.split()


def _is_labeller(client: ForgeClient, login: str, number: int, label: str) -> bool:
    """Whether we post as the person who handed the issue over: nobody is told of their own post."""
    labelled = (issue := client.issue(number)) and client.history(issue, label).labelled
    return bool(labelled and (labelled.person or "").lower() == login.lower())


def _act(entry: Entry) -> str:
    acts = {Kind.ISSUE: f"file {entry.body}", Kind.CLOSE: f"close #{entry.number}"}
    return acts.get(entry.kind, f"take a comment on #{entry.number}")


def _headline(entry: Entry) -> str:
    return entry.body.strip().partition("\n")[0].replace("**", "")
