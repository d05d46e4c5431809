"""The maintenance that each tick of the scheduler does before it starts a run."""

import time
from collections.abc import Collection

from executor.cluster import liveness
from executor.errors import ENVIRONMENT_FAULTS
from executor.landing.follow_base import follow_base
from executor.landing.rebase import keep_on_base
from executor.maintenance.epics import close_finished_plans
from executor.maintenance.pull_requests import PullRequestWatch
from executor.maintenance.recovery import recover
from executor.maintenance.retention import expire
from executor.run.context import ExecutorContext

EXPORT_SECONDS = 5.0
EXPIRY_SECONDS = 3600.0
REF_CHECK_SECONDS = 5.0


class MaintenanceTasks:
    def __init__(self, shift: ExecutorContext) -> None:
        self._project, self._target = shift.project, shift.target
        self._pull_requests = PullRequestWatch(shift)
        self._exported_at = self._expiry_due = self._ref_check_due = time.monotonic()
        self._lease_lapsed = shift.project.lease.watch()  # a lapse leaves saved work unpushed
        self._after_a_crash = bool(liveness.dead(shift.project))

    def do(self, under_way: Collection[str]) -> None:
        """Do the tasks that are due. `under_way` names the runs that recovery must leave alone."""
        self._project.session.refresh()
        self._recover(under_way)
        self._follow_base()
        if not self._project.syncs.is_served:
            self._pull_requests.poll()
        close_finished_plans(self._project)
        if time.monotonic() - self._exported_at >= EXPORT_SECONDS:
            self._export()
        if time.monotonic() >= self._expiry_due or self._lease_lapsed():
            self._expire()

    def finish(self) -> None:
        """Do the last tasks before the executor exits."""
        if self._target.is_remote:  # leave no spent ref on the remote
            self._expire()
        self._export()

    def _recover(self, under_way: Collection[str]) -> None:
        """While runs are under way, check the refs seldom: each saved run adds one to read."""
        if check_refs := not under_way or time.monotonic() >= self._ref_check_due:
            self._ref_check_due = time.monotonic() + REF_CHECK_SECONDS
        recover(self._project, under_way, check_refs=check_refs)

    def _follow_base(self) -> None:
        """A forge's thread does the fetching, which may hang. A shared target cannot do without."""
        is_fetched = self._project.syncs.is_served and not self._target.is_remote
        (keep_on_base if is_fetched else follow_base)(self._project, self._target)

    def _export(self) -> None:
        """Write our own changes to the issue file. An idle executor leaves the checkout alone."""
        session = self._project.session
        if self._after_a_crash:
            session.flush()
        else:
            session.flush_own_edits()
        self._after_a_crash = False
        self._exported_at = time.monotonic()

    def _expire(self) -> None:
        self._expiry_due = time.monotonic() + EXPIRY_SECONDS
        self._lease_lapsed = self._project.lease.watch()
        try:
            expire(self._project)
        except ENVIRONMENT_FAULTS as fault:  # no reason to hold up the work
            self._project.warn(f"Old logs and refs could not be expired: {fault}")
