"""The marker file that tells `bd` which sandbox it is called in.

The executor writes it into the sandbox's folder, so that it holds with a cleared environment too.
"""

import json
import os

from storage.inputs import Limit
from storage.light_typing import Literal, NamedTuple

PROPOSED_TYPES = ("bug", "feature", "chore", "task")
MARKER = ".vc-sandbox.json"
VARIABLE = "VC_SANDBOX"  # names the folder, for a command that has left it
PROPOSALS = Limit(4, "Proposals are for short issues.")

Role = Literal["worker", "supervisor", "script"]


class SandboxInfo(NamedTuple):
    role: Role  # of the command that is running; gates, set-up and teardown are scripts
    worktree: str
    tracker: str  # the live one
    issue_id: str
    proposals: str  # the file that takes the issues that a worker files, one a line

    def write(self, folder: str) -> None:
        with open(os.path.join(folder, MARKER), "x") as file:
            json.dump(self._asdict(), file)

    def guards(self, tracker: str) -> bool:
        """Whether that folder is the live tracker, or has a link to one of its files."""
        return not _real_paths(tracker).isdisjoint(_real_paths(self.tracker))


def is_sandbox(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, MARKER))


def read_sandbox_info(folder: str) -> SandboxInfo:
    with open(os.path.join(folder, MARKER)) as file:
        return SandboxInfo(**json.load(file))


def _real_paths(tracker: str) -> set[str]:
    names = os.listdir(tracker) if os.path.isdir(tracker) else []
    files = (os.path.join(tracker, name) for name in names if name.endswith((".jsonl", ".db")))
    return set(map(os.path.realpath, [tracker, *files]))
