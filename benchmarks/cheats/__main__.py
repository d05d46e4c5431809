import sys

from benchmarks.cheats import main

main(*sys.argv[1:])
