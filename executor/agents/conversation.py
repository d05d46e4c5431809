"""Ask an agent for a typed answer, resuming its session, and record each call in the ledger."""

from executor.agents.answer_format import JSON_FORMAT, json_format
from executor.agents.answers import A, Answer, InvalidAnswer, read_answer
from executor.agents.call_runner import CallRunner, SessionLost
from executor.agents.login_retry import retrying_login
from executor.agents.markup import paragraphs, section
from executor.agents.pricing import BYTES_A_TOKEN
from executor.agents.protocol import Agent, Phase, Reply, Request
from executor.agents.silent_calls import SilencePolicy
from executor.outcome import Cause, EndRun, failed
from executor.process.running import Exit, KillReason
from executor.sandbox.sandbox import Sandbox
from storage.ledger import calls, runs
from storage.ledger.calls import Usage
from storage.ledger.events import EventKind
from storage.ledger.runs import Run

TRIVIAL_SECONDS, TRIVIAL_BYTES = 30, 1000
ASK_AGAIN = """\
# Answer again

Your answer could not be used: {problem}.
Do no more work. Give the answer again, about what you really did and found."""


class Conversation:
    """The calls of one agent in one sandbox. Each call resumes the session of the one before."""

    def __init__(
        self, agent: Agent, sandbox: Sandbox, run: Run | None, env: dict[str, str]
    ) -> None:
        self.agent = agent
        self.session: str | None = None
        self.model: str | None = None  # the one that last answered, if its program says
        self.was_trivial = False
        self.answer_before_fault: Answer | None = None  # no result, but it may hold discoveries
        self._project, self._run = sandbox.project, run
        self._silence = SilencePolicy(sandbox.project, run)
        self._runner = CallRunner(agent, sandbox, env, self._silence, run)

    def ask(
        self, phase: Phase, prompt: str, shape: type[A], *, if_resumed: str | None = None
    ) -> A | None:
        """Return the answer, or None for a command that only exited 0. A fault ends the run.

        `prompt` must stand alone. `if_resumed` is sent instead when the session is resumed.
        """
        try:
            return self._send(phase, prompt, if_resumed or prompt, shape)
        except InvalidAnswer as invalid:
            problem = str(invalid)
        self._project.log_event(EventKind.AGENT, f"Asking again: {problem}", self._run)
        again = ASK_AGAIN.format(problem=problem)
        try:
            if answer := self._send(phase, f"{prompt}\n\n{again}", again, shape):
                return answer
        except InvalidAnswer as invalid:
            problem = str(invalid)
        raise EndRun(failed(Cause.INVALID_REPORT, f"The report is invalid: {problem}."))

    def consult(self, phase: Phase, prompt: str, shape: type[A]) -> A:
        """Like `ask`, but end the run if there is no answer."""
        if answer := self.ask(phase, prompt, shape):
            return answer
        raise EndRun(failed(Cause.INVALID_REPORT, f"{self.agent.name} gave no answer."))

    def _send(self, phase: Phase, prompt: str, if_resumed: str, shape: type[A]) -> A | None:
        if_resumed = if_resumed if self.session else prompt  # a refused call may open a session
        retrying = retrying_login(self._silence)
        return retrying(self._resume_or_begin, phase, prompt, if_resumed, shape)

    def _resume_or_begin(
        self, phase: Phase, prompt: str, if_resumed: str, shape: type[A]
    ) -> A | None:
        if self.session:
            try:
                return self._call(phase, if_resumed, shape)
            except SessionLost:
                lost = f"{self.agent.name} cannot resume its session, and starts a new one"
                self._project.log_event(EventKind.AGENT, lost, self._run)
                self.session = None
        return self._call(phase, prompt, shape)

    def _call(self, phase: Phase, prompt: str, shape: type[A]) -> A | None:
        self._project.stop.check()
        with self._project.reading() as db:
            counted = calls.usage_of_session(db, self.session)
        prompt = self._completed(prompt, shape)
        request = Request(phase, prompt, shape, self.session, counted, self._budget())
        reply, ended, self.session = self._runner.run(request)
        self.model = reply.model or self.model
        answer, problem = None, None
        if not reply.by_exit_status and ended.cut in (None, KillReason.LINGERED):
            try:
                answer = read_answer(shape, reply.answer)
            except InvalidAnswer as invalid:
                problem = invalid
        self.was_trivial = _is_trivial(reply.usage.after(counted), ended)
        self._record(request, reply, ended, valid=answer is not None)
        self._silence.has_answered |= reply.fault is None
        if reply.fault:
            self.answer_before_fault = answer
            raise EndRun(reply.fault)
        if problem:
            raise problem
        return answer

    def _completed(self, prompt: str, shape: type[A]) -> str:
        """Add what every prompt ends with: `instructions` from vc.toml, and how to answer."""
        instructions = self._project.settings.instructions
        how = self.agent.how_to_answer.replace(JSON_FORMAT, json_format(shape))
        standing = section("The maintainer's standing instructions", [instructions])
        return paragraphs(prompt.rstrip(), standing, section("Your answer", [how])) + "\n"

    def _budget(self) -> float | None:
        """Return what is left of `max_run_cost`. With nothing left, fail the run."""
        cap = self._project.settings.max_run_cost
        if cap is None or self._run is None:
            return cap
        with self._project.reading() as db:
            spent = runs.get(db, self._run.id).cost_usd or 0
        if spent >= cap:
            over = f"The run has spent ${spent:.2f}, and `max_run_cost` is ${cap:.2f}."
            raise EndRun(failed(Cause.AGENT_ERROR, over))
        return cap - spent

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


def _is_trivial(usage: Usage, ended: Exit) -> bool:
    """Whether a call was suspiciously short. Events are bulky, so tokens count where known."""
    tokens = usage.output_tokens
    said = ended.output_bytes if tokens is None else tokens * BYTES_A_TOKEN
    return ended.seconds < TRIVIAL_SECONDS and said < TRIVIAL_BYTES
