"""Stop a change that weakens the gates, alters protected paths or holds forbidden files."""

from executor.landing.guard import Change, judge
from executor.outcome import Cause, EndRun, held
from executor.run.state import RepairNeeded, RunState
from executor.sandbox.copying import files_to_copy
from executor.sandbox.worktree import saved_ref
from storage.terminal import bulleted

MOST_LISTED = 20
UNFIT = """\
The change holds files that may not land, such as {first}:
{findings}
Take them out of it."""
HELD = """\
A person must look at this change, on which the gates have not run:
{findings}
To gate it and land it: `vc approve {issue}`. To take it by hand: `git cherry-pick {ref}`. To let \
such changes in from now on, add the paths to `allow` under [guard] in vc.toml."""


def guard(job: RunState, commit: str) -> None:
    project = job.project
    change = Change(project.git, job.parent, commit)
    found = judge(change, job.shift.plan.gates, project.settings.guard, files_to_copy(project))
    if found.unfit:  # first, so that what a person is asked to let in is clean
        why = UNFIT.format(first=found.unfit[0].path, findings=bulleted(found.unfit, MOST_LISTED))
        raise RepairNeeded(Cause.REJECTED, why)
    if (doubts := found.weakened + found.protected) and not job.is_manual:
        cause = Cause.WEAKENED_TESTS if found.weakened else Cause.PROTECTED_PATH
        why = HELD.format(
            findings=bulleted(doubts, MOST_LISTED), ref=saved_ref(job.run.id), issue=job.issue.id
        )
        raise EndRun(held(cause, why))
