"""File on the forge what agents have found, once a person has triaged it."""

from executor.backlog import NO_AUTO_CLAIM
from executor.configuration.settings import Settings
from executor.forge import text
from executor.forge.protocol import ForgeClient
from executor.project import Project
from executor.sync.outbound.wording import Quoter
from storage.database import Connection
from storage.ledger import discoveries
from storage.ledger.events import EventKind
from storage.ledger.forge import mirrors, outbox
from storage.ledger.forge.outbox import Entry, Kind
from storage.model import CLOSED, DISCOVERED_FROM, Issue
from storage.terminal import one_line
from storage.tracker import changes, lookup

LONGEST_TITLE = 250
LONGEST_BODY = 20_000
CLOCK_SKEW = 24 * 3600 * 1_000_000


def wanted(db: Connection, settings: Settings) -> list[Entry]:
    """Leave out blockers and subtasks that needed no triage: no person has read those."""
    if not (settings.forge and settings.forge.file_discoveries):
        return []
    proposed = discoveries.needing_triage(db, settings.discovery.unasked_generations)
    triaged = filter(_is_to_be_filed, lookup.find_all(db, proposed).values())
    return [Entry(f"issue:{issue.id}", None, issue.id, Kind.ISSUE) for issue in triaged]


def filed(db: Connection) -> dict[int, Issue]:
    """Return the issues that were filed and are not mirrored, by their number on the forge."""
    numbers = outbox.filed(db)
    issues = lookup.find_all(db, numbers).values()
    return {numbers[issue.id]: issue for issue in issues if not mirrors.of(issue)}


def send(project: Project, client: ForgeClient, entry: Entry) -> None:
    """File the issue, unless an earlier try did.

    It gets no label: the work is ours already, and only a person hands an issue over.
    """
    with project.reading() as db:
        if not ((issue := lookup.find(db, entry.body)) and _is_to_be_filed(issue)):
            return
        title, body = _text(db, issue, Quoter.of(project))
    login, earlier = client.login(), client.own_issues(issue.created_at - CLOCK_SKEW)
    there = next((it for it in earlier if text.key_of(it, login) == entry.key), None)
    there = there or client.create_issue(title, text.marked(entry.key, body), [])
    with project.session.writing() as db:
        if now := lookup.find(db, issue.id):
            changes.edit(db, now, external_ref=there.url)
        outbox.mark_sent(db, entry._replace(number=there.number))
    project.log_event(EventKind.FORGE, f"Filed {issue.id} as {there.url}", issue_id=issue.id)


def _is_to_be_filed(issue: Issue) -> bool:
    is_wanted = issue.status != CLOSED and NO_AUTO_CLAIM not in issue.labels
    return is_wanted and not issue.text("external_ref")


def _text(db: Connection, issue: Issue, quoter: Quoter) -> tuple[str, str]:
    sources = lookup.find_all(db, issue.depends_on(DISCOVERED_FROM)).values()
    where = next((f" while working on #{it.number}" for it in map(mirrors.of, sources) if it), "")
    description = quoter.safe(issue.text("description"), LONGEST_BODY)
    credit = f"_An agent of vc found this{where}. It is tracked as `{issue.id}`._"
    return one_line(quoter.safe(issue.title, LONGEST_TITLE)), f"{credit}\n\n{description}"
