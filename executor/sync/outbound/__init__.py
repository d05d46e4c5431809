"""Tell the forge how its issues are getting on.

What it should say is worked out from the rows, and not by the runs. So no way of landing has to
know of a forge, and nothing is lost if the process is killed.
"""

from executor.forge.protocol import ForgeClient
from executor.project import Project
from executor.sync.outbound import arrival, filing, sending, status
from executor.sync.outbound.wording import Quoter
from storage.ledger.forge import mirrors, outbox
from storage.ledger.forge.mirrors import Hold
from storage.ledger.forge.outbox import Entry


def push(project: Project, client: ForgeClient) -> None:
    """Bring the outbox up to date, and send what is due in it."""
    _ask(project, _wanted(project))
    sending.send_due(project, client)


def _wanted(project: Project) -> list[Entry]:
    quoter = Quoter.of(project)
    with project.reading() as db:
        asked = outbox.bodies(db)
        mirrored = [it for it in mirrors.every(db) if it.hold is not Hold.GONE]
        closable = {it.number: it.issue for it in mirrored if it.hold in (None, Hold.UNLABELLED)}
        finished = list(arrival.finished(db, filing.filed(db) | closable, asked))
    closings = arrival.closings(project, finished)
    arrived = {it.key for it in closings}.union(asked)
    with project.reading() as db:
        comments = (status.entry(db, it, quoter, asked, arrived) for it in mirrored)
        wanted = [*filter(None, comments), *closings, *filing.wanted(db, project.settings)]
    return [entry for entry in wanted if asked.get(entry.key) != entry.body]


def _ask(project: Project, entries: list[Entry]) -> None:
    if entries:
        with project.writing() as db:
            for entry in entries:
                outbox.put(db, entry.key, entry.number, entry.body, entry.kind)
