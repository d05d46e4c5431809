"""Follow tox into its environments, to which it passes only the variables that it knows."""

from __future__ import annotations

from .session import is_wanted, observing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def adapt(module: Any) -> None:
    import subprocess

    popen: Any = subprocess.Popen
    start = popen.__init__

    def start_observed(*arguments: Any, **options: Any) -> None:
        given = options.get("env")
        if given is not None and is_wanted():
            options["env"] = {**given, **observing(given.get("PYTHONPATH"))}
        start(*arguments, **options)

    popen.__init__ = start_observed
