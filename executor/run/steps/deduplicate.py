"""Match a run's discoveries against the tracker, so that finishing it files no duplicates."""

from functools import partial

from executor.concurrency.locks import Lock
from executor.discovery.matching import MATCHES, find_matches
from executor.outcome import EndRun, Outcome, RunResult
from executor.run.state import RunState
from executor.supervisor.judgement import Judgement
from storage.ledger import transitions

UNJUDGED = "The discoveries were not judged. {}"


def deduplicate_discoveries(job: RunState, ending: RunResult) -> None:
    found = job.report.discovered
    if not found or ending.outcome is Outcome.INTERRUPTED:
        return
    job.sandbox.worktree.save()  # whatever the judge does to the files is not the worker's
    job.sandbox.open_for_editing(None)
    try:  # held until they are filed, so that another worker's judge is shown them
        job.until_settled.enter_context(job.project.distributed_lock(Lock.DISCOVERY))
    except EndRun as end:
        job.warn(UNJUDGED.format(end.ending.detail))
        return
    matches = find_matches(job.project.session.database, found, partial(_ask, job), job.issue.id)
    with job.recording() as db:
        transitions.record_matches(db, job.run.id, MATCHES.dump_json(matches).decode())


def _ask(job: RunState, prompt: str) -> Judgement | None:
    """Ask the supervisor. Its failure must not change the run's result, which is already known."""
    if not (job.supervisor and job.sandbox.worktree.exists):
        return None
    try:
        return job.consult("judge", prompt, Judgement)
    except EndRun as end:
        job.warn(UNJUDGED.format(end.ending.detail))
        return None
