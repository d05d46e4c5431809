"""Gather what each prompt of a run is told. What changes least comes first, and the newest last."""

from collections.abc import Sequence
from typing import NamedTuple

from executor.agents import work_prompt as words
from executor.agents.history import requested_changes
from executor.agents.issue_context import issue_context
from executor.agents.markup import paragraphs, section
from executor.agents.project_context import ProjectContext
from executor.gates.plan import GatePlan
from executor.run.state import RunState
from executor.run.steps.conflicts import explain_conflict
from executor.supervisor.assessment import Assessment, assessment_prompt, wording_of
from executor.supervisor.review import Evidence, review_prompt
from storage.ledger import assessments, revisions, runs
from storage.ledger.evidence import DoubtKind
from storage.tracker import lookup


class Prompt(NamedTuple):
    whole: str
    if_resumed: str  # what a session that has had an earlier prompt is sent instead


def for_assessment(job: RunState) -> str:
    return assessment_prompt(paragraphs(_context(job).briefing(), _issue(job)))


def for_work(job: RunState, *, carried: bool, conflicts: Sequence[str] = ()) -> Prompt:
    """`carried` says that the files hold an earlier run's change, with markers in `conflicts`."""
    conflict = explain_conflict(job.project, list(conflicts), job.parent) if conflicts else ""
    start = words.starting_point(conflict) if carried else ""
    whole = _for_worker(job, _issue(job, job.advice, start))
    return Prompt(whole, paragraphs(words.MOVED, whole))


def for_repair(job: RunState, explanation: str) -> Prompt:
    with job.project.reading() as db:
        requested = requested_changes(revisions.pending(db, job.issue.id))
    task = paragraphs(_issue(job, job.advice), words.repair_prompt(explanation, has_rules=True))
    return Prompt(_for_worker(job, task), paragraphs(requested, words.repair_prompt(explanation)))


def for_message(job: RunState, message: str, rejection: str) -> Prompt:
    subjects = job.shift.target.commit_style().subjects
    task = words.message_prompt(message, rejection)
    return Prompt(paragraphs(_issue(job), task, words.report(subjects)), task)


def for_review(job: RunState, diff: str, *, message: str, findings: Sequence[str] = ()) -> str:
    """`message` is the commit's, and `findings` are what the guard holds the change for."""
    with job.project.reading() as db:
        run = runs.get(db, job.run.id)
        assessed = assessments.latest(db, job.issue.id, "assess", wording_of(job.issue))
        original = lookup.find(db, job.report.duplicate_of) if job.report.duplicate_of else None
    left_out = {*job.changed_tests.doubts, DoubtKind.UNREVIEWED}  # shown apart, or about to end
    evidence = Evidence(
        message=message,
        gates=words.commands(job.shift.plan.gates),
        proven=run.proven,
        old_tests_pass=DoubtKind.CHANGED_EXPECTATIONS in run.shown,
        changed_tests=job.changed_tests.details,
        particulars=job.changed_tests.particulars,
        doubts=[str(it) for it in run.doubts if it.kind not in left_out],
        findings=findings,
        risks=Assessment.model_validate_json(assessed).risks if assessed else (),
        original=original,
    )
    briefing = paragraphs(_context(job).briefing(), _issue(job))
    return review_prompt(job.issue, job.report, diff, briefing=briefing, evidence=evidence)


def work_prompt(
    briefing: str,
    plan: GatePlan,
    *asides: str,
    context: ProjectContext | None = None,
    subjects: Sequence[str] = (),
) -> str:
    rules = f"{words.RULES}\n{words.conventions(context)}" if context else words.RULES
    return paragraphs(
        words.OPENING,
        section("Rules", [rules]),
        words.sandbox(plan.gates, plan.setup),
        context.briefing() if context else "",
        briefing,
        *asides,
        words.report(subjects),
    )


def _for_worker(job: RunState, task: str) -> str:
    subjects = job.shift.target.commit_style().subjects
    return work_prompt(task, job.shift.plan, context=_context(job), subjects=subjects)


def _context(job: RunState) -> ProjectContext:
    """Read the tip that the run began on: a later parent may hold changes that have not landed."""
    return ProjectContext(job.project, job.sandbox.made_from or job.parent)


def _issue(job: RunState, *asides: str) -> str:
    with job.project.reading() as db:
        return issue_context(db, job.issue, *asides)
