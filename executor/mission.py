"""One run, from its claim to its settlement."""

from functools import partial

from executor.conduct import conduct
from executor.outcome import Ending, Halt
from executor.shift import Shift
from executor.steps.assess import assess
from executor.steps.commit import commit_work
from executor.steps.guard import guard
from executor.steps.hooks import pass_hooks
from executor.steps.job import Job, Setback
from executor.steps.judge import judge_discoveries
from executor.steps.offering import offer
from executor.steps.prove import prove
from executor.steps.queueing import land_in_turn
from executor.steps.review import review
from executor.steps.verify import end_without_change
from executor.steps.vouched import deliver_vouched
from executor.steps.work import repair, work
from storage.ledger.runs import Run
from storage.model import Issue

__all__ = ["conduct", "deliver", "deliver_vouched", "run_mission"]


def run_mission(shift: Shift, run: Run, issue: Issue) -> Ending:
    return conduct(shift, run, issue, _attempt)


def _attempt(job: Job) -> Ending:
    try:
        assess(job)
        job.check_claim()  # set-up and the assessment may have taken minutes
        work(job)
        ending = _deliver_with_repairs(job)
    except Halt as halt:
        ending = halt.ending
    judge_discoveries(job, ending)
    return ending


def _deliver_with_repairs(job: Job) -> Ending:
    while True:
        try:
            return deliver(job)
        except Setback as setback:
            job.check_claim()  # no repair is paid for on an old text
            repair(job, setback)


def deliver(job: Job) -> Ending:
    commit = commit_work(job)
    job.refresh_tracker()
    job.check_claim()  # again at the commit point; here it spares the gates and the review
    if commit is None:
        job.await_tracker()
        return end_without_change(job)
    guard(job, commit)
    change = pass_hooks(job, commit)
    finish = land_in_turn if job.project.settings.land == "commit" else offer
    return finish(job, change, after_gates=[partial(prove, job, change), partial(review, job)])
