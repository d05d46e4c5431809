"""Tell a gate that is red only in a sandbox from broken code, and name the difference.

Nothing runs in the user's checkout. The gate is tried in the sandbox with the differences taken
away. Those that cannot safely be taken away are looked for in its output, and secrets in its code.
"""

from executor.gates.differences.candidates import describe, find_candidates
from executor.gates.differences.secrets import suspect_secrets
from executor.gates.differences.signs import find_sign, sign_of_the_place
from executor.gates.differences.trial import Trial
from executor.gates.plan import GatePlan
from executor.gates.verdict import Failure, Result
from executor.sandbox.sandbox import Sandbox


def find_difference(sandbox: Sandbox, plan: GatePlan, commit: str, failure: Failure) -> str:
    """Return the difference that makes the gate fail, and its cure, or "" if none is found."""
    if not failure.gate:
        return ""
    if failure.result is Result.TIMED_OUT:  # each trial could take as long again
        return find_sign(sandbox, failure) or suspect_secrets(sandbox, failure)
    place, candidates = sign_of_the_place(sandbox, failure), find_candidates(sandbox, plan, commit)
    trial = Trial(sandbox, plan, commit, failure.gate)
    if needed := trial.find_needed(candidates):
        return describe(sandbox, needed, place)
    sign = find_sign(sandbox, failure, candidates, trial.red_log)
    return sign or suspect_secrets(sandbox, failure)
