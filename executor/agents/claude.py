"""Drive Claude Code, through its stream-json output and its report schema."""

import json
import os
import signal
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace

from executor.agents import faults
from executor.agents.claude_usage import Meter
from executor.agents.pricing import billing_route
from executor.agents.protocol import AgentCall, Reply, Request, action_in_words
from executor.agents.stream import Action, Activity, Message, Retry, Thought, event_in
from executor.configuration.settings import AgentSettings
from executor.outcome import RunResult, out_of_quota, outage
from executor.sandbox.sandbox import Sandbox
from storage import times
from storage.ledger.calls import Usage
from storage.model import Json

PROGRAM = "Claude Code"
READING = "Read,Grep,Glob"  # unless these are allowed, they stop at the worktree's edge
# The modes that bypass permissions refuse to start as root; this one does all that we need.
WORKING = (
    *("--permission-mode", "acceptEdits"),
    *("--allowedTools", f"Bash,{READING},WebFetch,WebSearch"),
)
READ_ONLY = (
    *("--permission-mode", "dontAsk", "--tools", READING, "--allowedTools", READING),
    *("--disallowedTools", "mcp__*"),  # --tools leaves those of the user's MCP servers
)
SUBJECTS = ("command", "file_path", "pattern", "url", "description")
LOG_IN = "Run `claude` and log in, or set ANTHROPIC_API_KEY, then restart."
BILLING = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_MANTLE": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
    "ANTHROPIC_AUTH_TOKEN": "API token",
    "ANTHROPIC_API_KEY": "API key",
}
# What a cloud needs besides. Keys to a whole cloud account are left to `pass_env`.
CLOUD_VARIABLES = {
    "Amazon Bedrock": ("AWS_*REGION", "AWS_PROFILE", "AWS_BEARER_TOKEN_BEDROCK"),
    "Vertex AI": ("CLOUD_ML_REGION", "VERTEX_REGION_*"),
}
LOGIN_ERRORS = (
    *("authentication_failed", "oauth_org_not_allowed", "cloud_credential_error"),
    *("account_on_hold", "verification_required"),
)
INTERRUPTED = ("aborted_tools", "aborted_streaming")  # such a result holds only the cost
REQUEST_ERRORS = ("invalid_request", "max_output_tokens")  # these may come with no HTTP status


class ClaudeAgent:
    how_to_answer = "Give it with the StructuredOutput tool."
    knows_cost = True

    def __init__(self, name: str, settings: AgentSettings) -> None:
        self.name = name
        self.variables: Sequence[str] = (*_variables(), *settings.pass_env)
        self.billing = billing_route(BILLING, "subscription login")
        self._settings = settings

    def begin(self, request: Request, sandbox: Sandbox) -> AgentCall:
        settings, session = self._settings, request.session or str(uuid.uuid4())
        argv = [
            *settings.argv,
            *("-p", "--output-format", "stream-json", "--verbose"),
            *("--json-schema", json.dumps(request.shape.model_json_schema())),
            *("--resume" if request.session else "--session-id", session),
            *(("--model", settings.model) if settings.model else ()),
            *(() if request.budget_usd is None else ("--max-budget-usd", str(request.budget_usd))),
            *("--add-dir", str(sandbox.scratch)),  # its TMPDIR
            *(READ_ONLY if request.read_only else WORKING),
            *settings.args,
        ]
        return ClaudeCall(argv, request.counted)


def _variables() -> list[str]:
    routes = (route for name, route in BILLING.items() if os.environ.get(name))
    cloud = (name for route in routes for name in CLOUD_VARIABLES.get(route, ()))
    return ["ANTHROPIC_*", "CLAUDE_*", *cloud]


def parse_event(event: Json) -> Iterator[Activity]:
    """Yield what the model said and did in one of Claude Code's events."""
    match event:
        case {"type": "assistant", "message": {"content": list(blocks)}}:
            yield from map(_parse_block, blocks)
        case {"type": "text" | "tool_use"}:
            yield _parse_block(event)
        case {"type": "system", "subtype": "api_retry", "error": error}:
            yield Retry(error)


def _parse_block(block: Json) -> Activity:
    match block:
        case {"type": "text", "text": str(text)}:
            return Message(text)
        case {"type": "tool_use", "name": str(tool), "input": dict(given)}:
            return Action(tool, _first_of(given, (*SUBJECTS, "summary")), given)
    return Thought()


def _first_of(given: Json, keys: Sequence[str]) -> str:
    return next((str(given[key]) for key in keys if key in given), "")


class ClaudeCall(AgentCall):
    def __init__(self, argv: list[str], counted: Usage | None = None) -> None:
        # A background task would keep the program alive after its result.
        super().__init__(argv, {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})
        self.stop_signal = signal.SIGINT  # on SIGTERM it gives no cost
        self._meter = Meter(counted or Usage())
        self._folder = ""
        self._model: str | None = None
        self._result: Json = {}
        self._answer: Json | None = None
        self._api_error: str | None = None
        self._resets_at: int | None = None

    def on_line(self, line: bytes) -> None:
        event = event_in(line)
        self._meter.on_event(event)
        match event:
            case {"type": "system", "subtype": "init", "session_id": str(session)}:
                self.session, self.finished = session, False
                self._folder, self._model = f"{event.get('cwd')}/", event.get("model")
            case {"type": "system", "subtype": "api_retry"}:
                self._api_error = event.get("error")
                self.retrying = self._service_fault(f"It was retrying: {self._api_error}")
                # Left alone, it would try a bad key again for three minutes.
                self.finished = self._api_error in LOGIN_ERRORS and event["attempt"] > 1
            case {"type": "assistant"}:
                self._api_error, self.finished = event.get("error"), False
                for activity in () if self._api_error else parse_event(event):
                    self._on_activity(activity, event.get("parent_tool_use_id"))
            case {"rate_limit_info": {"status": "rejected", "resetsAt": int(seconds)}}:
                self._resets_at = seconds * times.SECOND
            case {"type": "result"}:
                self._on_result(event)

    def reply(self, status: int) -> Reply:
        answer, meter = json.dumps(self._answer) if self._answer else None, self._meter
        reply = Reply(answer, self._fault(status), meter.usage(), model=self._model)
        return replace(reply, cost_is_estimate=meter.is_estimate)

    def _on_activity(self, activity: Activity, subagent: str | None) -> None:
        if not isinstance(activity, Message) or activity.text.strip():
            self.note_speech()
        match activity:
            case Action(tool, _, dict(given)):
                self.note_action(tool, self._subject(given), given | {"subagent": subagent})

    def _on_result(self, result: Json) -> None:
        for it in result.get("permission_denials") or ():
            self.denied.append(action_in_words(it["tool_name"], self._subject(it["tool_input"])))
        if result.get("terminal_reason") not in INTERRUPTED:
            self._result, self.finished = result, True
            self._answer = result.get("structured_output") or self._answer

    def _subject(self, given: Json) -> str:
        """Return what a tool acts on, without the worktree's path, which would hide the name."""
        return _first_of(given, SUBJECTS).removeprefix(self._folder)

    def _fault(self, status: int) -> RunResult | None:
        """Return the fault that the events show. The exit status and the prose both mislead."""
        result = self._result
        if not result and self.session is None:
            return faults.never_started(PROGRAM)
        if result and not result.get("is_error"):
            return None
        if result.get("subtype") == "error_max_structured_output_retries":
            return None  # an invalid report, which the caller deals with
        said = str(result.get("result") or " ".join(result.get("errors") or ())).strip()
        if self._api_error:
            return self._service_fault(said)
        ended = said or result.get("subtype") or f"exit status {status}, and no result"
        return faults.ended_with(PROGRAM, ended)

    def _service_fault(self, said: str) -> RunResult:
        is_refusal = 400 <= (self._result.get("api_error_status") or 0) < 500
        match self._api_error:
            case error if error in LOGIN_ERRORS:
                return faults.not_logged_in(PROGRAM, f"{LOG_IN} It said: {said or error}")
            case "billing_error":
                return faults.cannot_bill(PROGRAM, said)
            case "rate_limit":
                return out_of_quota(f"{PROGRAM} is out of quota. {said}", self._resets_at)
            case "model_not_found":
                return faults.no_such_model(PROGRAM, said)
            case error if is_refusal or error in REQUEST_ERRORS:
                return faults.fault_in_error(PROGRAM, said, LOG_IN)
        return outage(f"{PROGRAM} cannot reach its model. {said}")
