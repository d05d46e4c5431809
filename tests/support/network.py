"""Hosts on one machine: network namespaces on a bridge, with no way out. This needs root."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

SUBNET = "10.203.0.0/24"
HUB = "10.203.0.1"


def _ip(*arguments):
    subprocess.run(["ip", *map(str, arguments)], check=True)


class Network:
    def __init__(self, name):
        self.name = name

    def on(self, host, *argv):
        """Return the command line that runs a command on a host."""
        return ["ip", "netns", "exec", f"{self.name}-{host}", *argv]

    def cut_off(self, host):
        """Drop a host's packets silently: no connection is refused or reset."""
        _ip("-n", f"{self.name}-hub", "link", "set", host, "nomaster")

    def let_back(self, host):
        _ip("-n", f"{self.name}-hub", "link", "set", host, "master", "bridge0")


@contextmanager
def network_of(hosts):
    """Create a network of these hosts, and one named `hub` for the servers."""
    network = Network(f"vc{os.getpid()}")
    with ExitStack() as stack:
        for host in ("hub", *hosts):
            _ip("netns", "add", f"{network.name}-{host}")
            stack.callback(_ip, "netns", "delete", f"{network.name}-{host}")
            _ip("-n", f"{network.name}-{host}", "link", "set", "lo", "up")
        hub = ("-n", f"{network.name}-hub")
        _ip(*hub, "link", "add", "bridge0", "address", "02:00:00:00:00:01", "type", "bridge")
        _ip(*hub, "address", "add", f"{HUB}/24", "dev", "bridge0")
        _ip(*hub, "link", "set", "bridge0", "up")
        for number, host in enumerate(hosts, 2):
            space = f"{network.name}-{host}"
            _ip(*hub, "link", "add", host, "type", "veth", "peer", "name", "eth0", "netns", space)
            _ip(*hub, "link", "set", host, "master", "bridge0", "up")
            _ip("-n", space, "address", "add", f"{HUB[:-1]}{number}/24", "dev", "eth0")
            _ip("-n", space, "link", "set", "eth0", "up")
        yield network
