"""One round of syncing: issues in, pull requests, their feedback, and then our news out."""

import traceback
from collections.abc import Callable, Sequence
from functools import cached_property

from executor.concurrency.locks import Lock
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.forge.address import find_address
from executor.forge.connect import connect
from executor.forge.errors import ForgeUnavailable
from executor.forge.protocol import ForgeClient
from executor.landing.follow_base import follow_base
from executor.maintenance import hosted_pull_requests
from executor.outcome import EndRun
from executor.run.context import ExecutorContext
from executor.sync import feedback, inbound, outbound, pacing
from storage import times
from storage.ledger.events import EventKind
from storage.ledger.forge import health
from storage.ledger.forge.health import Health

Stage = Callable[[], object]
FAULTS = (ExecutorError, *ENVIRONMENT_FAULTS)
NO_LABEL = """\
{address} has no label {label}, so no issue is taken from there. \
Make it, or change `label` under [forge] in vc.toml."""


class Syncer:
    """Syncs one project. It keeps its client, which remembers what has not changed."""

    def __init__(self, context: ExecutorContext) -> None:
        self._context, self._project = context, context.project
        self.address = find_address(context.project)
        self._has_checked_label = False

    @cached_property
    def _client(self) -> ForgeClient:
        return connect(self._project)

    def sync(self, *, asked: bool = False, urgent: bool = False) -> Health:
        """Do a round, unless `pacing` says to wait. Return how the latest round went."""
        if not pacing.may_sync(*(seen := self._health()), asked=asked, urgent=urgent):
            return seen[0]
        with self._project.distributed_lock(Lock.FORGE):
            before, now = self._health()  # another executor may just have done it
            if not pacing.may_sync(before, now, asked=asked, urgent=urgent):
                return before
            return self._record(before, self._attempt(self._stages()))

    def check_issues(self) -> None:
        """Do the first stage alone, to learn soon that a running issue is no longer wanted."""
        with self._project.distributed_lock(Lock.FORGE):
            before, _ = self._health()
            if not before.failures and (fault := self._attempt(self._stages()[:1])):
                self._record(before, fault)

    def _stages(self) -> Sequence[Stage]:
        project, target = self._project, self._context.target
        return (
            lambda: inbound.pull(project, self._client),
            lambda: hosted_pull_requests.poll(project, self._client),
            lambda: target.remote and follow_base(project, target),
            lambda: feedback.handle(self._context, self._client),
            lambda: outbound.push(project, self._client),
            self._check_label,
        )

    def _check_label(self) -> None:
        """Say once that the label is missing: a mistyped one looks like an empty backlog."""
        if not self._has_checked_label and (forge := self._project.settings.forge):
            if forge.label.casefold() not in map(str.casefold, self._client.labels()):
                warning = NO_LABEL.format(address=self.address, label=forge.label)
                self._project.publish_unstored(EventKind.WARNING, warning)
            self._has_checked_label = True

    def _attempt(self, stages: Sequence[Stage]) -> Exception | None:
        """Run the stages, and return the first fault. Only an outage skips the rest."""
        first: Exception | None = None
        for stage in stages:
            self._project.stop.check()
            try:
                stage()
            except ForgeUnavailable as outage:
                return outage
            except FAULTS as fault:
                first = first or fault
            except EndRun:
                raise
            except Exception:  # noqa: BLE001 - a bug here must not end the night's other work
                first = first or ExecutorError(f"vc itself failed.\n{traceback.format_exc()}")
        return first

    def _health(self) -> tuple[Health, int]:
        """Return the state, and the time on the clock that all machines share."""
        with self._project.reading() as db:
            return health.get(db), db.now()

    def _record(self, before: Health, fault: Exception | None) -> Health:
        with self._project.writing() as db:
            now = db.now()
            after = pacing.after_failure(before, fault, now) if fault else pacing.after_success(now)
            health.save(db, after)
        if before.problem and not after.problem:
            self._project.log_event(EventKind.FORGE, f"Syncing with {self.address} works again.")
        return after


def describe_failure(failed: Health) -> str:
    when = times.format_local(failed.due_at, "%H:%M:%S")
    wait = f" Nothing is asked of it before {when}." if failed.is_rate_limited else ""
    return f"Could not sync with the forge. {failed.problem}{wait}"
