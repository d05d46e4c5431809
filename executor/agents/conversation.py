"""Asking an agent something in a sandbox, and putting the call in the ledger."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic

from executor.agents.answers import A, Answer, InvalidAnswer, read_answer
from executor.agents.login_retry import retrying_login
from executor.agents.pricing import BYTES_A_TOKEN
from executor.agents.protocol import Agent, AgentCall, Phase, Reply, Request
from executor.agents.silent_calls import SilencePolicy
from executor.agents.watchdog import Watchdog
from executor.outcome import STOPPED, Cause, EndRun, RunResult, failed, interrupted
from executor.process.output import end_of
from executor.process.running import Exit, KillReason
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.sweep import sweep_orphans
from storage.ledger import calls, runs
from storage.ledger.calls import Usage
from storage.ledger.events import EventKind
from storage.ledger.runs import Run

SLIGHT_SECONDS, SLIGHT_BYTES = 30, 1000
DENIALS_SHOWN = 5
ASK_AGAIN = """\
Your answer could not be used: {problem}.
Do no more work. Give the answer again, about what you really did and found."""
DIED_ASLEEP = interrupted(Cause.CRASH, "The agent did not survive a sleep or a stop.")


@dataclass(frozen=True)
class _Heard(Generic[A]):
    answer: A | None
    problem: str | None = None


class _SessionLost(Exception):
    """The program no longer has the session that it was asked to resume, or cannot resume."""


class Conversation:
    """The calls of one agent in one sandbox. Each call resumes the session of the one before."""

    def __init__(
        self, agent: Agent, sandbox: Sandbox, run: Run | None, env: dict[str, str]
    ) -> None:
        self.agent = agent
        self.session: str | None = None
        self.was_trivial = False
        self.answer_before_fault: Answer | None = None  # no result, but it may hold discoveries
        self._sandbox, self._run, self._env = sandbox, run, env
        self._project = sandbox.project
        self._blame = SilencePolicy(sandbox.project, run)

    def ask(
        self, phase: Phase, prompt: str, shape: type[A], *, if_resumed: str | None = None
    ) -> A | None:
        """The agent's answer, or None from a command that just exited 0. A fault ends the run.

        `prompt` stands alone. `if_resumed` is said instead to an agent that remembers the rest.
        """
        heard = self._say(phase, prompt, if_resumed or prompt, shape)
        if heard.problem:
            self._project.log_event(EventKind.AGENT, f"Asking again: {heard.problem}", self._run)
            again = ASK_AGAIN.format(problem=heard.problem)
            first, heard = heard, self._say(phase, f"{prompt}\n\n{again}", again, shape)
            if heard.answer is None:
                problem = heard.problem or first.problem
                raise EndRun(failed(Cause.INVALID_REPORT, f"The report is no good: {problem}."))
        return heard.answer

    def consult(self, phase: Phase, prompt: str, shape: type[A]) -> A:
        """As `ask`, where silence is no answer."""
        if answer := self.ask(phase, prompt, shape):
            return answer
        raise EndRun(failed(Cause.INVALID_REPORT, f"{self.agent.name} gave no answer."))

    def _say(self, phase: Phase, prompt: str, if_resumed: str, shape: type[A]) -> _Heard[A]:
        if_resumed = if_resumed if self.session else prompt  # a refused call may open a session
        return retrying_login(self._blame)(self._resume_or_begin, phase, prompt, if_resumed, shape)

    def _resume_or_begin(
        self, phase: Phase, prompt: str, if_resumed: str, shape: type[A]
    ) -> _Heard[A]:
        if self.session:
            try:
                return self._call(phase, if_resumed, shape)
            except _SessionLost:
                lost = f"{self.agent.name} cannot resume its session, and starts a new one"
                self._project.log_event(EventKind.AGENT, lost, self._run)
                self.session = None
        return self._call(phase, prompt, shape)

    def _call(self, phase: Phase, prompt: str, shape: type[A]) -> _Heard[A]:
        self._project.stop.check()
        with self._project.reading() as db:
            counted = calls.usage_of_session(db, self.session)
        prompt = f"{prompt.rstrip()} {self.agent.how_to_answer}\n"
        request = Request(phase, prompt, shape, self.session, counted, self._budget())
        reply, ended = self._run_turn(request)
        heard: _Heard[A] = _Heard(None)
        if not reply.by_exit_status and ended.cut in (None, KillReason.LINGERED):
            try:
                heard = _Heard(read_answer(shape, reply.answer))
            except InvalidAnswer as problem:
                heard = _Heard(None, str(problem))
        self.was_trivial = _is_slight(reply.usage.after(counted), ended)
        self._record(request, reply, ended, valid=heard.answer is not None)
        self._blame.has_answered |= reply.fault is None
        if reply.fault:
            self.answer_before_fault = heard.answer
            raise EndRun(reply.fault)
        return heard

    def _budget(self) -> float | None:
        """What is left of the run's own cap. With nothing left, the run fails."""
        cap = self._project.settings.max_run_cost
        if cap is None or self._run is None:
            return cap
        with self._project.reading() as db:
            spent = runs.get(db, self._run.id).cost_usd or 0
        if spent >= cap:
            over = f"The run has spent ${spent:.2f}, and `max_run_cost` is ${cap:.2f}."
            raise EndRun(failed(Cause.AGENT_ERROR, over))
        return cap - spent

    def _run_turn(self, request: Request) -> tuple[Reply, Exit]:
        """The reply's usage is that of this call alone."""
        sandbox, settings = self._sandbox, self._project.settings
        log = sandbox.new_log(request.phase)
        prompt_file = log.with_suffix(".prompt")
        prompt_file.write_text(request.prompt, encoding="utf-8", errors="replace")
        sweep_orphans(self._project)
        turn = self.agent.begin(request, sandbox)
        watchdog = Watchdog(turn, sandbox, self._run, is_worker=not request.read_only)
        ended = sandbox.run(
            turn.argv,
            log=log,
            timeout=settings.timeout,
            idle_timeout=settings.idle_timeout,
            env=self._env | turn.env | {"VC_PHASE": request.phase},
            let_through=self.agent.variables,
            stdin=prompt_file,
            listener=watchdog,
            read_only=turn.read_only,
            stop_signal=turn.stop_signal,
        )
        ended_itself = ended.cut in (None, KillReason.LINGERED) and not ended.runaway
        if request.session and turn.session is None and ended_itself:
            raise _SessionLost
        self.session = turn.session or request.session
        reply = turn.reply(ended.status)
        reply = replace(reply, usage=reply.usage.beyond(request.counted))
        self._warn(turn, reply)
        if watchdog.went_in_circles and ended.cut is KillReason.LINGERED and not turn.finished:
            circling = f"The agent kept repeating itself, and changed nothing: {turn.last_action}"
            return replace(reply, fault=failed(Cause.STALLED, circling)), ended
        return replace(reply, fault=self._fault(turn, reply, ended, log)), ended

    def _fault(self, turn: AgentCall, reply: Reply, ended: Exit, log: Path) -> RunResult | None:
        """Whatever an agent had said when we cut it off is unfinished, and never a result."""
        if ended.runaway:
            return failed(Cause.AGENT_ERROR, ended.runaway)
        if ended.cut is KillReason.STOPPED:
            return STOPPED
        if ended.cut in (KillReason.TIMED_OUT, KillReason.STALLED):
            return self._blame.for_limit(turn, ended.cut)
        if turn.is_silent and not (reply.fault or (reply.answer or "").strip()):
            return self._blame.for_empty_answer(reply.usage)
        if reply.fault is None or reply.fault.passes or reply.fault.cause is Cause.LOGIN:
            return reply.fault
        if ended.slept and ended.by_signal and not ended.cut:
            return DIED_ASLEEP
        return replace(reply.fault, detail=f"{reply.fault.detail}\n{end_of(log, 1000)}".strip())

    def _warn(self, turn: AgentCall, reply: Reply) -> None:
        name = self.agent.name
        if denied := list(dict.fromkeys(turn.denied)):
            more = f" and {len(denied) - DENIALS_SHOWN} more" if denied[DENIALS_SHOWN:] else ""
            words = f"{name} was denied permission for {'; '.join(denied[:DENIALS_SHOWN])}{more}"
            self._project.log_event(EventKind.WARNING, words, self._run, permission_denials=denied)
        if reply.cost_is_estimate:
            words = f"{name} ended without giving its cost, which is estimated from its tokens."
            self._project.log_event(EventKind.WARNING, words, self._run)

    def _record(self, request: Request, reply: Reply, ended: Exit, *, valid: bool) -> None:
        with self._project.writing() as db:
            calls.record(
                db,
                self._run.id if self._run else None,
                reply.usage,
                phase=request.phase,
                agent=self.agent.name,
                session_id=self.session,
                seconds=ended.seconds,
                output_bytes=ended.output_bytes,
                answer_bytes=len((reply.answer or "").encode()),
                valid=valid,
            )


def _is_slight(usage: Usage, ended: Exit) -> bool:
    """An agent program's own events are bulky, so where tokens are known, those count instead."""
    tokens = usage.output_tokens
    said = ended.output_bytes if tokens is None else tokens * BYTES_A_TOKEN
    return ended.seconds < SLIGHT_SECONDS and said < SLIGHT_BYTES
