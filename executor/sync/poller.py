"""An executor's syncing with the `[forge]`."""

import time

from executor.run.context import ExecutorContext
from executor.sync.round_thread import RoundThread
from executor.sync.syncer import Syncer, describe_failure
from storage.ledger import runs
from storage.ledger.forge import mirrors
from storage.tracker import lookup

RUNNING_SECONDS = 10.0  # between checks that the issues under way are still wanted


class Poller(RoundThread):
    def __init__(self, context: ExecutorContext) -> None:
        super().__init__(context.project)
        self._syncer = Syncer(context)
        self._checked_at = time.monotonic()

    def _poll(self, *, asked: bool, urgent: bool) -> None:
        health = self._syncer.sync(asked=asked, urgent=urgent)
        if health.problem:
            self._warn(f"{describe_failure(health)} Work here goes on, and nothing is lost.")
            return
        self._last_warning = None
        if asked:
            self._checked_at = time.monotonic()
        elif time.monotonic() - self._checked_at > RUNNING_SECONDS:
            if self._runs_one_of_its_issues():
                self._syncer.check_issues()
            self._checked_at = time.monotonic()

    def _runs_one_of_its_issues(self) -> bool:
        with self._project.reading() as db:
            ours = (it for it in runs.running(db) if it.executor_id == self._project.executor_id)
            issues = (lookup.find(db, run.issue_id) for run in ours)
            return any(it and mirrors.of(it) for it in issues)
