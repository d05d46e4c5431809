"""Find a commit message that the hooks accept, without touching the change.

First come other forms of the same words, which are free. Then the agent is asked for a message
alone, and last the commit says less.
"""

from collections.abc import Callable, Iterable, Iterator

from executor.agents.report import NOTHING_TO_LAND, Report
from executor.landing.message import Message, kind_of
from executor.landing.rewording import rewordings
from executor.outcome import Cause, EndRun, ManualAction, Outcome, held
from executor.run.state import RepairNeeded, RunState
from executor.run.steps import prompts
from executor.run.steps.message import harmless, message_parts, title_of
from executor.run.steps.target_watch import watch_target
from executor.sandbox.hook_runner import HookRunner, Rejection
from storage.ledger.events import EventKind, RunStage
from storage.terminal import one_line

NO_MESSAGE = """\
The work is done, but the hooks accept no message for it. Change the hook, or `commit_subject` or \
`commit_trailers` in vc.toml, and land it with `vc approve {id}`.
{rejection}
The message was:
{message}"""


def accepted_message(
    job: RunState, runner: HookRunner, tree: str, message: str, trial: Callable[[], None]
) -> str:
    """Return the message as the hooks leave it, or else a reworded one.

    `trial` ends the run if the hooks are at fault, and is called before an agent is paid.
    """
    offers = _Offers(runner)
    if accepted := offers.first_accepted([message]):
        return accepted
    if job.run.errand == ManualAction.SUBMIT and job.report.subject:  # a person's own words
        raise RepairNeeded(Cause.REJECTED, f"{offers.rejections[message]}\nGive another with -m.")
    accepted = offers.first_accepted(_same_words(job, tree))
    if not accepted:
        trial()
        _restage(job, runner, tree)
    while not accepted and job.repairs_left and not job.is_manual:
        has_answered = _ask_agent(job, message, offers.rejections[message])
        _restage(job, runner, tree)
        if not has_answered:
            break
        message = str(message_parts(job, tree, restyle=False))
        accepted = offers.first_accepted(_same_words(job, tree))
    if accepted := accepted or offers.first_accepted(_fewer_words(job, tree)):
        subject = accepted.partition("\n")[0]
        words = f"the hooks wanted another message: {subject}"
        job.log_event(EventKind.STAGE, words, stage=RunStage.COMMIT)
        return accepted
    why = NO_MESSAGE.format(id=job.issue.id, rejection=offers.rejections[message], message=message)
    raise RepairNeeded(Cause.REJECTED, why) if job.is_manual else EndRun(held(Cause.QUESTION, why))


class _Offers:
    """Offers each message to the hooks once, and keeps their answers."""

    def __init__(self, runner: HookRunner) -> None:
        self._runner = runner
        self.rejections: dict[str, Rejection] = {}

    def first_accepted(self, messages: Iterable[Message | str]) -> str | None:
        for message in (it for it in map(str, messages) if it not in self.rejections):
            try:
                return self._runner.judge_message(message)
            except Rejection as rejection:
                self.rejections[message] = rejection
                if rejection.timed_out:
                    break
        return None


def _same_words(job: RunState, tree: str) -> Iterator[Message]:
    """A hook outranks the history's style and `commit_subject`, so the agent's own is offered."""
    styled, unstyled = message_parts(job, tree), message_parts(job, tree, restyle=False)
    yield unstyled
    yield from rewordings(styled, _kind(job))
    if own := one_line(harmless(job.report.subject)):
        yield unstyled._replace(subject=own)


def _fewer_words(job: RunState, tree: str) -> Iterator[Message]:
    """Yield messages with no body, or with the issue's title in place of the subject."""
    whole = message_parts(job, tree)
    titled = [] if job.run.is_undo else [whole._replace(subject=one_line(title_of(job.issue)))]
    for message in (whole._replace(body=""), *titled, *(it._replace(body="") for it in titled)):
        yield from rewordings(message, _kind(job))


def _kind(job: RunState) -> str:
    return "revert" if job.run.is_undo else kind_of(job.issue)


def _ask_agent(job: RunState, message: str, rejection: Rejection) -> bool:
    """Spend a repair round on the message alone. Return whether the agent gave one."""
    job.check_claim()
    job.repairs_left -= 1
    job.log_event(EventKind.REPAIR, f"{job.run.agent} is asked for another commit message")
    prompt = prompts.for_message(job, message, str(rejection))
    try:
        with watch_target(job):
            answer = job.worker.ask("repair", prompt.whole, Report, if_resumed=prompt.if_resumed)
    except EndRun as end:
        if end.ending.outcome is not Outcome.FAILED:
            raise
        job.warn(f"No other commit message came. {end.ending.detail}")  # the change is still good
        return False
    if not answer or answer.status in NOTHING_TO_LAND:
        return False
    reworded = {"subject": answer.subject or job.report.subject, "body": answer.summary}
    job.report = job.report.model_copy(update=reworded)
    job.record_report()
    return True


def _restage(job: RunState, runner: HookRunner, tree: str) -> None:
    """Discard whatever has happened to the files since the change was staged."""
    if failure := job.gates.prepare(job.draft):
        raise RepairNeeded(Cause.GATE, failure.explanation, failure)
    runner.stage(tree, on=job.parent)
