"""Threads share one heap, so an executor keeps room for its largest job only once."""

import platform
import subprocess
import sys

import pytest

COUNT_HEAPS = """
import ctypes, sys, threading
from executor.process import heap

if sys.argv[1] == "shared":
    heap.share_between_threads()
together = threading.Barrier(4)
threads = [threading.Thread(target=lambda: (bytes(9000), together.wait())) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
ctypes.CDLL(None).malloc_stats()
"""


def heaps(mode):
    command = [sys.executable, "-c", COUNT_HEAPS, mode]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, env={})
    return printed.stderr.count("Arena ")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has a heap per thread")
def test_four_threads_allocate_from_one_heap():
    assert heaps("separate") == 5
    assert heaps("shared") == 1
