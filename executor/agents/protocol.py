"""What the executor needs of an agent. A new kind of agent implements `Agent` and `Turn`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from executor.agents.answers import Answer
from executor.outcome import Ending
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
    fault: Ending | None = None
    usage: Usage = field(default_factory=Usage)  # so far in the session, or of this call if none
    by_exit_status: bool = False  # it gave no answer, and for its kind that means "completed"


class Turn(ABC):
    """One call of an agent: the command to start, and the reader of what it prints."""

    def __init__(self, argv: list[str], env: Mapping[str, str] | None = None) -> None:
        self.argv, self.env = argv, dict(env or {})
        self.read_only = False  # for a program that leaves it to our confinement to forbid edits
        self.session: str | None = None  # once the program has said that it is open
        self.finished = False
        self.actions = 0
        self.last_action: str | None = None
        self.action_digest = 0  # of the last action in full

    @abstractmethod
    def hear(self, line: bytes) -> None: ...

    @abstractmethod
    def reply(self, status: int) -> Reply: ...

    def note_action(self, tool: str, subject: str, *, is_new: bool = True) -> None:
        said = f"{tool}: {subject}" if subject else tool
        printable = "".join(it if it.isprintable() else " " for it in said[:MAX_ACTION])
        self.last_action = " ".join(printable.split())
        self.action_digest = hash(said)
        self.actions += is_new


class Agent(Protocol):
    name: str
    variables: Sequence[str]  # what it needs from the user's environment, such as its key
    how_to_answer: str  # the prompt's last paragraph
    billing: str  # a few words on who pays, going by the environment
    knows_cost: bool  # whether a limit on money can hold it

    def begin(self, request: Request, sandbox: Sandbox) -> Turn: ...
