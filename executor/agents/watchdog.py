"""Follow a live call: record its progress, and detect an agent that is stuck in a loop."""

import time
from collections import deque

from executor.agents.protocol import AgentCall
from executor.process.running import changed_since, line_handler
from executor.sandbox.sandbox import Sandbox
from storage.ledger import transitions
from storage.ledger.runs import Run

ACTIONS_IN_A_CIRCLE = 20
KINDS_IN_A_CIRCLE = 2  # the same action, or two alternating
RECORD_SECONDS = 1.0


class Watchdog:
    """A listener that wraps the call, and passes every line on to it."""

    def __init__(
        self, turn: AgentCall, sandbox: Sandbox, run: Run | None, *, is_worker: bool
    ) -> None:
        self._call, self._sandbox, self._run = turn, sandbox, run
        self._is_worker = is_worker
        self._recent: deque[tuple[float, int]] = deque(maxlen=ACTIONS_IN_A_CIRCLE)
        self._recorded_at = 0.0
        self._recorded_session: str | None = None
        self.finished = False
        self.went_in_circles = False

    def on_line(self, line: bytes) -> None:
        call, actions_before = self._call, self._call.actions
        line_handler(call)(line)
        for digest in call.action_digests[actions_before:]:
            self._recent.append((time.time(), digest))
            self.went_in_circles |= self._is_looping()
        self.finished = call.finished or self.went_in_circles
        is_due = time.monotonic() > self._recorded_at + RECORD_SECONDS
        if is_due or call.session != self._recorded_session:
            self._record()

    def _is_looping(self) -> bool:
        kinds = {digest for _, digest in self._recent}
        if len(self._recent) < ACTIONS_IN_A_CIRCLE or len(kinds) > KINDS_IN_A_CIRCLE:
            return False
        since, _ = self._recent[0]
        self._recent.clear()
        # Files only: Codex makes and removes folders of its own around every command.
        return not changed_since(self._sandbox.path, since, folders=False)

    def _record(self) -> None:
        """Store the progress. A new session is stored at once, so that it survives a crash."""
        call = self._call
        self._recorded_at, self._recorded_session = time.monotonic(), call.session
        if self._run:
            session = call.session if self._is_worker else None
            with self._sandbox.project.writing() as db:
                transitions.record_progress(db, self._run.id, call.last_action, session)
