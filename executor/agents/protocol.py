"""What the executor needs of an agent. A new kind of agent implements these two protocols."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from executor.agents.answers import Answer
from executor.outcome import Ending
from executor.process.running import Listener
from executor.sandbox.sandbox import Sandbox
from storage.ledger.calls import Usage

Phase = Literal["work", "repair", "assess", "review", "judge", "plan"]


@dataclass(frozen=True)
class Request:
    phase: Phase
    prompt: str  # it reaches the agent on standard input
    shape: type[Answer]
    session: str | None = None  # to resume

    @property
    def read_only(self) -> bool:
        return self.phase not in ("work", "repair")


@dataclass(frozen=True)
class Reply:
    answer: str | None = None  # JSON, not yet checked
    fault: Ending | None = None
    usage: Usage = field(default_factory=Usage)  # so far in the session, or of this call if none
    by_exit_status: bool = False  # it gave no answer, and for its kind that means "completed"


class Turn(Listener, Protocol):
    """One call of an agent: the command to start, and the reader of what it prints."""

    argv: list[str]
    env: dict[str, str]
    session: str | None

    def reply(self, status: int) -> Reply: ...


class Agent(Protocol):
    name: str
    variables: Sequence[str]  # what it needs from the user's environment, such as its key
    how_to_answer: str  # the prompt's last paragraph

    def begin(self, request: Request, sandbox: Sandbox) -> Turn: ...
