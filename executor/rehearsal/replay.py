"""A rehearsal from top to bottom.

For each commit: check that its tests can judge, let each agent work on its message in a project
that ends at its parent, and run those tests on what landed. One project exists at a time, and none
holds the commit while an agent runs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from executor.concurrency.cancel import CancelToken
from executor.configuration.settings import Settings
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.gates.baseline import check_baseline
from executor.gates.verdict import Result
from executor.outcome import EndRun, Outcome
from executor.project import Project
from executor.rehearsal.hidden_tests import HiddenTests, Unsuitable, qualify, skipped_if_unfit
from executor.rehearsal.hiding import original_of
from executor.rehearsal.history import PastCommit
from executor.rehearsal.plan import Plan
from executor.rehearsal.scratch_project import leave_the_users_tracker, project_before, reveal
from executor.rehearsal.tally import Case, Tally, Verdict
from executor.run.context import ExecutorContext, build_context
from executor.scheduler.loop import Executor, Until
from storage.ledger import calls, runs
from storage.ledger.events import Event
from storage.ledger.runs import Run
from storage.model import OPEN
from storage.tracker import changes, lookup
from storage.tracker.queries import Filter


class Progress(Protocol):
    def began(self, commit: PastCommit) -> None: ...
    def happened(self, event: Event) -> None: ...
    def skipped(self, why: str) -> None: ...
    def judged(self, case: Case, spent: float) -> None: ...


class _OutOfMoney(Exception):
    pass


class Rehearsal:
    def __init__(self, plan: Plan, stop: CancelToken, progress: Progress) -> None:
        self._plan, self._stop, self._progress = plan, stop, progress
        self.tally = Tally(list(plan.agents))
        self._originals = {
            name: original_of(replace(plan.user, settings=settings))
            for name, settings in plan.agents.items()
        }

    def run(self) -> None:
        """Fill `tally`. If it cannot go on it raises, and `tally` has what was found until then."""
        leave_the_users_tracker()
        try:
            for commit in self._plan.commits:
                self._rehearse(commit)
        except _OutOfMoney as why:
            self.tally.ended_early = str(why)
        except (EndRun, ExecutorError, *ENVIRONMENT_FAULTS) as fault:
            self.tally.ended_early = "Stopped." if self._stop.requested else str(fault)
            if not self._stop.requested:
                raise

    def _rehearse(self, commit: PastCommit) -> None:
        self._require_leave_to_go_on()
        self._progress.began(commit)
        try:
            with self._project(commit, self.tally.agents[0], self._plan.user.settings) as project:
                reveal(commit, self._plan.user, project)
                tests = qualify(commit, project, self._plan.tests)
            for agent in self._plan.agents:
                self._require_leave_to_go_on()
                self.tally.cases.append(case := self._replay(commit, agent, tests))
                self._progress.judged(case, self.tally.spent)
                if case.is_unfinished:
                    self._require_leave_to_go_on(" The last case had more runs to come.")
        except Unsuitable as why:
            self.tally.skipped.append((commit, str(why)))
            self._progress.skipped(str(why))

    def _replay(self, commit: PastCommit, agent: str, tests: HiddenTests) -> Case:
        with self._project(commit, agent, self._with_money_left(agent)) as project:
            context = build_context(project)
            try:
                made, is_unfinished = _work(context, commit)
            finally:
                with project.reading() as db:
                    if runs.latest(db):
                        self.tally.costs.append((agent, calls.spent_since(db, 0)))
            if not any(run.has_landed for run in made):
                return Case(commit, agent, made, is_unfinished, Verdict.NOT_LANDED)
            reveal(commit, self._plan.user, project)
            failure = tests.failure_on(project, context.target.tip())
        verdict = Verdict.WRONG if failure else Verdict.RIGHT
        return Case(commit, agent, made, is_unfinished, verdict, failure)

    @contextmanager
    def _project(self, commit: PastCommit, agent: str, settings: Settings) -> Iterator[Project]:
        user = replace(self._plan.user, settings=settings)
        with project_before(commit, user, self._originals[agent], self._stop) as project:
            project.listeners.append(self._progress.happened)
            yield project

    def _require_leave_to_go_on(self, remark: str = "") -> None:
        self._stop.check()
        spent, limit = self.tally.spent, self._plan.cost_limit
        if spent >= limit:
            raise _OutOfMoney(f"Spent ${spent:.2f}, and the limit is ${limit:.2f}.{remark}")

    def _with_money_left(self, agent: str) -> Settings:
        settings, left = self._plan.agents[agent], self._plan.cost_limit - self.tally.spent
        # `max_cost` refuses an agent that reports no cost, and the daily limit does not.
        limits = {"max_daily_cost": left, "max_cost": settings.max_cost and left}
        return settings.model_copy(update=limits)


def _work(context: ExecutorContext, commit: PastCommit) -> tuple[list[Run], bool]:
    """Run an executor on the commit's message. Return its runs, and whether more were due."""
    project = context.project
    is_red = _is_red(context, commit.parent)
    with project.session.writing() as db:
        description = "" if commit.message == commit.title else commit.message
        issue = changes.create(db, commit.title, actor=project.user, description=description)
    # As with `vc run`, an issue gets one run on a red target: it may be the very fix.
    scope, until = (Filter(ids=[issue.id]), Until.ONE_RUN) if is_red else (Filter(), Until.DRAINED)
    Executor(context, scope, until, after_landing=lambda: None).run()
    project.stop.check()
    with project.reading() as db:
        made, is_open = runs.every(db), lookup.get(db, issue.id).status == OPEN
    if not made or made[-1].outcome is Outcome.INTERRUPTED:
        why = made[-1].detail if made else "Its executor started no run."
        raise ExecutorError(f"{commit.id[:8]} could not be rehearsed. {why}")
    return made, is_open and not is_red


def _is_red(context: ExecutorContext, parent: str) -> bool:
    """Whether the parent fails the gates. The executor finds a pass on record, and saves a run."""
    with skipped_if_unfit():
        failure = context.plan.gates and check_baseline(context.project, context.plan, parent)
    if failure and (failure.result is Result.COULD_NOT_RUN or failure.missed):
        raise Unsuitable(f"The gates cannot run on its parent. {failure.explanation}")
    return bool(failure)
