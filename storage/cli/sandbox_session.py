"""The tracker inside a sandbox: an agent can read all of it, and only propose new issues."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

from storage.codec import parse
from storage.database import Connection, Database, PlainConnection, connect, explained_faults
from storage.errors import InvalidInput
from storage.files import locked
from storage.inputs import read_file
from storage.model import BLOCKS, PARENT_CHILD, Issue
from storage.sandbox_marker import PROPOSALS, PROPOSED_TYPES, SandboxInfo
from storage.session import Session
from storage.tracker import changes, ids, lookup
from storage.workspace import Workspace

MOST_PROPOSALS = 50
# On a read-only mount, a WAL database opens as usual only while someone else holds it open.
NO_WAL = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
SHOWN_AGAIN = ("description", "issue_type", "priority", "labels")
NOT_FILED = (
    *("design", "acceptance_criteria", "notes", "labels", "assignee", "external_ref"),
    *("estimated_minutes", "due_at", "defer_until", "spec_id", "metadata"),
)
DECLINED = {
    "worker": (
        "The tracker is read-only in this sandbox: vc has claimed {id}, and closes it when your "
        "change passes the gates. Put notes in your report. `bd create` proposes new work; add "
        "`--deps blocks:{id}` for a blocker, or `--parent {id}` for a subtask."
    ),
    "supervisor": "The tracker is read-only in this sandbox. Say it in your answer instead.",
}


class SandboxSession(Session):
    """A session on a copy in memory, since even a read may write: to import or to index."""

    def __init__(self, workspace: Workspace, enclosure: SandboxInfo) -> None:
        super().__init__(workspace, _Copy(workspace.database))
        self._sandbox = enclosure
        with super().writing(export=False) as db:
            for proposal in self._proposals():
                if not ids.is_taken(db, proposal.id):
                    fields = {key: it for key, it in proposal.fields.items() if key in SHOWN_AGAIN}
                    changes.create(db, proposal.title, actor="", issue_id=proposal.id, **fields)

    def _is_prepared(self) -> bool:
        """Always true: the executor has prepared it, and the file may be inaccessible here."""
        return True

    def decline(self) -> NoReturn:
        raise InvalidInput(DECLINED[self._sandbox.role].format(id=self._sandbox.issue_id))

    @contextmanager
    def writing(self, *, export: bool = True) -> Iterator[Connection]:
        if export:
            self.decline()
        with super().writing(export=False) as db:
            yield db

    def flush_now(self) -> None:
        self.decline()

    def propose(self, db: Connection, issue: Issue) -> None:
        """Pass an issue created in the copy to the executor, which decides whether to file it."""
        if self._sandbox.role != "worker":
            self.decline()
        relation = self._relation(db, issue)
        line = json.dumps(issue.fields | {"type": issue.type, "relation": relation})
        path = self._sandbox.proposals
        with locked(path), open(path, "a") as file:
            if len(self._proposals()) >= MOST_PROPOSALS:
                raise InvalidInput(
                    f"A run may propose {MOST_PROPOSALS} issues. Sum up the rest in your report."
                )
            PROPOSALS.check(file.tell() + len(line) + 1, "What this run proposes")
            file.write(f"{line}\n")

    def warnings_about(self, proposal: Issue) -> Iterator[str]:
        """Yield what the executor will not keep of a proposal."""
        if lost := [name.replace("_", " ") for name in NOT_FILED if proposal.fields.get(name)]:
            yield (
                f"{proposal.id}: vc files it without its {', '.join(lost)}. "
                "Put what matters in the description."
            )
        if proposal.type not in PROPOSED_TYPES:
            yield f"{proposal.id}: vc files it as a task. It keeps {', '.join(PROPOSED_TYPES)}."

    def _relation(self, db: Connection, issue: Issue) -> str:
        source = lookup.find(db, self._sandbox.issue_id)
        if source and issue.id in source.depends_on(BLOCKS):
            return "blocker"
        return "subtask" if source and source.id in issue.depends_on(PARENT_CHILD) else "related"

    def _proposals(self) -> list[Issue]:
        """Return the proposals, without partial or damaged lines. The executor warns of those."""
        path = self._sandbox.proposals
        lines = read_file(path, PROPOSALS).splitlines() if os.path.isfile(path) else []
        return list(filter(None, map(_proposal_in, lines)))


def _proposal_in(line: bytes) -> Issue | None:
    try:
        fields = parse(line.decode())
    except ValueError:
        return None
    return Issue(fields) if all(isinstance(fields.get(it), str) for it in ("id", "title")) else None


class _Copy(Database):
    """A copy of the clone's SQLite file, even with a shared database, whose URL no agent gets."""

    def __init__(self, path: str) -> None:
        self._memory = sqlite3.connect(":memory:", isolation_level=None)
        with explained_faults(path):
            try:
                with closing(connect(path)) as live:
                    live.backup(self._memory)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF not in NO_WAL:
                    raise
                with closing(_connect_immutable(path)) as still:
                    still.backup(self._memory)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        with self._memory:
            self._memory.execute("BEGIN")
            yield PlainConnection(self._memory)


def _connect_immutable(path: str) -> sqlite3.Connection:
    from pathlib import Path

    return sqlite3.connect(f"{Path(path).as_uri()}?immutable=1", uri=True)
