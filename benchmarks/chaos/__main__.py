"""Random faults and everyday git against misbehaving agents. See docs/reliability.md."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, cycle

import alembic.command  # noqa: F401 - loaded once here, not in each new clone's first `bd`

from benchmarks.chaos.night import night
from benchmarks.chaos.setups import SETUPS
from benchmarks.chaos.shop import FILES, populate
from benchmarks.support import scratch_repo
from tests.support.forked import FORK

FAULTS_A_NIGHT = 20
IN_NAMESPACE = "VC_CHAOS_HAS_ITS_OWN_MOUNTS"


def enter_mount_namespace():
    """Enter a namespace in which any user may mount a small disk that nobody else sees."""
    if IN_NAMESPACE not in os.environ:
        unshare = ["unshare", "--map-root-user", "--mount"]
        if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
            sys.exit("The full disks need Linux, with `unshare` and user namespaces allowed.")
        os.execvpe(unshare[0], [*unshare, *sys.orig_argv], os.environ | {IN_NAMESPACE: "1"})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setups", nargs="+", choices=SETUPS, default=SETUPS, help="taken in turn")
    busy_cores = 2 * os.cpu_count()  # a night spends much of its time waiting for processes to end
    parser.add_argument("--workers", type=int, default=busy_cores, help="nights side by side")
    asked = parser.parse_args()
    enter_mount_namespace()
    shares = [min(FAULTS_A_NIGHT, left) for left in range(asked.faults, 0, -FAULTS_A_NIGHT)]
    started, totals, violations = time.monotonic(), Counter(), 0
    with scratch_repo(FILES) as template, ProcessPoolExecutor(asked.workers, FORK) as pool:
        populate(template)
        one_night = partial(night, template.path, asked.seed)
        for counts, found, story in pool.map(one_night, count(), cycle(asked.setups), shares):
            totals += counts
            violations += len(found)
            if found:
                print(*found, story, sep="\n", flush=True)
    tally = f"{totals.pop('faults', 0)} faults and {totals.pop('moves', 0)} moves"
    print(", ".join(f"{name.replace('_', ' ')}: {times}" for name, times in sorted(totals.items())))
    seconds = time.monotonic() - started
    print(f"{tally}, seed {asked.seed}, {seconds:.0f} s: {violations} violations")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
