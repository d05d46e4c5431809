"""The mutable state that the steps of a run share."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from executor import backlog
from executor.agents.answers import A
from executor.agents.conversation import Conversation
from executor.agents.protocol import Agent, Phase
from executor.agents.report import Report
from executor.gates.runner import GateRunner
from executor.gates.verdict import Failure
from executor.landing.guard import Change
from executor.outcome import Cause, EndRun, Outcome, interrupted
from executor.project import Project
from executor.run.changed_tests import ChangedTests
from executor.run.context import ExecutorContext
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.removal import write_afresh
from executor.sandbox.sandbox import Sandbox
from executor.supervisor.assessment import Assessment
from executor.supervisor.review import Review
from executor.trees import Merge
from storage.database import Connection
from storage.errors import UnreadableFile
from storage.ledger import assessments, runs, transitions
from storage.ledger.events import EventKind
from storage.ledger.evidence import Doubt, DoubtKind
from storage.ledger.forge import mirrors
from storage.ledger.runs import Run
from storage.model import Issue

SYNC_SECONDS = 10.0
WAIT_SECONDS = 0.5
SILENT_SUCCESS = Report.model_construct(status="completed", summary="", discovered=[])


class RepairNeeded(Exception):
    """The change cannot land as it is, and its agent may be able to fix it."""

    def __init__(self, cause: Cause, explanation: str, failure: Failure | None = None) -> None:
        super().__init__(explanation)
        self.cause, self.explanation, self.failure = cause, explanation, failure


@dataclass
class RunState:
    shift: ExecutorContext
    run: Run
    issue: Issue
    sandbox: Sandbox
    variables: dict[str, str]  # environment variables for every agent of this run
    gates: GateRunner
    parent: str  # the commit of the target that the change is built on
    draft: str  # a commit that holds the change so far
    repairs_left: int
    until_settled: ExitStack  # closed after the run is finished, so it outlasts the sandbox
    report: Report = SILENT_SUCCESS
    advice: str = ""
    conflict: Merge | None = None  # the last one that was handed to the agent
    # What the latest commit does to protected paths, which only a person can let in.
    findings: dict[str, Cause] = field(default_factory=dict)
    _change: Change | None = field(default=None, init=False)

    @property
    def project(self) -> Project:
        return self.shift.project

    @property
    def is_manual(self) -> bool:
        """Whether the run has no agent, so that none need be installed."""
        return self.run.is_manual

    @property
    def is_reviewed(self) -> bool:
        if self.is_manual:  # it has no agent, and none need be installed
            return False
        return bool(self.supervisor and self.project.settings.supervisor.review)

    @property
    def has_change(self) -> bool:
        return self.draft != self.parent

    @property
    def intended_outcome(self) -> Outcome:
        return Outcome.PARTIAL if self.report.status == "partial" else Outcome.LANDED

    @property
    def objections(self) -> list[str]:
        """Why the latest commit may not land without a person, as things stand."""
        return [*self.changed_tests.objections(), *self.findings]

    @cached_property
    def changed_tests(self) -> ChangedTests:
        """A person's own word lets a change in, though its doubts are still recorded."""
        policy = self.project.settings.guard.changed_tests
        return ChangedTests("allow" if self.is_manual else policy)

    @cached_property
    def worker(self) -> Conversation:
        agent = self.shift.agents.named(self.run.agent)
        return Conversation(agent, self.sandbox, self.run, self.variables)

    @cached_property
    def supervisor(self) -> Agent | None:
        return self.shift.agents.supervisor_for(self.worker.agent)

    def change_to(self, commit: str) -> Change:
        """Compare the parent with a commit. Steps share the result, with all that it has read."""
        known = self._change
        if not known or (known.old.commit, known.new.commit) != (self.parent, commit):
            known = self._change = Change(self.project.git, self.parent, commit)
        return known

    @contextmanager
    def recording(self) -> Iterator[Connection]:
        """Open a transaction for changing this run's row. It raises if the run has been ended."""
        with self.project.writing() as db:
            backlog.require_running(db, self.run)
            yield db

    def record(self, **columns: Any) -> None:
        """Set any columns. Kept for released callers; steps use `recording`."""
        with self.recording() as db:
            runs.update(db, self.run.id, **columns)

    def record_evidence(
        self, kind: DoubtKind, doubts: Iterable[str] = (), *, shown: str = ""
    ) -> None:
        """Record a check's doubts or, with none, what it showed, in place of its earlier result."""
        details = list(doubts)  # a generator's work must not happen inside the transaction
        with self.recording() as db:
            transitions.record_evidence(db, self.run.id, kind, details, shown=shown)

    def doubt_tests(self, kind: DoubtKind, doubts: list[str], *, shown: str = "") -> None:
        """Like `record_evidence`, for the kinds of doubt that can keep a change from landing."""
        if doubts or shown or self.changed_tests.doubts.get(kind):
            self.record_evidence(kind, doubts, shown=shown)
        self.changed_tests.doubts[kind] = doubts

    def doubts(self) -> list[Doubt]:
        """Return the doubts recorded so far, which `run`, read at the claim, does not have."""
        with self.project.reading() as db:
            return runs.get(db, self.run.id).doubts

    def amend_report(self, report: Report) -> None:
        self.report = self.report.amended(report)
        self.record_report()

    def record_report(self) -> None:
        """Store the report, with a stand-in if it lacks the summary that parsing requires."""
        summary = self.report.summary or "The agent gave no report."
        report = self.report.model_copy(update={"summary": summary})
        with self.recording() as db:
            transitions.record_report(db, self.run.id, report.model_dump_json())

    def consult(self, phase: Phase, prompt: str, shape: type[A]) -> A:
        """Ask the supervisor in a new session, so that no earlier answer sways this one."""
        assert self.supervisor is not None
        self.log_event(EventKind.AGENT, f"{self.supervisor.name} is asked to {phase}", phase=phase)
        conversation = Conversation(self.supervisor, self.sandbox, self.run, self.variables)
        return conversation.consult(phase, prompt, shape)

    def record_opinion(self, phase: Phase, opinion: Assessment | Review, *, about: str) -> None:
        with self.project.writing() as db:
            answer = opinion.model_dump_json()
            assessments.record(db, self.run.id, phase, opinion.verdict, answer, about)

    def check_claim(self) -> None:
        """End the run if a person has taken, rewritten or held back its issue."""
        with self.project.reading() as db:
            backlog.require_running(db, self.run)
            why = backlog.why_superseded(db, self.run)
        if why:
            raise EndRun(interrupted(Cause.SUPERSEDED, why))

    def sync_with_forge(self) -> None:
        """Give a forge a moment to say that its issue is no longer wanted. Hold no lock."""
        if mirrors.of(self.issue):
            self.project.syncs.ask()
            self.project.syncs.wait(SYNC_SECONDS, self.project.stop)

    def refresh_tracker(self) -> str | None:
        """Import the issue file, which a pull may have changed. Return why not, if unreadable."""
        try:
            self.project.session.refresh()
        except UnreadableFile as error:
            if not self.project.is_shared:  # one clone's file must not hold up every machine
                return str(error)
        return None

    def await_tracker(self) -> None:
        """Wait out a conflict in the issue file, whose other side may change this very issue."""
        logged = None
        while fault := self.refresh_tracker():
            if fault != logged:
                self.log_event(EventKind.WAITING, f"The run waits. {fault}")
                logged = fault
            self.project.stop.sleep(WAIT_SECONDS)

    def log_event(self, kind: EventKind, message: str, **data: Any) -> None:
        self.project.log_event(kind, message, self.run, **data)

    def warn(self, message: str) -> None:
        self.project.warn(message, self.run)


@contextmanager
def open_run(
    shift: ExecutorContext, run: Run, issue: Issue, until_settled: ExitStack
) -> Iterator[RunState]:
    """Open the run's sandbox on the target's tip, and yield its state."""
    project, tip = shift.project, shift.target.fresh_tip()
    project.log_event(EventKind.RUN_STARTED, f"{issue.title} (attempt {run.attempt})", run)
    spare, setup = shift.spare, shift.plan.setup
    opening = spare.open(project, tip) if spare else open_sandbox(project, run.id, tip, setup)
    with opening as sandbox:
        issue_file = sandbox.scratch / "issue.json"
        write_afresh(issue_file, json.dumps(issue.fields).encode())
        variables = {
            "VC_ISSUE_ID": issue.id,
            "VC_RUN_ID": run.id,
            "VC_ATTEMPT": str(run.attempt),
            "VC_ISSUE_FILE": str(issue_file),
        }
        yield RunState(
            shift,
            run,
            issue,
            sandbox,
            variables,
            gates=GateRunner(shift.plan, sandbox, run),
            until_settled=until_settled,
            parent=tip,
            draft=tip,
            repairs_left=project.settings.repairs,
        )
