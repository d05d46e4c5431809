"""`vc sync`."""

from executor.cli import progress
from executor.cli.options import AsJson, Base, Into, Land
from executor.cli.result import print_result
from executor.cluster.heartbeat import heartbeat
from executor.errors import ExecutorError, UsageError
from executor.project import open_project
from executor.run.context import build_context_without_agents
from storage.ledger.events import Event
from storage.ledger.forge import outbox, pulls
from storage.terminal import counted

UNPUSHED = """\
The work on {} is not in a pull request yet. `vc activity` has the cause. \
Put that right, and run `vc sync` again."""


def sync(land: Land = None, base: Base = None, into: Into = None, as_json: AsJson = False) -> None:
    """Bring in the forge's issues and the feedback on pull requests, and write back, once.

    It starts no agent. An executor does the same every minute.
    """
    project = open_project({"land": land, "base": base, "into": into, "gates": []})
    if not project.settings.forge:
        raise UsageError(
            "There is no forge to sync with. Add [forge] to vc.toml, as docs/forge.md describes. "
            "To exchange the issue file through git, use `bd sync`."
        )
    from executor.sync.syncer import Syncer, describe_failure  # httpx is slow to import

    syncer = Syncer(build_context_without_agents(project))
    events: list[Event] = []
    project.listeners.append(events.append if as_json else progress.print_line)
    project.session.refresh()
    try:
        with heartbeat(project):  # on a shared database, this keeps our lock
            health = syncer.sync(urgent=True)
    finally:
        project.session.flush_own_edits()
    if health.problem:
        raise ExecutorError(describe_failure(health))
    with project.reading() as db:
        unpushed, unsent = pulls.to_push(db, project.clone), outbox.unsent(db)
    if unpushed:
        raise ExecutorError(UNPUSHED.format(", ".join(run.issue_id for run in unpushed)))
    result = {"forge": str(syncer.address), "events": [it.as_json() for it in events]}
    left = f" {counted(unsent, 'comment')} could not be posted yet." if unsent else ""
    print_result(as_json, result, f"Synced with {syncer.address}.{left}")
