"""What the executor needs of an agent. A new kind of agent implements `Agent` and `AgentCall`."""

import json
import signal
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from executor.agents.answers import Answer
from executor.outcome import RunResult
from executor.sandbox.sandbox import Sandbox
from storage.ledger.calls import Usage

Phase = Literal["work", "repair", "assess", "review", "judge", "plan"]
MAX_ACTION = 100


@dataclass(frozen=True)
class Request:
    phase: Phase
    prompt: str  # it reaches the agent on standard input
    shape: type[Answer]
    session: str | None = None  # to resume
    counted: Usage = field(default_factory=Usage)  # what that session has used so far
    budget_usd: float | None = None  # for a program that can limit its own spending

    @property
    def read_only(self) -> bool:
        return self.phase not in ("work", "repair")


@dataclass(frozen=True)
class Reply:
    answer: str | None = None  # JSON, not yet checked
    fault: RunResult | None = None
    usage: Usage = field(default_factory=Usage)  # so far in the session, or of this call if none
    by_exit_status: bool = False  # it gave no answer, and for its kind that means "completed"
    cost_is_estimate: bool = False
    model: str | None = None  # the one that answered, if the program says


class AgentCall(ABC):
    """One call of an agent: the command to start, and the reader of what it prints."""

    def __init__(self, argv: list[str], env: Mapping[str, str] | None = None) -> None:
        self.argv, self.env = argv, dict(env or {})
        self.read_only = False  # for a program that leaves it to our confinement to forbid edits
        self.session: str | None = None  # once the program has said that it is open
        self.finished = False
        self.stop_signal: int = signal.SIGTERM  # the signal on which it shuts down cleanly
        self.is_silent = True  # the model has said nothing, though the program may have
        self.retrying: RunResult | None = None  # a fault of the service that it is waiting out
        self.denied: list[str] = []  # the actions that it was refused permission for
        self.last_action: str | None = None
        self.action_digests: list[int] = []

    def on_line(self, line: bytes) -> None:  # noqa: B027
        """Take in one line of the program's standard output. By default it is ignored."""

    @abstractmethod
    def reply(self, status: int) -> Reply: ...

    @property
    def actions(self) -> int:
        return len(self.action_digests)

    def note_speech(self) -> None:
        """Record that the model has said, thought or requested something."""
        self.is_silent, self.retrying = False, None

    def note_action(
        self, tool: str, subject: str, given: object = None, *, is_new: bool = True
    ) -> None:
        """Record a tool call. Its whole input, `given`, distinguishes a loop from progress."""
        if isinstance(given, dict) and "command" in given:
            given = given | {"description": None}  # a model words it anew each time
        self.last_action = action_in_words(tool, subject)
        if is_new:
            self.action_digests.append(hash(json.dumps([tool, subject, given], sort_keys=True)))


def action_in_words(tool: str, subject: str) -> str:
    """Format a tool call as one short, printable line."""
    said = f"{tool}: {subject}" if subject else tool
    return " ".join("".join(it if it.isprintable() else " " for it in said[:MAX_ACTION]).split())


class Agent(Protocol):
    name: str
    variables: Sequence[str]  # what it needs from the user's environment, such as its key
    how_to_answer: str  # the prompt's last paragraph
    billing: str  # a few words on who pays, going by the environment
    knows_cost: bool  # whether a cost limit can be enforced on it

    def begin(self, request: Request, sandbox: Sandbox) -> AgentCall: ...
