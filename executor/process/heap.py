"""The C heap of a process that runs for a long time."""

import platform

M_ARENA_MAX = -8


def share_between_threads() -> None:
    """Have the threads that start from now on allocate from one heap.

    glibc gives each thread a heap of its own, which stays as large as it has ever been. Every
    worker would in the end keep room for the largest job that any of them does.
    """
    if platform.libc_ver()[0] == "glibc":
        import ctypes  # every `vc` command imports this module, and few call it

        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
