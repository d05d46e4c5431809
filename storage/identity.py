"""Ask git who the user is.

The one call that avoids GitPython and `subprocess`: importing the first would double the time of
`bd create`, and the second would add a sixth.
"""

import os
from contextlib import suppress
from functools import cache


@cache
def user_settings(folder: str) -> dict[str, str]:
    """Return `user.name` and `user.email`, or nothing on a machine without git."""
    found = _output_of("git", "-C", folder, "config", "-z", "--get-regexp", r"^user\.(name|email)$")
    entries = (entry.partition("\n") for entry in os.fsdecode(found).split("\0") if entry)
    return {name: value for name, _, value in entries}


def _output_of(*command: str) -> bytes:
    """Return what a command prints, or nothing if there is no such program."""
    read_end, write_end = os.pipe()
    streams = [
        (os.POSIX_SPAWN_DUP2, write_end, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    with open(read_end, "rb") as pipe:
        try:
            pid = os.posix_spawnp(command[0], command, os.environ, file_actions=streams)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return b""
        finally:
            os.close(write_end)
        output = pipe.read()
    with suppress(ChildProcessError):  # the system reaps it if our parent has us ignore SIGCHLD
        os.waitpid(pid, 0)
    return output
