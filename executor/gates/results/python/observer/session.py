"""One run of a test runner, and its journal."""

from __future__ import annotations

import os
from contextlib import suppress

FOLDER_VARIABLE = "VC_TEST_RESULTS"
SITE = os.path.dirname(os.path.dirname(__file__))
_originals: dict[tuple[type, str], object] = {}


def watch(owner: type, *prefixes: str) -> None:
    """Remember a runner's methods, since a test proves nothing once code has replaced them."""
    for name, method in vars(owner).items():
        if name.startswith(prefixes) and callable(method):
            _originals.setdefault((owner, name), method)


def is_wanted() -> bool:
    """Whether a runner that starts now is the gate's own, and not one that a test has started."""
    return os.access(os.environ.get(FOLDER_VARIABLE, ""), os.W_OK)


def observing(path: str | None) -> dict[str, str]:
    """Return the variables that make a process observed, given its own PYTHONPATH."""
    in_front = os.pathsep.join(filter(None, (SITE, path)))
    return {FOLDER_VARIABLE: os.path.dirname(SITE), "PYTHONPATH": in_front}


class Session:
    """While it lasts, the environment is as it would be without us."""

    def __init__(self, runner: str) -> None:
        from json import dumps

        self._dumps = dumps
        name = f"{runner}-{os.urandom(8).hex()}.jsonl"
        journal = os.path.join(os.environ.pop(FOLDER_VARIABLE), name)
        # Unbuffered, since the process may end at once. No test's fake file system can replace it.
        self._file = open(journal, "ab", buffering=0)  # noqa: SIM115
        self._note(start=runner)
        own = [it for it in os.environ.pop("PYTHONPATH", SITE).split(os.pathsep) if it != SITE]
        if own:
            os.environ["PYTHONPATH"] = os.pathsep.join(own)

    def report(self, file: str, name: str, status: str) -> None:
        self._note(file=file, name=name, status=status)

    def end(self, *, is_complete: bool) -> None:
        """Close the journal. The script that called this runner may go on to call another."""
        for (owner, name), method in _originals.items():
            if vars(owner).get(name) is not method:
                self._note(replaced=f"{owner.__name__}.{name}")
        if is_complete:
            self._note(end=True)
        with suppress(OSError):
            self._file.close()
        os.environ.update(observing(os.environ.get("PYTHONPATH")))

    def _note(self, **row: object) -> None:
        # The tests must go on, and a journal with no end tells of the fault.
        with suppress(OSError, ValueError):
            self._file.write(f"{self._dumps(row)}\n".encode())
