"""Run in a sandbox by `vc doctor`: try each thing given as JSON, and print those that worked."""

import json
import os
import socket
import sys
from pathlib import Path


def succeeds(action: str, target: str) -> bool:
    try:
        if action == "read":
            Path(target).read_bytes()
        elif action == "write":
            Path(target).write_text("vc doctor wrote this.\n")
        elif action == "see":  # a number would not do: each namespace has its own
            return os.readlink("/proc/self/ns/pid") == target
        elif action == "port":
            socket.create_connection(("127.0.0.1", int(target)), timeout=5).close()
        else:
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(target)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    tries = json.loads(sys.argv[1])
    worked = [name for name, (action, target) in tries.items() if succeeds(action, target)]
    sys.stdout.write(json.dumps(worked) + "\n")
