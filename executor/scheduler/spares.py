"""Keep spare sandboxes for the commits that the next runs may start on.

Those are the target's tip, and the candidates that our runs have in the merge queue. A candidate's
spare is set up while its own run is, for the gates, so it is ready when the candidate lands.
With no set-up, only a large checkout is worth making ahead, and any spare serves any commit.
"""

from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from executor import backlog
from executor.configuration.settings import MEGABYTE
from executor.run.context import ExecutorContext
from executor.sandbox.installers import allows_spares
from executor.sandbox.spare import Spare
from executor.scheduler.limits import disk_nearly_full
from storage.ledger import queue
from storage.model import OPEN
from storage.tracker import queries
from storage.tracker.queries import Filter

MARGIN = 2000 * MEGABYTE  # spares give way this long before a full disk would stop the runs
MANY_FILES = 1000
NO_ROOM = "The disk has little room, so from now on each run waits for its own set-up."


class Spares:
    def __init__(self, shift: ExecutorContext) -> None:
        self._context, self._project = shift, shift.project
        settings, self._setup = shift.project.settings, shift.plan.setup or ""
        # At most one more than the workers are kept, and as many may be on their way out.
        self._threads = ThreadPoolExecutor(2 * (settings.workers + 1), "spare")
        self._kept: list[Spare] = []
        self._leaving: list[Spare] = []

    @cached_property
    def are_used(self) -> bool:
        """Decided within a tick, where a target that git cannot read is a fault like any other."""
        is_allowed = allows_spares(self._project.settings.sandbox, self._setup)
        return is_allowed and (bool(self._setup) or self._is_checkout_worth_it())

    @property
    def follow_the_queue(self) -> bool:
        return bool(self._setup) and self.are_used

    def provide(self, scope: Filter, at_once: int, under_way: Collection[str]) -> None:
        """Start and discard spares, given how many runs may be under way together, and are."""
        if not self.are_used:
            return
        wanted = self._wanted(scope, at_once, under_way) if at_once else Counter()
        if wanted and disk_nearly_full(self._project, MARGIN):
            self._project.warn(NO_ROOM)
            self.are_used, wanted = False, Counter()  # for good: removing them makes room again
        self._keep(wanted)

    def for_the_tip(self) -> Spare | None:
        """Return the spare for the next run: the oldest, which is the nearest to being ready."""
        tip = self._context.target.tip() if self._kept else ""
        return next((spare for spare in self._kept if spare.serves(tip)), None)

    def hand_over(self, spare: Spare) -> None:
        spare.is_claimed = True
        self._kept.remove(spare)

    def shutdown(self) -> None:
        """Remove every spare, wait for that, and raise what any of their threads raised."""
        self._keep(Counter())
        self._threads.shutdown()
        self._collect()

    def _is_checkout_worth_it(self) -> bool:
        """Not with a teardown, which needs a slot, nor with submodules, which fix the commit."""
        if self._project.settings.sandbox.teardown:
            return False
        files = self._project.git.entries(
            "ls-tree", "-r", "--name-only", self._context.target.tip()
        )
        return len(files) >= MANY_FILES and ".gitmodules" not in files

    def _wanted(self, scope: Filter, at_once: int, under_way: Collection[str]) -> Counter[str]:
        target = self._context.target
        with self._project.reading() as db:
            ready = len(backlog.in_order(db, scope, limit=max(at_once - len(under_way), 1)))
            # A landing may make another issue ready.
            if not (ready or (under_way and queries.count(db, scope._replace(statuses=[OPEN])))):
                return Counter()
            # Before the tip, which one may have become.
            entries = queue.entries(db, target.name) if self.follow_the_queue else []
        ours = (it for it in entries if it.run_id in under_way and it.stage != queue.Stage.FAILED)
        wanted = Counter(entry.commit_id for entry in ours if entry.commit_id)
        wanted[target.tip()] = max(ready, 1)
        return wanted

    def _keep(self, wanted: Counter[str]) -> None:
        for spare in list(self._kept):
            if commit := next(filter(spare.serves, wanted.elements()), None):
                wanted[commit] -= 1
            else:
                spare.discard()
                self._kept.remove(spare)
                self._leaving.append(spare)
        for commit in wanted.elements():
            self._kept.append(Spare(self._project, commit, self._setup, self._threads))
        self._collect()

    def _collect(self) -> None:
        for spare in [spare for spare in self._leaving if spare.preparation.done()]:
            self._leaving.remove(spare)
            spare.preparation.result()
