"""Start a revision from its pull request's branch as it is now, with what people have pushed."""

from collections.abc import Sequence

from executor import trees
from executor.landing import pull_updates
from executor.landing.follow_base import follow_base
from executor.landing.pull_branches import ForgeUnreachable
from executor.outcome import EndRun, outage
from executor.run.state import RunState
from storage.ledger.runs import Run


def merged_with_branch(
    job: RunState, history: Sequence[Run], source: Run, pushed: Run
) -> trees.Merge | None:
    """Merge the branch, and the source's work if it is not there yet, into the latest base.

    That base becomes the run's parent. Return None if the branch cannot be had.
    """
    git, forge = job.project.git, job.shift.forge
    assert forge
    work = source.saved_ref and git.resolve(source.saved_ref)
    included = pull_updates.included_in(git, history, source)
    try:
        head = forge.fetch(pull_updates.branch_for(history, pushed))
    except ForgeUnreachable as fault:
        if not work:
            raise EndRun(outage(str(fault))) from fault
        job.warn(f"It starts from the saved work, and catches up with its branch later. {fault}")
        head = None
    if known := head or included:
        pull_updates.note_included(git, job.run.id, known)
    if not head:
        return None
    forge.base.mark_due()
    follow_base(job.project, job.shift.target)
    job.parent = job.shift.target.tip()
    if work and source.id != pushed.id:
        return pull_updates.work_and_branch_on(git, work, included, head, job.parent)
    return pull_updates.branch_on(git, head, job.parent)
