"""Lend an agent a copy of its login, and take back nothing but refreshed tokens.

The user's file is not lent itself: some logins can name a server or a program to trust. The copy
has a folder of its own, since Codex saves by renaming, which a mounted file forbids. A refresh
revokes the old token, so it is passed on while the agent runs, to the user and to other agents.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from threading import Event, Thread

from executor.sandbox.removal import remove
from storage.files import content_of, is_locked, locked, replace_atomically, try_lock

REFRESHED = re.compile(r"(access|refresh)(_?token)?|id_token|last_refresh|.*expir.*", re.IGNORECASE)
MAX_BYTES = 1 << 20
SECONDS_BETWEEN_LOOKS = 1


@contextmanager
def lent(login: Path, loans: Path) -> Iterator[Path]:
    """Give a new folder, under `loans`, that holds a copy of the login and may be written to."""
    lock, ended = loans / "lock", Event()
    with locked(lock):
        for left in loans.glob("loan-*"):
            if not is_locked(left / "lock"):  # its executor was killed
                _Loan(login, left).end()
        loan = _Loan(login, Path(mkdtemp(prefix="loan-", dir=loans)))
        ownership = try_lock(loan.folder / "lock")
        assert ownership, "nobody else knows the folder yet"
        loan.copy.parent.mkdir()
        loan.exchange()

    def keep_exchanging() -> None:
        while not ended.wait(SECONDS_BETWEEN_LOOKS):
            with suppress(OSError), locked(lock):  # the last exchange reports it
                loan.exchange()

    (thread := Thread(target=keep_exchanging, daemon=True)).start()
    try:
        yield loan.copy.parent
    finally:
        ended.set()
        thread.join()
        with ownership, locked(lock):
            loan.end()


@dataclass(frozen=True)
class _Loan:
    login: Path
    folder: Path

    @property
    def copy(self) -> Path:
        return self.folder / "files" / self.login.name

    def exchange(self) -> None:
        """Give the user the agent's new tokens, and the agent the user's file if it has changed."""
        record, draft = self.folder / "given", self.folder / "draft"
        given, users = content_of(record), content_of(self.login)
        if refreshed := _refreshed(users, given, self._returned()):
            replace_atomically(self.login, users := refreshed)
        if users != given:
            record.write_bytes(users)
            draft.write_bytes(users)
            draft.chmod(0o600)
            with suppress(OSError):  # an agent that has put something in the way goes without
                draft.replace(self.copy)

    def end(self) -> None:
        self.exchange()
        remove(self.folder)

    def _returned(self) -> bytes:
        """Read the copy, which the agent may have removed, or replaced with a link or a pipe."""
        with suppress(OSError):
            descriptor = os.open(self.copy, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                return os.read(descriptor, MAX_BYTES)
            finally:
                os.close(descriptor)
        return b""


def _refreshed(users: bytes, given: bytes, returned: bytes) -> bytes | None:
    """Return the user's login with the agent's new tokens, or None if there are none."""
    try:
        versions = [json.loads(it) for it in (users, given, returned)]
        merged = _merged("", *versions)
        text = json.dumps(merged, indent=2, allow_nan=False)  # no other program could read NaN
    except (ValueError, RecursionError):  # what is not JSON holds no token
        return None
    return None if merged == versions[0] else text.encode()


def _merged(key: str, users: object, given: object, new: object) -> object:
    """No key is added or removed, and a value that the user has changed meanwhile stays."""
    if isinstance(users, dict) and isinstance(given, dict) and isinstance(new, dict):
        return {key: _merged(key, it, given.get(key), new.get(key)) for key, it in users.items()}
    is_alike = any(isinstance(users, it) and isinstance(new, it) for it in (str, int | float))
    return new if users == given and is_alike and new and REFRESHED.fullmatch(key) else users
