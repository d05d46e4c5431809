"""What an idle hour costs of GitHub's allowance, on the tests' stand-in for GitHub."""

import os
import subprocess
import time
from unittest import mock

from benchmarks.support import row, scratch_repo
from executor.project import open_project
from executor.run.context import build_context_without_agents
from executor.sync.pacing import INTERVAL
from executor.sync.syncer import Syncer
from storage import times
from tests.support.executing import WRITE_A_FILE, command_line
from tests.support.forge.github.bed import GitHubBed
from tests.support.forge.github.server import serve_github

ISSUES, PULL_REQUESTS, ALLOWANCE = 200, 50, 5000


def main():
    print(f"A forge with {ISSUES} mirrored issues and {PULL_REQUESTS} open pull requests")
    with scratch_repo() as repo, serve_github(repo.scratch) as server:
        github = GitHubBed(server, "shop", repo.scratch)
        _fill(repo, github)
        with mock.patch.dict(os.environ, repo.env, clear=True):
            project = open_project({"gates": []}, repo.path, pooled=True)
            first, *hour = _rounds(Syncer(build_context_without_agents(project)), github.proxy)
    charged, requests, seconds = map(sum, zip(*hour, strict=True))
    share = charged / ALLOWANCE
    row("a new process's first round", f"{first[0]} charged of {first[1]} requests")
    row("an idle hour", f"{charged} charged of {requests}: {share:.1%}", "< 5%", share < 0.05)
    row("one idle round", f"{seconds / len(hour):.2f} s")


def _fill(repo, github):
    """Have a real executor open the pull requests, and give each a check that has passed."""
    repo.run("bd", "init")
    github.connect(repo, 'land = "pr"', max_open=PULL_REQUESTS)
    for number in range(ISSUES):
        github.issue(f"Tidy shelf {number}")
    drain = command_line(WRITE_A_FILE, "--drain", "--workers", "2")
    subprocess.run(drain, cwd=repo.path, env=repo.env, stdout=subprocess.DEVNULL, check=True)
    pulls = github.pulls("open")
    assert len(pulls) == PULL_REQUESTS, len(pulls)
    for pull in pulls:
        github.status(pull["head"]["sha"], "success")


def _rounds(syncer, proxy):
    """Yield the charged requests, all requests and seconds of each round, on a faster clock."""
    for number in range(1 + times.HOUR // INTERVAL):
        proxy.requests.clear()
        started = time.perf_counter()
        with mock.patch.object(times, "now", _ahead_by((number + 1) * INTERVAL)):
            assert not (problem := syncer.sync().problem), problem
        assert proxy.requests
        yield len(proxy.charged()), len(proxy.requests), time.perf_counter() - started


def _ahead_by(gap):
    now = times.now
    return lambda: now() + gap
