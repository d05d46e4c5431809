"""Describe a run's result, for the terminal and for the issue."""

from dataclasses import replace

from executor.landing.duplicates import MERGED_INTO, SETTLED_BY
from executor.outcome import Cause, Outcome, RunResult
from storage.ledger.discoveries import DiscoveryRow, Fate
from storage.ledger.runs import Run
from storage.workspace import USUAL_LOGS

_FATES = {
    Fate.FILED: "Filed {id}: {title}",
    Fate.POSSIBLE_DUPLICATE: "Filed {id}, a possible duplicate: {title}",
    Fate.OVER_LIMIT: "Not filed, over {reason}: {title}",
    Fate.REGRESSION: "Filed {id}, a possible regression: {title}",
    Fate.DUPLICATE: "Folded into {id}: {title}",
    Fate.REJECTED: "Not filed, since {id} was turned down: {title}",
    Fate.FIXED: "Not filed, since {id} has just fixed it: {title}",
    Fate.REPEATED: "Not filed a third time, after {id}: {title}",
    Fate.INTERRUPTED: "Not filed, since the run was cut short: {title}",
}


def describe(run: Run, ending: RunResult, logs: str = USUAL_LOGS) -> str:
    lines = [_headline(run, ending) + (f": {ending.detail}" if ending.detail else "")]
    if run.saved_ref:
        lines.append(f"Its work is kept: git show {run.saved_ref}")
    if ending.outcome is Outcome.FAILED:
        lines.append(f"Its logs are in {logs}/{run.id}/")
    return "\n".join(lines)


def summarize(run: Run, ending: RunResult, logs: str = USUAL_LOGS) -> str:
    """Describe the result by its first line. A held run's question is given in full."""
    first, *rest = ending.detail.split("\n")
    if ending.outcome is Outcome.HELD:
        return describe(run, ending)
    last_line = f" {rest[-1][:200]}" if rest and ending.cause is Cause.AGENT_ERROR else ""
    return describe(run, replace(ending, detail=first.rstrip(":") + last_line), logs)


def next_step_hint(issue_id: str, ending: RunResult) -> str:
    if ending.cause is Cause.QUESTION:
        return f"Answer with: vc retry {issue_id} -m 'your answer'"
    if ending.outcome is Outcome.HELD:
        return f"Read it with `vc diff {issue_id}`, then `vc approve` or `vc reject` it."
    return f"See `vc show {issue_id}`, and hand it back with: vc retry {issue_id}"


def describe_discovery(sighting: DiscoveryRow) -> str:
    return _FATES[Fate(sighting.fate)].format(
        id=sighting.issue_id, title=sighting.title, reason=sighting.reason
    )


def describe_merge(run: Run, url: str, base: str) -> str:
    part = " in part" if run.intended_outcome == Outcome.PARTIAL else ""
    caveat = "" if run.gates_passed else " (unverified)"
    verb = "Undone" if run.is_undo else "Landed"
    return f"{verb} on {base}{part} by {run.id}{caveat}: {url} was merged."


def _headline(run: Run, result: RunResult) -> str:
    caveat = "" if run.gates_passed else " (unverified)"
    if run.commit_id and run.is_undo:
        return f"Undone on {run.target} by {run.id}{caveat}"
    if run.commit_id:
        part = " in part" if result.outcome is Outcome.PARTIAL else ""
        proof = " (proven: its tests fail without the fix)" if run.proven else ""
        return f"Landed on {run.target}{part} by {run.id}{caveat}{proof}"
    if result.duplicate_of:
        opening = MERGED_INTO if result.is_merged else SETTLED_BY
        return f"{opening.format(id=result.duplicate_of)}{run.id}{caveat}"
    if result.outcome is Outcome.ALREADY_DONE:
        return f"Already done, says {run.id}{caveat}"
    return result.outcome.capitalize() + (f" ({result.cause})" if result.cause else "")
