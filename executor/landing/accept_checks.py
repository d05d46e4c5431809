"""Work out which gates must pass before some landings may be accepted.

Each landing passed its gates on the tree that it made. A replay changes that tree, so the same
gates must pass again, on the tip.
"""

from collections.abc import Mapping

from executor import trees
from executor.errors import ExecutorError, UsageError
from executor.gates.plan import GatePlan, plan_gates
from executor.gates.runner import is_green
from executor.landing.message import UNGATED
from executor.landing.recorded_gates import RecordedGates, get_gates
from executor.landing.target import Commit
from executor.project import Project
from executor.project.store import Store
from storage.database import Connection
from storage.ledger import runs, verdicts

UNKNOWN = """\
"{subject}" is on a tree that its gates have not seen, and there is no record of which they were, \
so nothing was accepted. Name them: `vc accept --gate 'COMMAND'`, or do without: \
`vc accept --no-gates`."""
Check = tuple[Project, GatePlan]
_Group = tuple[Commit, RecordedGates | None]  # the last of the landings that had the same gates


def checks_due(
    project: Project, landings: list[Commit], *, gates_given: bool = False
) -> list[Check]:
    """Return the gates that must run. Raise if some must, and it is not known which.

    They are the landings' own, unless the user has given the project's by flag.
    """
    if gates_given:
        plan = plan_gates(project)
        return [] if is_green(project, plan, landings[-1].id) else [(project, plan)]
    with project.reading() as db:
        groups = _by_gates(db, landings)
    on_tip = _passed_on(project, landings[-1])
    due: dict[str, Check] = {}
    for fingerprints, (last, recorded) in groups.items():
        if not fingerprints:
            continue
        passed = on_tip | _passed_on(project, last) if landings[-1].run_id else on_tip
        if passed.isdisjoint(fingerprints):
            if recorded:
                configured, plan = recorded.applied_to(project)
            else:
                configured, plan = _current_check(project, last, fingerprints)
            due[plan.fingerprint] = configured, plan
    if set(groups) == {()} and not on_tip:
        last, _ = groups[()]
        return [_current_check(project, last, ())]
    return list(due.values())


def carry_verdicts(project: Store, successors: Mapping[str, str], *, despite: str) -> None:
    """Let each commit's successor count as having passed its gates, if just that file differs.

    A verdict ignores `.beads/` at the root anyway. This is for an issue file anywhere else.
    """
    git = project.git
    for old, new in successors.items():
        was, key = trees.code_key(git, old), trees.code_key(git, new)
        if key != was and trees.changed_paths(git, old, new) == [despite]:
            with project.writing() as db:
                for fingerprint in verdicts.passed_on(db, was):
                    verdicts.record_green(db, key, fingerprint)


def _by_gates(db: Connection, landings: list[Commit]) -> dict[tuple[str, ...], _Group]:
    """Group landings by the fingerprints that their gates may have had: none for an unknown run."""
    named = [it.run_id for it in landings if it.run_id]
    ledger = {run.id: run for run in runs.with_ids(db, named)}
    records = {it: get_gates(db, it) for it in {run.executor_id for run in ledger.values()}}
    groups = {}
    for landing in (it for it in landings if f"\n{UNGATED}" not in it.message):
        run = ledger.get(landing.run_id or "")
        if recorded := records[run.executor_id] if run else None:
            fingerprints = [recorded.fingerprint]
        else:
            fingerprints = verdicts.passed_in(db, run.id) if run else []
        groups[tuple(fingerprints)] = landing, recorded
    return groups


def _current_check(project: Project, landing: Commit, fingerprints: tuple[str, ...]) -> Check:
    """Return the current gates if they are the landing's. With no record, vc.toml's will do."""
    refusal = ExecutorError(UNKNOWN.format(subject=landing.subject))
    try:
        plan = plan_gates(project)
    except UsageError as error:
        raise refusal from error
    is_chosen = project.settings.gates is not None or not landing.run_id
    if plan.fingerprint in fingerprints or (is_chosen and not fingerprints):
        return project, plan
    raise refusal


def _passed_on(project: Store, commit: Commit) -> set[str]:
    key = trees.code_key(project.git, commit.id)
    with project.reading() as db:
        return set(verdicts.passed_on(db, key))
