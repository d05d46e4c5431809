"""Run a command that can write anywhere but to some paths: `launcher.py RULES COMMAND...`.

RULES is a JSON object that says of each real path whether it is writable. The innermost decides.
This starts before each command, so it imports only a few standard modules.
"""

import ctypes
import json
import os
import stat
import struct
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PATH_BENEATH, SET_NO_NEW_PRIVS = 1, 38
WRITE_FILE, TRUNCATE = 1 << 1, 1 << 14
CHANGE_ENTRIES = sum(1 << bit for bit in range(4, 14))  # remove, make and move, of every kind
FOR_FILES = WRITE_FILE | TRUNCATE
FOR_FOLDERS = FOR_FILES | CHANGE_ENTRIES
CANNOT_START = 126

libc = ctypes.CDLL(None, use_errno=True)


def restrict(rules: Mapping[str, bool]) -> None:
    """Restrict this process and all that it starts. Raise `OSError` before Linux 6.2."""
    handled = struct.pack("Q", FOR_FOLDERS)
    ruleset = _checked(libc.syscall(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    closed = {it for path in rules if not rules[path] for it in (path, *_parents(path))}
    # A rule follows its folder to every place where that is mounted.
    avoided = {_identity(os.stat(path)) for path in closed if os.path.exists(path)}
    for top in ("/", *filter(rules.get, rules)):
        for path in _writable(top, rules, closed):
            with suppress(FileNotFoundError, PermissionError):  # gone, or not ours to write to
                _allow(ruleset, path, avoided)
    _checked(libc.prctl(SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    _checked(libc.syscall(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _writable(path: str, rules: Mapping[str, bool], closed: set[str]) -> Iterator[str]:
    """Landlock can only allow, so allow all that lies beside the way to a read-only path."""
    if path not in closed:
        yield path
    elif rules.get(path, True):
        with suppress(FileNotFoundError, PermissionError):
            for name in os.listdir(path):
                yield from _writable(os.path.join(path, name), rules, closed)


def _allow(ruleset: int, path: str, avoided: set[tuple[int, int]]) -> None:
    opened = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        found = os.fstat(opened)
        if not stat.S_ISLNK(found.st_mode) and _identity(found) not in avoided:
            rights = FOR_FOLDERS if stat.S_ISDIR(found.st_mode) else FOR_FILES
            rule = struct.pack("=Qi", rights, opened)
            _checked(libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, rule, 0))
    finally:
        os.close(opened)


def _parents(path: str) -> Iterator[str]:
    while path != "/":
        yield (path := os.path.dirname(path))


def _identity(found: os.stat_result) -> tuple[int, int]:
    return found.st_dev, found.st_ino


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
    return result


if __name__ == "__main__":
    import signal

    try:
        restrict(json.loads(sys.argv[1]))
    except OSError as error:
        sys.stderr.write(f"Landlock: {error}\n")
        sys.exit(CANNOT_START)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(sys.argv[2], sys.argv[2:])
