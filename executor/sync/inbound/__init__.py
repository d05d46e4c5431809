"""In: mirror the issues that a maintainer has labelled, and follow what people then do to them."""

from executor.forge.errors import RequestRefused
from executor.forge.protocol import ForgeClient
from executor.forge.wire import ServerError
from executor.project.store import Store
from executor.sync.inbound import mirroring
from executor.sync.inbound.reading import Reader, Reading
from executor.sync.inbound.schedule import NEVER, Schedule
from executor.sync.server_errors import ServerErrors
from storage.ledger import events
from storage.ledger.events import EventKind


def pull(project: Store, client: ForgeClient) -> None:
    """Read what has changed, and apply it in one transaction.

    So no issue can be claimed before its links are there. If the forge fails midway, what has been
    read is kept, and the next round goes on from there.
    """
    assert project.settings.forge
    label = project.settings.forge.label
    listed = client.labelled_issues(label)
    with project.session.reading() as db:
        schedule = Schedule(db, listed)
    reader = Reader(project, client, label)
    readings: list[Reading] = []
    refusals: dict[str, str] = {}
    errors = ServerErrors()
    try:
        for url in schedule.due:
            try:
                readings += filter(None, [_read(reader, schedule, url)])
            except (RequestRefused, ServerError) as refusal:
                if isinstance(refusal, ServerError):
                    errors.bear(refusal)
                refusals[url] = f"Could not read {url}. {refusal}"
    finally:
        if readings or refusals:
            _record(project, schedule, readings, refusals)


def _read(reader: Reader, schedule: Schedule, url: str) -> Reading | None:
    if remote := schedule.listed.get(url):
        mirror = schedule.mirrors.get(url)
        return reader.listed(remote, mirror, has_changed=schedule.has_changed(url))
    return reader.unlisted(schedule.mirrors[url])


def _record(
    project: Store, schedule: Schedule, readings: list[Reading], refusals: dict[str, str]
) -> None:
    warnings = {it.url: _why_ignored(it, schedule) for it in readings} | refusals
    with project.session.writing() as db:
        news = [
            project.event(EventKind.FORGE, message, issue_id=issue_id)
            for issue_id, message in mirroring.apply(db, readings)
        ]
        news += [
            project.event(EventKind.WARNING, warning)
            for url, warning in warnings.items()
            if warning not in ("", schedule.last.get(url, NEVER).warning)
        ]
        schedule.after(db, warnings, failed=set(refusals))
        for event in news:
            events.record(db, event)
    for event in news:
        project.publish(event)


def _why_ignored(reading: Reading, schedule: Schedule) -> str:
    if not reading.objection or reading.remote or reading.url in schedule.mirrors:
        return ""
    return f"{reading.url} is not taken. {reading.objection.why}"
