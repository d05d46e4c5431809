"""Lend an agent its login, and take back nothing but refreshed tokens.

A refresh revokes the old token, so all running agents share one copy, and the user's file must
learn of it. That file is not lent itself: some logins can name a server or a program to trust.
The copy lies beside the original, where it is as private, and where it outlives a killed executor.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from storage.files import content_of, locked, replace_atomically

REFRESHED = re.compile(r"(access|refresh|id)(_?token)?|last_refresh|.*expir.*", re.IGNORECASE)
MAX_BYTES = 1 << 20


@contextmanager
def lent(login: Path) -> Iterator[Path]:
    """Give the copy of a login file that an agent may write to."""
    copy = login.with_name("vc-login") / login.name
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    _reconcile(login, copy)
    try:
        yield copy
    finally:
        _reconcile(login, copy)


def _reconcile(login: Path, copy: Path) -> None:
    """Make both files the same. If the user's has changed since the last time, it wins."""
    stamp = copy.with_name("digest")
    with locked(copy.with_name("lock")):
        content = content_of(login)
        copy.touch(mode=0o600)
        copy.chmod(0o600)
        with copy.open("r+b") as file:  # in place, since running agents have it mounted
            returned = file.read(MAX_BYTES)
            if content_of(stamp) == sha256(content).digest():
                content = _save_tokens(login, content, returned)
            if returned != content:
                os.pwrite(file.fileno(), content, 0)
                file.truncate(len(content))
        stamp.write_bytes(sha256(content).digest())


def _save_tokens(login: Path, content: bytes, returned: bytes) -> bytes:
    """Write any new tokens to the user's file, and return what it then holds."""
    try:
        old = json.loads(content)
        new = _with_new_tokens(old, json.loads(returned))
    except (ValueError, RecursionError):  # what is not JSON holds no token
        return content
    if new != old:
        content = json.dumps(new, indent=2).encode()
        replace_atomically(login, content)
    return content


def _with_new_tokens(old: object, new: object, key: str = "") -> object:
    """Return `old` with the tokens and expiry times of `new`. No key is added or removed."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _with_new_tokens(value, new.get(key), key) for key, value in old.items()}
    is_alike = any(isinstance(old, it) and isinstance(new, it) for it in (str, int | float))
    return new if is_alike and new and REFRESHED.fullmatch(key) else old
