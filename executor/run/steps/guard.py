"""Find what must be taken out of a change, and what a person must see before it lands."""

from executor.landing.guard import judge
from executor.outcome import Cause
from executor.run.state import RepairNeeded, RunState
from executor.sandbox.copying import files_to_copy
from storage.ledger.evidence import DoubtKind
from storage.terminal import bulleted

MOST_LISTED = 20
UNFIT = """\
The change holds files that may not land, such as {first}:
{findings}
Take them out of it."""
HELD = """\
A person must look at this change:
{findings}
To land it: `vc approve {issue}`. To take it by hand: `git cherry-pick {ref}`. To let such changes \
in from now on, add the paths to `allow` under [guard] in vc.toml."""


def guard(job: RunState, commit: str) -> None:
    """Send unfit files back. Note protected paths, and the tests that seem to be lost."""
    project, change = job.project, job.change_to(commit)
    found = judge(change, job.shift.plan.gates, project.settings.guard, files_to_copy(project))
    if found.unfit:  # first, so that what a person is asked to let in is clean
        why = UNFIT.format(first=found.unfit[0].path, findings=bulleted(found.unfit, MOST_LISTED))
        raise RepairNeeded(Cause.REJECTED, why)
    if not job.run.is_undo:
        job.doubt_tests(DoubtKind.TESTS_LOST, list(map(str, found.weakened)))
    if not job.is_manual:
        job.findings |= dict.fromkeys(map(str, found.protected), Cause.PROTECTED_PATH)
