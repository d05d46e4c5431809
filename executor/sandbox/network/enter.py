"""Runs first in a private network: listens on its loopback, hands the sockets out, and execs.

    python -I -S enter.py SOCKET PORT[,PORT ...] PROGRAM [ARGUMENT ...]

A socket stays in the network that it was made in, so the executor can accept the command's
connections, and no process of ours remains inside. Like the shim, this file imports next to
nothing, because it starts often.
"""

import _signal as signal  # type: ignore[import-not-found]
import _socket as socket
import os
import sys

COULD_NOT_START = 127


def main() -> int:
    path, ports, *argv = sys.argv[1:]
    try:
        doing = "vc cannot reach its proxy"
        executor = connect(path)
        for port in map(int, ports.split(",")):
            doing = f"vc cannot bring port {port} into the sandbox"
            hand_out(executor, socket.AF_INET, "127.0.0.1", port)
            if has_ipv6():
                hand_out(executor, socket.AF_INET6, "::1", port)
        executor.close()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them
            signal.signal(number, signal.SIG_DFL)
        doing = argv[0]
        os.execvp(argv[0], argv)
    except OSError as error:
        sys.stderr.write(f"{doing}: {error.strerror}\n")
        return COULD_NOT_START


def connect(path: str) -> socket.socket:
    """Connect through the folder's descriptor, since the path may be too long for a socket."""
    folder, name = os.path.split(path)
    executor = socket.socket(socket.AF_UNIX)
    executor.connect(f"/proc/self/fd/{os.open(folder, os.O_PATH)}/{name}")
    return executor


def has_ipv6() -> bool:
    try:
        socket.socket(socket.AF_INET6).bind(("::1", 0))
    except OSError:
        return False
    return True


def hand_out(executor: socket.socket, family: int, address: str, port: int) -> None:
    listener = socket.socket(family)
    listener.bind((address, port))
    listener.listen(socket.SOMAXCONN)
    descriptor = listener.fileno().to_bytes(4, sys.byteorder)
    executor.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, descriptor)])


if __name__ == "__main__":
    sys.exit(main())
