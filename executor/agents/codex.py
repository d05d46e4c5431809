"""Drive Codex, through `codex exec --json` and its output schema."""

import json
from collections.abc import Sequence
from pathlib import Path

from executor.agents import codex_sandbox, faults
from executor.agents.codex_usage import recorded_model, recorded_tokens, sessions_folder
from executor.agents.pricing import billing_route, cost_of
from executor.agents.protocol import AgentCall, Reply, Request
from executor.agents.stream import Action, Activity, Error, Message, event_in
from executor.agents.strict_schema import strict_schema
from executor.configuration.settings import AgentSettings, Prices
from executor.outcome import Cause, EndRun, interrupted
from executor.project import Project
from executor.sandbox.environment import outside_a_sandbox
from executor.sandbox.removal import write_afresh
from executor.sandbox.sandbox import Sandbox
from storage.ledger.calls import Usage
from storage.model import Json

PROGRAM = "Codex"
LOG_IN = "Run `codex login`, or set CODEX_API_KEY, then restart."
CONFIGURATION = (
    'approval_policy="never"',
    "allow_login_shell=false",  # it would replace the sandbox's PATH
    "features.unbounded_connection_retries=false",  # or an outage would look like endless work
)


class CodexAgent:
    how_to_answer = "Give it as your last message."

    def __init__(self, name: str, settings: AgentSettings) -> None:
        self.name = name
        self.variables: Sequence[str] = ("CODEX_*", "OPENAI_*", *settings.pass_env)
        self.billing = billing_route({"CODEX_API_KEY": "API key"}, "its own login or provider")
        self.knows_cost = settings.prices is not None
        self._settings = settings

    def begin(self, request: Request, sandbox: Sandbox) -> AgentCall:
        settings, schema = self._settings, sandbox.scratch / "schema.json"
        write_afresh(schema, json.dumps(strict_schema(request.shape)).encode())
        argv = [
            *settings.argv,
            *("exec", "--json", "--output-schema", str(schema)),
            *self._sandbox_flags(request, sandbox),
            *codex_sandbox.CONFIGURATION,
            *(word for setting in CONFIGURATION for word in ("-c", setting)),
            *(("--model", settings.model) if settings.model else ()),
            *settings.args,
            *(("resume", request.session) if request.session else ()),
            "-",
        ]
        call = CodexCall(argv, settings.prices, sessions_folder(sandbox.project))
        call.read_only = request.read_only
        return call

    def sandbox_refusal(self, project: Project) -> str | None:
        """Return why Codex could run no command on this machine, or None if it can."""
        mode = codex_sandbox.choose_mode(self._settings, project, read_only=False)
        variables = outside_a_sandbox(project.settings, self.variables)
        return codex_sandbox.refusal(self._settings, mode, variables)

    def _sandbox_flags(self, request: Request, sandbox: Sandbox) -> list[str]:
        settings, variables = self._settings, sandbox.variables(self.variables)
        mode = codex_sandbox.choose_mode(settings, sandbox.project, read_only=request.read_only)
        if refusal := codex_sandbox.refusal(settings, mode, variables):
            raise EndRun(interrupted(Cause.ENVIRONMENT, f"{refusal} {codex_sandbox.FIX}"))
        is_work = mode == codex_sandbox.FOR_WORK
        folders = codex_sandbox.writable_folders(sandbox, variables) if is_work else []
        return ["--sandbox", mode, *(f"--add-dir={it}" for it in folders)] if mode else []


def parse_event(event: Json) -> Activity | None:
    """Return what the model said or did in one of Codex's events."""
    match event:
        case {"type": "item.started", "item": {"command": str(command)}}:
            return Action("Shell", command)
        case {"type": "item.completed", "item": {"changes": [{"path": str(path)}, *_]}}:
            return Action("Edit", path)
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            return Message(text, may_be_answer=True)
        case {"type": "error", "message": str(error)}:  # the ACP bridge's errors look the same
            return Error(error)
    return None


class CodexCall(AgentCall):
    def __init__(
        self, argv: list[str], prices: Prices | None, sessions: Path | None = None
    ) -> None:
        super().__init__(argv)
        self._prices, self._sessions = prices, sessions or sessions_folder()
        self._last_message: str | None = None
        self._result: Json = {}

    def on_line(self, line: bytes) -> None:
        event = event_in(line)
        item = event.get("item", {})
        if item.get("type", "error") != "error" and item.get("text") != "":
            self.note_speech()
        match parse_event(event):
            case Error(error) if error.startswith("Reconnecting"):
                self.retrying = faults.transient_fault(PROGRAM, error)
            case Action(tool, subject):
                self.note_action(tool, subject)
            case Message(text):
                self._last_message = text
        match event:
            case {"type": "thread.started", "thread_id": str(session)}:
                self.session = session
            case {"type": "turn.completed" | "turn.failed"}:
                self._result, self.finished = event, True

    def reply(self, status: int) -> Reply:
        match self._result:
            case {"type": "turn.completed"}:
                model = recorded_model(self.session, self._sessions)
                return Reply(self._last_message, usage=self._usage(), model=model)
            case {"error": {"message": str(error)}}:
                fault = faults.fault_in_error(PROGRAM, error, LOG_IN)
            case _ if self.session is None:
                fault = faults.never_started(PROGRAM)
            case _:
                fault = faults.ended_with(PROGRAM, f"exit status {status}, and no result")
        return Reply(fault=fault, usage=self._usage())

    def _usage(self) -> Usage:
        match tokens := self._result.get("usage") or recorded_tokens(self.session, self._sessions):
            case {"input_tokens": int(read), "output_tokens": int(written)}:
                cached = tokens.get("cached_input_tokens", 0)
                cost = cost_of(self._prices, fresh=read - cached, cached=cached, output=written)
                return Usage(read, written, cost)
        return Usage()
