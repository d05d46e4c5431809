"""Run the benchmarks: python -m benchmarks [NAME ...]"""

import sys

from benchmarks import (
    backlog,
    cheats,
    confinement,
    duplicates,
    executor,
    forge,
    growth,
    honest,
    machines,
    setup,
    tracker,
)
from benchmarks.support import machine

SUITES = {
    "tracker": tracker.main,
    "backlog": backlog.main,
    "executor": executor.main,
    "setup": setup.main,
    "confinement": confinement.main,
    "growth": growth.main,
    "duplicates": duplicates.main,
    "machines": machines.main,
    "forge": forge.main,
    "cheats": cheats.main,
    "honest": honest.main,
}
BENCHMARKS = SUITES | executor.MEASURES | growth.MEASURES

names = sys.argv[1:] or list(SUITES)
if unknown := [name for name in names if name not in BENCHMARKS]:
    sys.exit(f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(BENCHMARKS)}.")
print(machine())
for name in names:
    BENCHMARKS[name]()
