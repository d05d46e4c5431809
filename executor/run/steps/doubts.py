"""Record the doubts that cost no run: those that a change's text, gates and review give."""

from executor import trees
from executor.agents.registry import is_supervised
from executor.backlog import ACTOR, BASELINE_FAILURE
from executor.gates.verdict import Result
from executor.landing.dependencies import new_dependencies
from executor.landing.special_cases import special_cases
from executor.run.state import RunState
from storage.ledger import runs, transitions, verdicts
from storage.ledger.evidence import DoubtKind
from storage.model import TEXT_FIELDS, Issue

MOST_LISTED = 5
NONE_RAN = "no gate ran on it, since it changes none of their `paths`"
FLAKED = "the gate `{}` failed, and then passed on the same code"
NOT_APPROVED = "the supervisor has not approved this change"
INCOMPLETE = "the supervisor found it incomplete"
NO_REVIEWS = "the supervisor reviews nothing, since vc.toml has `review = false`"


def record_doubts(job: RunState, commit: str) -> None:
    """Record what reading the change shows. It counts as unreviewed until a review says more."""
    change = job.change_to(commit)
    found = {
        DoubtKind.SPECIAL_CASE: special_cases(change, _asked(job.issue)),
        DoubtKind.NEW_DEPENDENCY: new_dependencies(change),
    }
    if _lacks_approval(job):
        reviews = job.project.settings.supervisor.review
        found[DoubtKind.UNREVIEWED] = [NOT_APPROVED if reviews else NO_REVIEWS]
    with job.recording() as db:
        for kind, details in found.items():
            transitions.record_evidence(db, job.run.id, kind, _first_of(details))


def record_gate_doubts(job: RunState) -> None:
    """Record how the draft passed its gates. A flake stays on record, whatever a next try shows."""
    if not (gates := job.shift.plan.gates):
        return  # `Run.doubts` tells that from the lack of a verdict
    tree = trees.code_key(job.project.git, job.draft)
    with job.recording() as db:
        ran, failed = verdicts.results_on(db, tree), verdicts.gates_with(db, tree, Result.FAILED)
        are_skipped = all(gate.paths and gate.name not in ran for gate in gates)
        unverified = [NONE_RAN] if are_skipped else []
        transitions.record_evidence(db, job.run.id, DoubtKind.UNVERIFIED, unverified)
        if flaky := [FLAKED.format(gate.name) for gate in gates if gate.name in failed]:
            transitions.record_evidence(db, job.run.id, DoubtKind.FLAKY, flaky)


def _lacks_approval(job: RunState) -> bool:
    """A person's run has the supervisor of the issue's last agent, and may inherit its approval."""
    settings = job.project.settings
    if not job.is_manual:
        return is_supervised(settings, job.run.agent)
    with job.project.reading() as db:
        agents = [run.agent for run in runs.of_issue(db, job.issue.id) if not run.is_manual]
        is_approved = DoubtKind.UNREVIEWED in runs.get(db, job.run.id).shown
    return not is_approved and is_supervised(settings, agents[-1] if agents else settings.agent)


def _asked(issue: Issue) -> str:
    """Return what people wrote on the issue. A red baseline's issue quotes the tests instead."""
    fields = [] if BASELINE_FAILURE in issue.labels else map(issue.text, TEXT_FIELDS)
    comments = (str(it.get("text")) for it in issue.comments if it.get("author") != ACTOR)
    return "\n".join([*fields, *comments])


def _first_of(details: list[str]) -> list[str]:
    if len(details) <= MOST_LISTED:
        return details
    *first, last = details[:MOST_LISTED]
    return [*first, f"{last} (and {len(details) - MOST_LISTED} more like it)"]
