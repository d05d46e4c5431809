"""Several clones on one PostgreSQL and one bare remote, all on this machine."""

import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.support import INSTALLED, add_tasks, row
from executor import backlog
from executor.project import open_project
from storage import times
from storage.ledger import executors
from storage.tracker.queries import EVERYTHING
from tests.support.executing import WRITE_A_FILE
from tests.support.in_process import environment_of
from tests.support.machines import Team, executor_command
from tests.support.postgres import Postgres

ISSUES, WORKERS, AGENT_SECONDS, GATE_SECONDS = 36, 2, 8, 3
INSTANT_ISSUES, CLAIMS = 90, 900


def main():
    with Postgres() as postgres:
        postgres.administer("ALTER SYSTEM SET fsync = on")
        postgres.administer("SELECT pg_reload_conf()")
        for measure in (_throughput, _landings, _claims):
            measure(postgres)


def _throughput(postgres):
    print(
        f"{ISSUES} issues, {WORKERS} workers each: agent {AGENT_SECONDS} s, gate {GATE_SECONDS} s"
    )
    agent, gate = f"sleep {AGENT_SECONDS}; {WRITE_A_FILE}", f"sleep {GATE_SECONDS}"
    one, three = (_drain(postgres, size, ISSUES, agent, gate)[0] for size in (1, 3))
    row("one executor", f"{one:.1f} s")
    row("three executors", f"{three:.1f} s, {one / three:.2f}x", ">= 2.5x", one >= 2.5 * three)


def _landings(postgres):
    print(f"{INSTANT_ISSUES} issues, three executors, an instant agent and gate")
    _, span = _drain(postgres, 3, INSTANT_ISSUES, WRITE_A_FILE, "true")
    row("landings a second", f"{INSTANT_ISSUES / span:.1f}")


def _claims(postgres):
    print(f"{CLAIMS} claims, with nothing else going on")
    for size in (1, 3):
        with _team(postgres, size, CLAIMS) as team, ProcessPoolExecutor(size) as pool:
            starts, ends, claimed = zip(*pool.map(_claim_all, team.clones), strict=True)
        assert sum(claimed) == CLAIMS
        row(f"claims a second, by {size}", f"{CLAIMS / (max(ends) - min(starts)):.0f}")


def _claim_all(repo):
    with environment_of(repo):
        project, claimed = open_project(start=repo.path), 0
        with project.writing() as db:
            executors.begin(db, project.executor_id)
        started = time.time()
        while True:
            with project.session.database.claiming() as db:
                if not backlog.claim_next(db, EVERYTHING, project.executor_id, "t", lambda *_: "a"):
                    return started, time.time(), claimed
            claimed += 1


def _drain(postgres, size, issues, agent, gate):
    """Return the seconds in all, and from the first claim to the last landing."""
    flags = ("--drain", "--workers", str(WORKERS), "--gate-jobs", str(WORKERS))
    with _team(postgres, size, issues) as team:
        started = time.perf_counter()
        command = executor_command(agent, *flags, gate=gate)
        working = [repo.start(*command, stdout=subprocess.DEVNULL) for repo in team.clones]
        assert [it.wait() for it in working] == [0] * size
        wall, runs = time.perf_counter() - started, team.clones[0].runs()
        assert len(team.landings()) == len(runs) == issues
    last = max(times.parse(run["ended_at"]) for run in runs)
    return wall, (last - times.parse(runs[0]["started_at"])) / times.SECOND


@contextmanager
def _team(postgres, size, issues):
    url = postgres.url_of_new_database()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Team(Path(folder), INSTALLED, url)) as team,
    ):
        for number in range(size):
            team.clone(f"machine{number}")
        add_tasks(team.clones[0], ["Task"] * issues)
        yield team
