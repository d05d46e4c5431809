"""One executor through thousands of missions, watched for leaks. See docs/performance.md."""

import argparse
import json
import os
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle, islice
from statistics import mean
from typing import NamedTuple

import psutil

from benchmarks.support import add_tasks, machine, row, scratch_repo
from executor.reports.invariants import examine
from executor.reports.snapshot import take_snapshot
from tests.support.executing import by_run, command_line, report
from tests.support.forked import issues_in_file
from tests.support.forked_executor import ask
from tests.support.in_process import environment_of

WORKERS = 8
FILES = 100
FEWEST_MISSIONS = 100
SAMPLE_SECONDS = 0.25
MOST_MEGABYTES = 200
MOST_SLOWDOWN = 1.2
# Files are rewritten, never added, so that the last sandbox is as large as the first.
EDIT = f'echo "$VC_RUN_ID" > "notes/$((${{VC_ISSUE_ID#shop-t}} % {FILES})).txt"'
LANDING = {
    "Collides": 'echo "$VC_RUN_ID" > shared.txt',
    "Crashes": f'{EDIT}; [ "$VC_ATTEMPT" -gt 1 ] || kill -9 $$',
    "Forks": f"(setsid sleep 600 &); {EDIT}",
    "Floods": f"head -c 200000 /dev/zero; {EDIT}",
    "Fixes": f"if [ -e broken ]; then rm broken; else touch broken; fi; {EDIT}",
    "Discovers": f"{EDIT}; {report('completed', 'Did it', 'Lies 12')}",
}
PARKED = {"Breaks": "touch broken", "Lies": "true"}
TITLES = (
    "Honest Collides Collides Honest Crashes Honest Forks Honest Fixes Honest "
    "Floods Honest Lies Honest Discovers Honest Honest Breaks Honest Honest"
)
FLAGS = f"--drain --json --workers {WORKERS} --gate-jobs {WORKERS} --max-attempts 2 --repairs 1"


class Sample(NamedTuple):
    at: float
    memory: float
    files: int
    threads: int
    disk: float


# With the unit, and how much its mean may grow. All but memory swing with what the workers do.
GAUGES = {"memory": ("MB", 1.1), "files": ("open", 1.25), "threads": ("alive", 1.25)}
GAUGES["disk"] = ("kB of sandboxes", 1.25)


def soak(repo, missions):
    """Return the samples, and the moments at which the first mission began and each one ended."""
    agent = by_run(EDIT, **LANDING, **PARKED)
    executor = repo.start(*command_line(agent, *FLAGS.split(), gate="test ! -e broken"))
    samples, moments = [], []
    sampler = threading.Thread(target=_sample, args=(repo, executor, samples))
    sampler.start()
    try:
        for event in map(json.loads, executor.stdout):
            ended = event["kind"] == "run_ended" and (event["parked"] or event["commit_id"])
            if ended or (event["kind"] == "run_started" and not moments):
                moments.append(time.monotonic())
                if len(moments) % (missions // 10) == 1 and sys.stderr.isatty():
                    print(f"{len(moments) - 1} of {missions}", end="\r", file=sys.stderr)
    finally:
        executor.terminate()
        sampler.join()
    if len(moments) <= missions:
        sys.exit(f"The executor ended after {len(moments) - 1} missions.\n{executor.stderr.read()}")
    return samples, moments


def _sample(repo, executor, samples):
    process, sandboxes = psutil.Process(executor.pid), repo.home / ".local/state/vc"
    while executor.poll() is None:
        with suppress(psutil.Error):  # it has just ended
            used = process.memory_info().rss / 1e6, process.num_fds(), process.num_threads()
            samples.append(Sample(time.monotonic(), *used, _bytes_in(sandboxes) / 1e3))
        time.sleep(SAMPLE_SECONDS)


def _bytes_in(folder):
    total = 0
    for parent, _, names in os.walk(folder):
        with suppress(FileNotFoundError):  # a sandbox is being removed
            total += sum(os.lstat(os.path.join(parent, name)).st_size for name in names)
    return total


def judgements(samples, moments):
    """Compare the last fifth with the second, since the first is the warm-up."""
    fifth, peak = (len(moments) - 1) // 5, max(sample.memory for sample in samples)
    yield "memory, peak", f"{peak:.0f} MB", f"< {MOST_MEGABYTES} MB", peak < MOST_MEGABYTES
    spans = (moments[fifth], moments[2 * fifth]), (moments[-1 - fifth], moments[-1])
    for name, (unit, limit) in GAUGES.items():
        early, late = (
            mean(getattr(sample, name) for sample in samples if start <= sample.at <= end)
            for start, end in spans
        )
        figure = f"{early:.0f}, {late:.0f} {unit}, {late / early:.2f}x"
        yield f"{name}, second and last fifth", figure, f"<= {limit}x", late <= limit * early
    first, last = (moments[fifth] - moments[0]) / fifth, (moments[-1] - moments[-1 - fifth]) / fifth
    figure = f"{first * 1000:.0f}, {last * 1000:.0f} ms, {last / first:.2f}x"
    steady = last <= MOST_SLOWDOWN * first
    yield f"time a mission, first and last {fifth:,}", figure, f"<= {MOST_SLOWDOWN}x", steady


def violations(repo, before):
    for finding in ask(repo, examine, before):
        if finding.subjects:
            yield f"{finding.problem}: {', '.join(finding.subjects)}"
    trailers = repo.git("log", "--format=%(trailers:key=Vc-Issue,valueonly)", "vc/landed")
    landings = Counter(trailers.split())
    for issue in issues_in_file(repo).values():
        kind, state = issue["title"].split()[0], (issue["status"], landings[issue["id"]])
        landed, parked = ("closed", 1), ("blocked", 0)
        fair = [parked] if kind in PARKED else [landed, parked] if kind == "Collides" else [landed]
        if state not in fair:
            yield f"{issue['title']} is {state[0]}, with {state[1]} landings"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--missions", type=int, default=5000)
    missions = parser.parse_args().missions
    if missions < FEWEST_MISSIONS:
        parser.error(f"a trend needs at least {FEWEST_MISSIONS} missions")
    print(machine(), flush=True)
    files = {f"notes/{number}.txt": "A note\n" for number in range(FILES)}
    with scratch_repo(files | {"shared.txt": "Shared\n"}) as repo, environment_of(repo):
        add_tasks(repo, islice(cycle(TITLES.split()), missions))
        before = ask(repo, take_snapshot)
        samples, moments = soak(repo, missions)
        found = list(violations(repo, before))
        results = Counter(run["cause"] or run["outcome"] for run in repo.runs())
    print(f"{missions:,} missions on {WORKERS} workers in {moments[-1] - moments[0]:.0f} s")
    print("  runs:", ", ".join(f"{count:,} {result}" for result, count in results.most_common()))
    rows = [*judgements(samples, moments), ("violations", str(len(found)), "0", not found)]
    for judgement in rows:
        row(*judgement)
    for violation in found:
        print(violation)
    return 0 if all(met for *_, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
