"""Sleeping between the scheduler's ticks, until something may have changed."""

import os
import time

from executor.concurrency.cancel import POLL_SECONDS
from executor.project import Project
from executor.scheduler.control import ControlRequests
from executor.scheduler.workers import WorkerPool


class ChangeWatch:
    """Notices changes from the moment it is made, so that none during a tick is missed."""

    def __init__(self, project: Project, control: ControlRequests, workers: WorkerPool) -> None:
        self._project, self._control, self._workers = project, control, workers
        self._before = self._state()

    def wait(self) -> None:
        """Sleep until a run ends, the tracker or the requests change, or `poll_interval` is up."""
        deadline = time.monotonic() + self._project.settings.poll_interval
        while time.monotonic() < deadline and not self._project.stop.requested:
            if self._workers.one_ends_within(POLL_SECONDS) or self._state() != self._before:
                return

    def _state(self) -> object:
        file = self._project.session.workspace.issue_file
        wakeups = self._workers.has_room and self._project.tracker_bell.notifications
        return os.path.exists(file) and os.stat(file).st_ctime_ns, self._control.requests, wakeups
