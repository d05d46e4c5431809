"""Warn when a command changes the tracker's files directly."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from executor.project.store import Store
from executor.sandbox.locations import issue_file
from executor.sandbox.record import Record
from executor.sandbox.watch import stamp, warn
from storage.errors import DatabaseUnavailable, UnreadableFile
from storage.files import content_of


@contextmanager
def watching_the_tracker(project: Store, record: Record, log: Path) -> Iterator[None]:
    """Warn if anything but `bd` or `vc` changes its files. `log` is that of the command."""
    settings = Path(project.session.workspace.settings_file).resolve()
    issues = issue_file(project)
    edit, settings_stamp = _last_outside_edit(project), stamp(settings)
    content = content_of(issues) if isinstance(edit, str) else None
    yield
    changes = [f"Its settings: {settings}"] if stamp(settings) != settings_stamp else []
    if edit is not None and _last_outside_edit(project) not in (edit, None):
        changes.append(f"Its issues: {issues}")
        if content is not None:
            (kept := log.with_suffix(".issues")).write_bytes(content)
            changes.append(f"To see how: {shlex.join(['diff', str(kept), str(issues)])}")
    if changes:
        what = f"The tracker was changed without `bd` while a command ran ({log.stem})."
        warn(project, record, what, changes)


def _last_outside_edit(project: Store) -> object:
    """Identify the last outside edit, or return None if unknown. The scheduler reports faults."""
    try:
        return project.session.last_outside_edit() or ""
    except UnreadableFile:
        return stamp(issue_file(project))
    except DatabaseUnavailable:
        return None
