"""One call of `bd`: its global flags, its session and its output."""

import os
import sys
from contextlib import AbstractContextManager
from functools import cached_property

from storage.cli.progress import with_bar
from storage.codec import MAX_LINE_BYTES
from storage.database import Connection
from storage.errors import InvalidInput
from storage.inputs import MEBIBYTE, Limit, read_file, read_stream
from storage.light_typing import TYPE_CHECKING, Any
from storage.session import Session
from storage.terminal import printable, write_json
from storage.workspace import Workspace, find_workspace, sandbox_guarding

if TYPE_CHECKING:
    from storage.cli.sandbox_session import SandboxSession

MAX_LIMIT = 10**9
TEXT = Limit(MAX_LINE_BYTES // MEBIBYTE, "Keep long text in a file of its own.")


class Invocation:
    """The state of one call. The attributes are the global flags, under their own names."""

    json = False
    quiet = False
    sandbox = False
    no_auto_flush = False
    no_auto_import = False
    readonly = False
    actor = ""

    @cached_property
    def workspace(self) -> Workspace:
        return find_workspace()

    @cached_property
    def stand_in(self) -> "SandboxSession | None":
        """The session that replaces the live tracker for an agent in a sandbox."""
        if not (sandbox := sandbox_guarding(self.workspace)):
            return None
        from storage.cli.sandbox_session import SandboxSession

        return SandboxSession(self.workspace, sandbox)

    @cached_property
    def session(self) -> Session:
        session = self.stand_in or Session(self.workspace)
        session.progress = with_bar
        return session

    def reading(self) -> AbstractContextManager[Connection]:
        if self.no_auto_import:
            return self.session.database.transaction(write=False)
        return self.session.reading()

    def writing(self) -> AbstractContextManager[Connection]:
        self.require_the_right_to_write()
        return self.session.writing(export=not self.no_auto_flush)

    def require_the_right_to_write(self) -> None:
        if self.readonly:
            raise InvalidInput("This command changes the tracker. Run it without --readonly.")
        if self.stand_in:
            self.stand_in.decline()

    def who(self) -> str:
        """Return the actor's name. Call it before a transaction, since it may start git."""
        named = self.actor or os.environ.get("BEADS_ACTOR") or os.environ.get("BD_ACTOR")
        return named or git_setting("user.name") or os.environ.get("USER") or "unknown"

    def confirm(self, answer: Any, *lines: str) -> None:
        """Report what was done: `answer` with `--json`, else `lines` unless `--quiet`."""
        if self.json:
            write_json(answer)
        elif not self.quiet:
            print(printable("\n".join(lines)))


def complain(problem: object) -> None:
    print(f"Error: {printable(str(problem))}", file=sys.stderr)


def git_setting(name: str) -> str | None:
    from storage.identity import user_settings  # reads never need it

    return user_settings(os.getcwd()).get(name)


def read_input(path: str, limit: Limit = TEXT) -> bytes:
    """Read a file, or standard input for `-`."""
    if path != "-":
        return read_file(path, limit)
    if sys.stdin is None:
        raise InvalidInput("Standard input is closed. Pipe the text in, or name a file.")
    return read_stream(sys.stdin.buffer, limit, "The input")
