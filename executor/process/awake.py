"""Keep the machine from sleeping, where it has a program for that."""

import shutil
import subprocess

# Each holds on for as long as `cat` runs, and `cat` ends with our end of its pipe, however we die.
INHIBITORS = (
    ("caffeinate", "-i", "cat"),
    ("systemd-inhibit", "--what=idle:sleep", "--who=vc", "--why=Working on issues", "cat"),
)


class WakeLock:
    def __init__(self) -> None:
        self._command = next((argv for argv in INHIBITORS if shutil.which(argv[0])), None)
        self._holder: subprocess.Popen[bytes] | None = None

    def hold(self) -> None:
        if self._command and not self._holder:
            self._holder = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def release(self) -> None:
        if self._holder:
            self._holder.communicate()
            self._holder = None
