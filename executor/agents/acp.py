"""Drive any agent that speaks the Agent Client Protocol, through `acp_bridge.py`."""

import re
import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from executor.agents import faults
from executor.agents.acp_presets import PRESETS
from executor.agents.acp_usage import Meter
from executor.agents.answer_format import JSON_FORMAT
from executor.agents.pricing import UNKNOWN_BILLING, billing_route
from executor.agents.protocol import AgentCall, Reply, Request, action_in_words
from executor.agents.stream import Action, Activity, Chunk, event_in
from executor.configuration.settings import AgentSettings
from executor.outcome import Cause, RunResult
from executor.sandbox.sandbox import Sandbox
from storage.model import Json

# The flags keep the project's modules, and this folder's, from standing in for the bridge's own.
BRIDGE = (sys.executable, "-E", "-P", str(Path(__file__).with_name("acp_bridge.py")))
AUTH_REQUIRED = -32000
FENCED = re.compile(r"^```(?:json)?\s*\n(\{.*\})\s*\n```\s*\Z", re.MULTILINE | re.DOTALL)
RETRY_NOTICE = re.compile(r"\[Retry \d+/\d+\] (.*)")  # Gemini CLI sends it as a thought
DONE = ("completed", "failed")


class AcpAgent:
    how_to_answer = f"Make your last message one JSON object, and nothing else.\n\n{JSON_FORMAT}"

    def __init__(self, name: str, settings: AgentSettings) -> None:
        self.name, self.settings, self.preset = name, settings, PRESETS[settings.kind]
        self.variables: Sequence[str] = (*self.preset.variables, *settings.pass_env)
        self.billing = billing_route(self.preset.billing, UNKNOWN_BILLING)
        self.knows_cost = settings.prices is not None  # it may report a cost, but need not

    def begin(self, request: Request, sandbox: Sandbox) -> AgentCall:
        settings, flag, model = self.settings, self.preset.model_flag, self.settings.model
        argv = [
            *BRIDGE,
            *([f"--session={request.session}"] if request.session else ()),
            *([f"--model={model}"] if model and not flag else ()),
            *(["--read-only"] if request.read_only else ()),
            *([f"--retry-line={self.preset.retry_line}"] if self.preset.retry_line else ()),
            "--",
            *settings.argv,
            *self.preset.args,
            *((flag, model) if model and flag else ()),
            *settings.args,
        ]
        return _AcpCall(argv, self, request)


def parse_event(event: Json) -> Activity | None:
    """Return what the model said or did in one of the bridge's events."""
    match event:
        case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
            return Chunk(text, event.get("messageId"))
        case {"sessionUpdate": "tool_call" | "tool_call_update", "kind": _, "title": _}:
            return Action(*_tool_and_subject(event))
    return None


class _AcpCall(AgentCall):
    def __init__(self, argv: list[str], agent: AcpAgent, request: Request) -> None:
        preset, prices = agent.preset, agent.settings.prices
        super().__init__(argv, preset.read_only_env if request.read_only else None)
        self.stop_signal = signal.SIGURG  # the bridge cancels the prompt, and others ignore it
        self._agent = agent
        self._meter = Meter(prices, request.counted, gives_totals=preset.gives_totals)
        self._message: list[str] = []
        self._message_id: str | None = None
        self._tool_calls: dict[str, Json] = {}
        self._result: Json = {}
        self._model: str | None = None

    def on_line(self, line: bytes) -> None:
        event = event_in(line)
        self._meter.on_event(event)
        if isinstance(chunk := parse_event(event), Chunk):
            self._on_message(chunk.text, chunk.message_id)
        match event:
            case {"type": "session", "id": str(session)}:
                self.session, self._model = session, event.get("model")
            case {"type": "result" | "error"}:
                self._result, self.finished = event, event.get("stopReason") != "cancelled"
            case {"type": "retry", "error": str(error)}:
                self.retrying = faults.transient_fault(self._agent.name, error)
            case {"type": "denied"}:
                self.denied.append(action_in_words(*_tool_and_subject(event)))
            case {"sessionUpdate": "agent_thought_chunk", "content": {"text": str(text)}}:
                if notice := RETRY_NOTICE.match(text):
                    self.retrying = faults.transient_fault(self._agent.name, notice[1])
                elif not event.get("_meta", {}).get("retry"):
                    self.note_speech()
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                self._on_tool_call(event)

    def reply(self, status: int) -> Reply:
        meter = self._meter
        reply = Reply(usage=meter.usage(), cost_is_estimate=meter.is_estimate, model=self._model)
        if self._result.get("stopReason") != "end_turn":
            return replace(reply, fault=self._fault())
        said = "".join(self._message)
        fenced = FENCED.search(said)
        return replace(reply, answer=fenced[1] if fenced else said)

    def _on_message(self, text: str, message_id: str | None) -> None:
        if message_id != self._message_id:
            self._message, self._message_id = [], message_id
        self._message.append(text)
        if text.strip():
            self.note_speech()

    def _on_tool_call(self, event: Json) -> None:
        """Track a tool call. It counts once done, since opencode first gives only its name."""
        name = event["toolCallId"]
        # Gemini CLI announces no call that it refuses, and only updates it.
        if event["sessionUpdate"] == "tool_call" or name not in self._tool_calls:
            self._tool_calls[name] = {}
            self._message = []  # what it said before acting was no answer
            self.note_speech()
        if self._tool_calls[name].get("status") in DONE:
            return
        call = self._tool_calls[name] = self._tool_calls[name] | event
        is_done = call.get("status") in DONE
        # Where the input is not reported, only the result shows that two calls differ.
        result = [call.get(it) for it in ("locations", "content", "rawOutput")]
        self.note_action(*_tool_and_subject(call), call.get("rawInput") or result, is_new=is_done)
        if is_done:
            self._tool_calls[name] = {"status": call["status"]}

    def _fault(self) -> RunResult:
        name, log_in = self._agent.name, self._agent.preset.log_in
        match self._result:
            case {"code": code} if code == AUTH_REQUIRED:
                return faults.not_logged_in(name, log_in)
            case {"code": code, "message": message, "data": data}:
                error = f"{message} (code {code}{f', {data}' if data else ''})"
                fault = faults.fault_in_error(name, error, log_in)
            case _:
                fault = faults.ended_with(name, self._result.get("stopReason", "no result"))
        is_set_up_wrongly = self.session is None and fault.cause is Cause.AGENT_ERROR
        return faults.never_started(name) if is_set_up_wrongly else fault


def _tool_and_subject(call: Json) -> tuple[str, str]:
    return str(call.get("kind", "other")).capitalize(), str(call.get("title", ""))
