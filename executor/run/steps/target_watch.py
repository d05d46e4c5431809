"""Detect an unconfined agent or gate moving the target, which never counts as a landing."""

from collections.abc import Iterator
from contextlib import contextmanager

from executor.concurrency.locks import Lock
from executor.landing.target import Commit
from executor.outcome import Cause, EndRun, failed
from executor.run.state import RunState
from executor.sandbox.confinement import why_unconfined
from storage.git import Git
from storage.ledger import runs
from storage.ledger.runs import Run


@contextmanager
def watch_target(job: RunState) -> Iterator[None]:
    """Report changes to the target during the block, and undo those that the sandbox made."""
    if not why_unconfined(job.project):
        yield
        return
    target = job.shift.target
    before = target.tip()
    try:
        yield
    finally:
        with job.project.lock(Lock.LANDING):
            if (now := target.tip()) != before:
                _report_losses(job, target.only_in(before, now))
                _undo_additions(job, target.only_in(now, before))


def _report_losses(job: RunState, gone: list[Commit]) -> None:
    """Warn of lost landings. One that was accepted, replayed or removed by us is not lost."""
    target = job.shift.target
    wanted = (run for run in _runs_of(job, gone) if not (run.accepted_at or run.withdrawn_at))
    unaccepted = {run.commit_id for run in wanted}
    for commit in gone:
        if commit.id in unaccepted:
            loss = f'{target.name} lost the landing "{commit.subject}"'
            job.warn(f"{loss}, {commit.id}. It will be put back.")


def _undo_additions(job: RunState, added: list[Commit]) -> None:
    """Take this sandbox's commits off the target. Leave others: a person may have made them."""
    target, landed = job.shift.target, {run.commit_id for run in _runs_of(job, added)}
    if not (foreign := [commit for commit in added if commit.id not in landed]):
        return
    listing = ", ".join(f'{commit.id[:8]} "{commit.subject}"' for commit in foreign)
    warning = f"{target.name} got commits that vc did not land: {listing}."
    own = _made_in_the_sandbox(job, foreign)
    if not own:
        job.warn(f"{warning} They stay, since you may have made them.")
    elif own == added[-len(own) :] and target.swap(own[-1].id, f"{own[0].id}^"):
        job.warn(f"{warning} Those made in the sandbox were taken off again.")
    else:
        job.warn(f"{warning} Others lie on top of them, so they stay. Revert them.")
        raise EndRun(failed(Cause.AGENT_ERROR, f"It committed on {target.name} itself."))


def _made_in_the_sandbox(job: RunState, commits: list[Commit]) -> list[Commit]:
    git = Git(job.project.root).with_env(GIT_DIR=str(job.sandbox.worktree.git_dir))
    moves = git.attempt("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs").output
    visits = ("checkout", "reset")
    entries = (line.partition(" ") for line in moves.split("\n"))
    made = {commit for commit, _, how in entries if how and not how.startswith(visits)}
    return [commit for commit in commits if commit.id in made or commit.run_id == job.run.id]


def _runs_of(job: RunState, commits: list[Commit]) -> list[Run]:
    """Return the runs that these commits name. Only the ledger proves what each really landed."""
    with job.project.reading() as db:
        return runs.with_ids(db, [commit.run_id for commit in commits if commit.run_id])
