"""Time what each level of confinement adds to a command."""

import time
from contextlib import ExitStack
from statistics import median

from benchmarks.support import row, scratch_repo
from executor.sandbox.bubblewrap import why_unavailable
from executor.sandbox.lifecycle import open_sandbox
from tests.support.in_process import environment_of, open_context

LEVELS, COMMANDS, TARGET_MS = ("none", "required", "strict"), 40, 100


def main():
    print(f"`true` in a sandbox: {COMMANDS} interleaved runs")
    if problem := why_unavailable():
        print(f"  skipped: {problem}")
        return
    files = {"package.json": "{}", "pyproject.toml": ""}
    with scratch_repo(files) as repo, environment_of(repo), ExitStack() as stack:
        repo.run("bd", "init")
        head = repo.git("rev-parse", "HEAD").strip()
        projects = {level: open_context(repo, confine=level)[0].project for level in LEVELS}
        sandboxes = [
            stack.enter_context(open_sandbox(project, level, head, None))
            for level, project in projects.items()
        ]
        rounds = [[_milliseconds(it) for it in sandboxes] for _ in range(COMMANDS)]
    columns = list(zip(*rounds, strict=True))
    for level, taken in zip(LEVELS, columns, strict=True):
        row(f"confine = {level}", f"median {median(taken):.0f} ms, least {min(taken):.0f} ms")
    *others, strict = map(median, columns)
    added = strict - min(others)
    row("strict adds, by the medians", f"{added:.0f} ms", f"<= {TARGET_MS} ms", added <= TARGET_MS)


def _milliseconds(sandbox):
    log, started = sandbox.new_log("true"), time.perf_counter()
    assert sandbox.run(["true"], log=log, timeout=60).status == 0, log.read_text()
    return (time.perf_counter() - started) * 1000
