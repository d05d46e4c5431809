"""Tell a gate that is red only in a sandbox from broken code, and name the difference.

Nothing runs in the user's checkout. The gate is tried in the sandbox with the differences taken
away. Those that cannot safely be taken away are looked for in its output.
"""

from executor.gates.differences.candidates import describe, find_candidates
from executor.gates.differences.signs import sign_of_the_place, sign_of_variables
from executor.gates.differences.trial import Trial
from executor.gates.plan import GatePlan
from executor.gates.verdict import Failure, Result
from executor.sandbox.sandbox import Sandbox


def find_difference(sandbox: Sandbox, plan: GatePlan, commit: str, failure: Failure) -> str:
    """Return the difference that makes the gate fail, and its cure, or "" if none is found."""
    if not failure.gate:
        return ""
    place, variables = sign_of_the_place(sandbox, failure), sign_of_variables(sandbox, failure)
    if failure.result is not Result.TIMED_OUT:  # each trial could take as long again
        trial = Trial(sandbox, plan, commit, failure.gate)
        if needed := trial.find_needed(find_candidates(sandbox, plan, commit)):
            return describe(sandbox, needed, place)
    return place or variables
