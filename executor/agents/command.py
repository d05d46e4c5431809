"""Run any shell command as an agent. Its result is a file or its exit status, never its output."""

import json
import re
from collections.abc import Sequence

from executor.agents.answer_format import JSON_FORMAT
from executor.agents.answers import MAX_ANSWER_BYTES
from executor.agents.pricing import UNKNOWN_BILLING
from executor.agents.protocol import AgentCall, Reply, Request
from executor.configuration.settings import AgentSettings
from executor.outcome import Cause, failed, interrupted, out_of_quota
from executor.sandbox.removal import remove
from executor.sandbox.sandbox import Sandbox, shell
from storage.ledger.calls import Usage

OUT_OF_QUOTA = 75
NOT_LOGGED_IN = 77
NOT_FOUND = 127
SHELL_WORDS = ("cd", "exit", "exec", "export", "set", "if", "case", "for", "while", "until", ".")
MODEL_VARIABLES = ("ANTHROPIC_*", "OPENAI_*", "OPENROUTER_*", "GEMINI_*", "OLLAMA_*")
HOW_TO_START = (
    "Fix the agent's command, or install its program. "
    "Commit a script of your own: a sandbox has only what is committed."
)


def missing_program(command: str, sandbox: Sandbox) -> str | None:
    """Return the command's first word, if that names a program which the sandbox lacks."""
    program = command.split()[0]
    is_plain = re.fullmatch(r"[\w./-]+", program) and program not in SHELL_WORDS
    return program if is_plain and not sandbox.has_program(program) else None


class CommandAgent:
    how_to_answer = (
        f"Write one JSON object to the file that $VC_REPORT_FILE names.\n\n{JSON_FORMAT}"
    )
    billing = UNKNOWN_BILLING
    knows_cost = True  # what it does not report, it has not spent

    def __init__(self, name: str, settings: AgentSettings) -> None:
        self.name = name
        self.variables: Sequence[str] = (*MODEL_VARIABLES, *settings.pass_env)
        self._command = settings.command or ""

    def begin(self, request: Request, sandbox: Sandbox) -> AgentCall:
        return _CommandCall(self._command, sandbox)


class _CommandCall(AgentCall):
    def __init__(self, command: str, sandbox: Sandbox) -> None:
        report_file = sandbox.scratch / "report.json"
        remove(report_file)  # an earlier round's
        super().__init__(shell(command), {"VC_REPORT_FILE": str(report_file)})
        self._command, self._sandbox, self._report_file = command, sandbox, report_file
        self.is_silent = False  # a command may work without printing anything

    def reply(self, status: int) -> Reply:
        answer = self._read_report()
        if status == 0:
            return Reply(answer, usage=_usage_in(answer), by_exit_status=answer is None)
        if status == OUT_OF_QUOTA:
            fault = out_of_quota("The agent is out of quota.")
        elif status == NOT_LOGGED_IN:
            fault = interrupted(Cause.LOGIN, "The agent is not logged in. Log it in, then restart.")
        elif status == NOT_FOUND and self._never_started():
            problem = f"`{self._command}` cannot be started."
            fault = interrupted(Cause.ENVIRONMENT, f"{problem} {HOW_TO_START}")
        else:
            fault = failed(Cause.AGENT_ERROR, f"The agent exited with status {status}.")
        return Reply(answer, fault, _usage_in(answer))

    def _never_started(self) -> bool:
        """Whether the program is missing. A typo must not use up every issue's attempts."""
        refused = (it.name for it in self._sandbox.refusals.latest if it.setting == "readable")
        if any(path in self._command for path in refused):
            return True
        return missing_program(self._command, self._sandbox) is not None

    def _read_report(self) -> str | None:
        if not self._sandbox.record.holds(self._report_file):
            return None
        with self._report_file.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_ANSWER_BYTES + 1)


def _usage_in(answer: str | None) -> Usage:
    """Return the cost in a report. It counts even when the rest is invalid."""
    try:
        cost = float(json.loads(answer or "")["cost_usd"])
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
        return Usage()
    return Usage(cost_usd=cost if 0 <= cost < float("inf") else None)
