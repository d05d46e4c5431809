"""python -m benchmarks [NAME ...]"""

import sys

from benchmarks import tracker

BENCHMARKS = {"tracker": tracker.main}

for name in sys.argv[1:] or BENCHMARKS:
    if name not in BENCHMARKS:
        sys.exit(f"There is no benchmark {name!r}. Choose from: {', '.join(BENCHMARKS)}.")
    BENCHMARKS[name]()
