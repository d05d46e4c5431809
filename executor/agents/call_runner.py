"""Run one call of an agent in its sandbox, and work out whether it ended in a fault."""

from dataclasses import dataclass, replace
from pathlib import Path

from executor.agents.protocol import Agent, AgentCall, Reply, Request
from executor.agents.silent_calls import SilencePolicy
from executor.agents.watchdog import Watchdog
from executor.outcome import STOPPED, Cause, RunResult, failed, interrupted
from executor.process.output import end_of
from executor.process.running import Exit, KillReason
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.sweep import sweep_orphans
from storage.ledger.events import EventKind
from storage.ledger.runs import Run

DENIALS_SHOWN = 5
DIED_ASLEEP = interrupted(Cause.CRASH, "The agent did not survive a sleep or a stop.")


class SessionLost(Exception):
    """The program no longer has the session that it was asked to resume, or cannot resume."""


@dataclass
class CallRunner:
    """Starts an agent's program for one request, and follows it until it exits."""

    agent: Agent
    sandbox: Sandbox
    env: dict[str, str]
    silence: SilencePolicy
    for_run: Run | None

    def run(self, request: Request) -> tuple[Reply, Exit, str | None]:
        """Return the reply, with this call's usage alone, the exit, and the session to resume."""
        sandbox, settings = self.sandbox, self.sandbox.project.settings
        log = sandbox.new_log(request.phase)
        prompt_file = log.with_suffix(".prompt")
        prompt_file.write_text(request.prompt, encoding="utf-8", errors="replace")
        sweep_orphans(sandbox.project)
        call = self.agent.begin(request, sandbox)
        watchdog = Watchdog(call, sandbox, self.for_run, is_worker=not request.read_only)
        ended = sandbox.run(
            call.argv,
            log=log,
            timeout=settings.timeout,
            idle_timeout=settings.idle_timeout,
            env=self.env | call.env | {"VC_PHASE": request.phase},
            let_through=self.agent.variables,
            stdin=prompt_file,
            listener=watchdog,
            read_only=call.read_only,
            stop_signal=call.stop_signal,
            agent=self.agent.name,
        )
        ended_itself = ended.cut in (None, KillReason.LINGERED) and not ended.runaway
        if request.session and call.session is None and ended_itself:
            raise SessionLost
        reply = call.reply(ended.status)
        reply = replace(reply, usage=reply.usage.beyond(request.counted))
        self._warn(call, reply)
        if watchdog.went_in_circles and ended.cut is KillReason.LINGERED and not call.finished:
            circling = f"The agent kept repeating itself, and changed nothing: {call.last_action}"
            fault: RunResult | None = failed(Cause.STALLED, circling)
        else:
            fault = self._fault(call, reply, ended, log)
        return replace(reply, fault=fault), ended, call.session or request.session

    def _fault(self, call: AgentCall, reply: Reply, ended: Exit, log: Path) -> RunResult | None:
        """Return the call's fault, if any. What an agent said before we killed it is no result."""
        if ended.runaway:
            return failed(Cause.AGENT_ERROR, ended.runaway)
        if ended.cut is KillReason.STOPPED:
            return STOPPED
        if ended.cut in (KillReason.TIMED_OUT, KillReason.STALLED):
            return self.silence.for_limit(call, ended.cut)
        if call.is_silent and not (reply.fault or (reply.answer or "").strip()):
            return self.silence.for_empty_answer(reply.usage)
        if reply.fault is None or reply.fault.passes or reply.fault.cause is Cause.LOGIN:
            return reply.fault
        if ended.slept and ended.by_signal and not ended.cut:
            return DIED_ASLEEP
        return replace(reply.fault, detail=f"{reply.fault.detail}\n{end_of(log, 1000)}".strip())

    def _warn(self, call: AgentCall, reply: Reply) -> None:
        name, project = self.agent.name, self.sandbox.project
        if denied := list(dict.fromkeys(call.denied)):
            more = f" and {len(denied) - DENIALS_SHOWN} more" if denied[DENIALS_SHOWN:] else ""
            words = f"{name} was denied permission for {'; '.join(denied[:DENIALS_SHOWN])}{more}"
            project.log_event(EventKind.WARNING, words, self.for_run, permission_denials=denied)
        if reply.cost_is_estimate:
            words = f"{name} ended without giving its cost, which is estimated from its tokens."
            project.log_event(EventKind.WARNING, words, self.for_run)
