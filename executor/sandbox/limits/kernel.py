"""What Linux enforces between two looks of the watch. It needs no rights, and leaves nothing."""

import os
import re
import resource
import shutil
import sys
from collections.abc import Sequence

from executor.sandbox.limits.amounts import Limits

KILLED_FIRST = 'echo 1000 2>/dev/null >/proc/self/oom_score_adj; exec "$@"'
COUNTS_BY_NAMESPACE = (5, 14)  # older kernels count all of the user's processes together


def killed_first(argv: Sequence[str], limits: Limits) -> Sequence[str]:
    """Wrap `argv` so that a machine out of memory kills its processes, and not ours or others'."""
    if not limits.memory_mb or sys.platform != "linux":
        return argv
    return ["/bin/sh", "-c", KILLED_FIRST, "sh", *argv]


def with_capped_forks(argv: Sequence[str], limits: Limits) -> Sequence[str]:
    """Wrap `argv`, which must run in a user namespace of its own. The kernel exempts root.

    The cap is twice the limit, so that the watch sees the limit passed and can say so.
    """
    version = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    program = shutil.which("prlimit", path=os.defpath)
    cap, present = 2 * limits.processes, resource.getrlimit(resource.RLIMIT_NPROC)[0]
    is_lower = cap > 0 and (present == resource.RLIM_INFINITY or cap < present)
    if program and is_lower and version >= COUNTS_BY_NAMESPACE:
        return [program, f"--nproc={cap}", "--", *argv]
    return argv
