"""An executor's polling of pull requests through `gh`, for a project with no `[forge]`."""

from executor.landing.follow_base import follow_base
from executor.maintenance.pull_requests import PullRequestWatch
from executor.run.context import ExecutorContext
from executor.sync.round_thread import RoundThread


class GhPoller(RoundThread):
    def __init__(self, context: ExecutorContext) -> None:
        super().__init__(context.project)
        self._target, self._watch = context.target, PullRequestWatch(context)

    def _poll(self, *, asked: bool, urgent: bool) -> None:
        follow_base(self._project, self._target)
        self._watch.poll()
