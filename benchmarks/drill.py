"""Three machines drain one backlog through a kill, a partition and a restart of the database.

Each is a clone in a network namespace, so this needs root. See docs/several-machines.md.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.support import INSTALLED, add_tasks, machine, row
from tests.support.executing import WRITE_A_FILE, sandbox_processes
from tests.support.machines import Team, executor_command, violations
from tests.support.network import HUB, SUBNET, Network, network_of
from tests.support.postgres import Postgres
from tests.support.repo import wait_until

HOSTS = KILLED, CUT_OFF, SPARED = "north", "south", "west"
GIT_PORT = 9418
WORKERS = "2"
SECONDS_AN_ISSUE = 10  # a generous bound, so that a hang ends the drill


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--issues", type=int, default=300)
    parser.add_argument("--lease", type=int, default=60, help="in seconds")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.inside:
        return 0 if _serve(Network(asked.inside), asked.issues, asked.lease) else 1
    if os.geteuid() != 0 or not shutil.which("ip"):
        return "The drill makes network namespaces. Install iproute2, and run it as root."
    with network_of(HOSTS) as network:
        again = (sys.executable, "-m", __spec__.name, *sys.argv[1:], "--inside", network.name)
        return subprocess.run(network.on("hub", *again), check=False).returncode


def _serve(network, issues, lease):
    with tempfile.TemporaryDirectory() as folder, Postgres(HUB, SUBNET) as postgres:
        url, address = postgres.url_of_new_database(), f"git://{HUB}/shop.git"
        with closing(Team(Path(folder), INSTALLED, url, address)) as team:
            served = (f"--base-path={team.remote.scratch}", "--export-all", "--enable=receive-pack")
            program = Path(team.remote.git("--exec-path"), "git-daemon")
            daemon = subprocess.Popen(
                [program, f"--listen={HUB}", *served], stderr=subprocess.DEVNULL
            )
            try:
                wait_until(_git_answers, "the git daemon")
                return Drill(network, postgres, team, issues, lease).run()
            finally:
                daemon.kill()
                daemon.wait()


def _git_answers():
    with socket.socket() as probe:
        return probe.connect_ex((HUB, GIT_PORT)) == 0


class Drill:
    def __init__(self, network, postgres, team, issues, lease):
        self.network, self.postgres, self.team = network, postgres, team
        self.issues, self.lease = issues, lease
        self.clones = {host: team.clone(host) for host in HOSTS}
        self.deadline = time.monotonic() + 4 * lease + SECONDS_AN_ISSUE * issues

    def run(self):
        print(machine())
        add_tasks(self.clones[SPARED], ["Task"] * self.issues)
        started, executors = time.monotonic(), {host: self._start(host) for host in HOSTS}
        self._at(1 / 5, KILLED, "kill -9", executors[KILLED].kill)
        self._at(2 / 5, CUT_OFF, "cut off", lambda: self.network.cut_off(CUT_OFF))
        outlived = self._let_back_after_its_lease()
        self._at(4 / 5, CUT_OFF, "the database crashes", self._restart_the_database)
        self._release(CUT_OFF)
        statuses = [executors[it].wait(self.deadline - time.monotonic()) for it in HOSTS[1:]]
        print(
            f"{self.issues} issues, a lease of {self.lease} s: {time.monotonic() - started:.0f} s"
        )
        self.clones[KILLED].vc("cleanup")
        return self._judge(statuses, outlived)

    def _start(self, host):
        repo = self.clones[host]
        flags = (
            "--drain",
            "--workers",
            WORKERS,
            "--gate-jobs",
            WORKERS,
            "--lease",
            f"{self.lease}s",
        )
        # While this file is there the agent hangs, so that a fault surely meets one at work.
        hang = f"while [ -e {repo.scratch}/hang ]; do touch {repo.scratch}/hung; sleep 0.1; done"
        command = executor_command(f"sleep 0.2; {WRITE_A_FILE}; {hang}", *flags, gate="sleep 0.1")
        with (repo.scratch / "output").open("w") as log:
            ip, *rest = self.network.on(host, *command)
            return repo.start(shutil.which(ip), *rest, stdout=log, stderr=log)

    def _at(self, share, host, name, fault):
        """Inject the fault once this share has landed and an agent of the host is at work."""
        hang, hung = (self.clones[host].scratch / it for it in ("hang", "hung"))
        self._await(lambda: self._landed() >= share * self.issues)
        hung.unlink(missing_ok=True)
        hang.touch()
        self._await(hung.exists)
        print(f"  after {self._landed()} landings: {name} ({host} is at work)", flush=True)
        fault()

    def _release(self, host):
        (self.clones[host].scratch / "hang").unlink()

    def _let_back_after_its_lease(self):
        """Reconnect the host, and return its sandboxes' processes that outlived the lease."""
        time.sleep(self.lease * 1.25 + 2)
        outlived = sandbox_processes(self.clones[CUT_OFF])
        self._release(CUT_OFF)
        self.network.let_back(CUT_OFF)
        print(f"  after {self._landed()} landings: {CUT_OFF} is let back", flush=True)
        return outlived

    def _restart_the_database(self):
        self.postgres.stop("immediate")
        time.sleep(2)
        self.postgres.start()

    def _landed(self):
        return len(self.team.landings()) if self.team.refs("footing") else 0

    def _await(self, condition):
        while not condition():
            assert time.monotonic() < self.deadline, self._outputs()
            time.sleep(0.2)

    def _outputs(self):
        return "\n".join((it.scratch / "output").read_text()[-3000:] for it in self.team.clones)

    def _judge(self, statuses, outlived):
        repo, landings = self.clones[SPARED], Counter(self.team.landings())
        endings = Counter(run["cause"] or run["outcome"] for run in repo.runs())
        print("  runs:", ", ".join(f"{number} {name}" for name, number in endings.most_common()))
        broken = [found for it in self.team.clones if (found := violations(it))]
        logs = "".join((it.scratch / "output").read_text() for it in self.team.clones)
        expected = {
            "issues landed exactly once": (list(landings.values()).count(1), self.issues),
            "issues closed": (repo.bd("count", "--status", "closed")["count"], self.issues),
            "exit statuses of the two that lived": (statuses, [0, 0]),
            "agents that outlived their lease": (len(outlived), 0),
            "candidates left on the remote": (len(self.team.refs("queue")), 0),
            "the password, in what was printed": (logs.count(self.postgres.password), 0),
            "violations, in all three clones": (broken or 0, 0),
        }
        for measure, (found, wanted) in expected.items():
            row(measure, str(found), str(wanted), found == wanted)
        if not (passed := all(found == wanted for found, wanted in expected.values())):
            print(self._outputs())
        return passed


if __name__ == "__main__":
    sys.exit(main())
