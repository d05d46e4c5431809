"""Run the gates on one commit, in a sandbox."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from executor import trees
from executor.concurrency.cancel import LinkedCancelToken
from executor.configuration.durations import format_duration
from executor.configuration.settings import GateSettings
from executor.gates.paths import concerned_by
from executor.gates.plan import GatePlan
from executor.gates.results.model import Results, Status
from executor.gates.results.observation import observing
from executor.gates.results.store import Listed, gate_key, listed
from executor.gates.slots import gate_slot
from executor.gates.verdict import Failure, Result, failure_of, result_of
from executor.process.running import Exit, KillReason
from executor.project.store import Store
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.setup import is_as_set_up, set_up_afresh
from storage.ledger import result_lists, verdicts
from storage.ledger.events import EventKind, RunStage
from storage.ledger.result_lists import ListRow
from storage.ledger.runs import Run


def is_green(project: Store, plan: GatePlan, commit: str) -> bool:
    """Whether these gates have passed on this commit's code before."""
    key = trees.code_key(project.git, commit)
    with project.reading() as db:
        return plan.fingerprint in verdicts.passed_on(db, key)


def script_of(gate: GateSettings) -> str:
    # A missing folder is the gate's failure to start, not ours.
    return f"cd {shlex.quote(f'./{gate.cwd}')} || exit 127\n{gate.run}"


class Outdated(Exception):
    """The gates were cut short, since their verdict was no longer wanted."""


class GateRunner:
    def __init__(self, plan: GatePlan, sandbox: Sandbox, run: Run | None = None) -> None:
        self._plan, self._sandbox, self._run = plan, sandbox, run
        self._project = sandbox.project
        self._stop = self._project.stop

    @contextmanager
    def cut_short_when(self, outdated: Callable[[], bool]) -> Iterator[None]:
        """Within this block, kill a running gate and raise `Outdated` once `outdated()` is true."""
        self._stop = LinkedCancelToken(self._project.stop, outdated)
        try:
            yield
        finally:
            self._stop = self._project.stop

    def check(self, commit: str, *, since: str | None = None) -> Failure | None:
        """Run the gates up to the first that does not pass.

        A gate with `paths` is skipped if none of them changed `since` that commit.
        """
        git = self._project.git
        concerned = concerned_by(git, self._plan.gates, since, commit)
        for gate in self._plan.gates:
            if since and gate not in concerned:
                self._skip(gate, since, commit)
        if failure := self._run_in_order(concerned, commit):
            return failure
        key = trees.code_key(git, commit)
        with self._project.writing() as db:
            verdicts.record_green(db, key, self._plan.fingerprint)
        return None

    def check_as_far_as(
        self, gate: GateSettings | None, commit: str, control: str
    ) -> Failure | None:
        """Run one gate after those before it, which may build what it needs. None: set-up alone."""
        gates = self._plan.gates
        return self._run_in_order(gates[: gates.index(gate) + 1] if gate else [], commit, control)

    def control(self, gates: list[GateSettings], commit: str, control: str) -> Failure | None:
        """Run set-up and these gates for comparison, which is no verdict on the commit."""
        return self._run_in_order(gates, commit, control)

    def listed(self, gate: GateSettings, commit: str) -> Listed | None:
        """Return the tests that the gate reported on this commit's code, if that is on record."""
        return listed(self._project, self._plan, gate, commit)

    def prepare(self, commit: str) -> Failure | None:
        """Leave nothing in the sandbox but the commit and what set-up makes for it."""
        if self._plan.setup and self._sandbox.set_up_for != commit:
            self._project.log_event(
                EventKind.STAGE, self._plan.setup, self._run, stage=RunStage.SET_UP
            )
        problem = set_up_afresh(self._sandbox, self._plan.setup, commit)
        return self._with_refusals(Failure(Result.COULD_NOT_RUN, problem)) if problem else None

    def run_one(
        self, gate: GateSettings, key: str, *, control: str = "", again: bool = False
    ) -> Failure | None:
        """Run one gate, and record its result under the tree's `key`."""
        remark = f"{'on a second try' if again else ''} {control}".strip()
        self._project.log_event(
            EventKind.STAGE, f"{gate.name} {remark}".strip(), self._run, stage=RunStage.GATES
        )
        log = self._sandbox.new_log(f"gate {gate.name}")
        ended, results = self._observe(gate, log)
        result = result_of(gate, ended)
        if again and result is Result.PASSED:
            result = Result.FLAKY
        details = {"gate": gate.name, "result": result, "seconds": ended.seconds, "log": str(log)}
        passed = result in (Result.PASSED, Result.FLAKY)
        row = ListRow(results.pack(), is_green=passed)
        with self._project.writing() as db:
            result_lists.put(db, key, gate_key(self._plan, gate), row)
            verdicts.record_result(
                db, run_id=self._run and self._run.id, tree=key, control=control or None, **details
            )
        words = f"{result.words} {remark}".strip()
        message = f"{gate.name}: {words} ({format_duration(ended.seconds)})"
        self._project.log_event(EventKind.GATE, message, self._run, **details)
        failed = list(dict.fromkeys(map(str, results.having(Status.FAILED))))
        if passed:
            return None
        failure = failure_of(gate, result, ended.status, log, failed)
        return self._with_refusals(replace(failure, difference=ended.runaway))

    def _with_refusals(self, failure: Failure) -> Failure:
        return replace(failure, refused=self._sandbox.refusals.latest)

    def _observe(self, gate: GateSettings, log: Path) -> tuple[Exit, Results]:
        script = script_of(gate)
        with observing(self._sandbox, gate, log) as observation:
            ended = self._sandbox.run_script(
                script, log=log, timeout=gate.timeout, stop=self._stop, env=observation.variables
            )
            if ended.cut is KillReason.STOPPED:
                raise Outdated
            return ended, observation.results()

    def _skip(self, gate: GateSettings, since: str, commit: str) -> None:
        skipped = f"{gate.name}: skipped, since none of its `paths` changed"
        self._project.log_event(EventKind.GATE_SKIPPED, skipped, self._run, gate=gate.name)
        old, new = (trees.code_key(self._project.git, it) for it in (since, commit))
        with self._project.writing() as db:
            result_lists.carry_over(db, gate_key(self._plan, gate), old, new)

    def _run_in_order(
        self, gates: list[GateSettings], commit: str, control: str = ""
    ) -> Failure | None:
        """Run set-up and the gates, with one retry each: that costs less than a needless repair."""
        tried: list[GateSettings | None] = []
        while True:
            failure = self.prepare(commit) or self._run_each(gates, commit, control, tried)
            if not failure or not self._earns_second_try(failure, tried):
                return failure
            tried.append(failure.gate)

    def _run_each(
        self, gates: list[GateSettings], commit: str, control: str, tried: list[GateSettings | None]
    ) -> Failure | None:
        """Run the gates, retrying in place unless the first try changed set-up's output."""
        sandbox, key = self._sandbox, trees.code_key(self._project.git, commit)
        with gate_slot(self._project):
            for position, gate in enumerate(gates):
                built = []
                if position:  # a gate that reformats files must not change what the next one tests
                    sandbox.worktree.undo_edits(commit)
                    built = sandbox.worktree.untracked()
                failure = self.run_one(gate, key, control=control, again=[gate] == tried[-1:])
                if failure and self._earns_second_try(failure, tried):
                    sandbox.worktree.reset(commit, keep=built)
                    if is_as_set_up(sandbox):
                        tried.append(gate)
                        failure = self.run_one(gate, key, control=control, again=True)
                if failure:
                    return failure
        return None

    def _earns_second_try(self, failure: Failure, tried: list[GateSettings | None]) -> bool:
        # A change that hangs is likely to hang again, but a slow baseline would stop all work.
        doubtful = (Result.FAILED,) if self._run else (Result.FAILED, Result.TIMED_OUT)
        return failure.gate not in tried and (failure.gate is None or failure.result in doubtful)
