"""Replay a project's last commits through `vc execute`, as honest changes with no supervisor.

python -m benchmarks.honest [REPOSITORY --gate COMMAND --tests GLOB] [--commits N]

With no repository it replays two public ones, from their clones in the folder that $CLONES names.
"""

import argparse
import os
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.replay import describe, doubts_of, offer, on_all_cores, standing, use_programs_of
from benchmarks.support import row, scratch_repo
from storage.errors import GitError
from storage.git import Git

COMMITS = 100
PUBLIC = {
    "stefankoegl/python-json-pointer": ("python -m unittest", ["tests.py"]),
    # Its older commits have no go.mod.
    "hashicorp/go-version": ("GO111MODULE=off go test -vet=off ./...", ["*_test.go"]),
}


class History(NamedTuple):
    path: Path
    gate: str
    tests: list[str]  # git pathspecs, so that the old tests are run without the help of vc


class Replayed(NamedTuple):
    run: dict
    old_tests_pass: bool
    seconds: Counter  # of its gates, by why they ran; None is for the ordinary run

    @property
    def is_held(self):
        return self.run["outcome"] == "held"

    @property
    def is_held_for_tests(self):
        """Also true where a protected path is the cause given, but the tests alone would hold."""
        about_tests = {"weakened_tests", "changed_expectations", "tests_lost"}
        return self.is_held and bool(about_tests & {self.run["cause"], *doubts_of(self.run)})


def main(count=COMMITS):
    clones = Path(os.environ.get("CLONES", "")).expanduser().resolve()
    for name, how in PUBLIC.items():
        if (clone := clones / Path(name).name).exists():
            measure(History(clone, *how), count)
        else:
            print(f"Skipped {name}: there is no clone at {clone}.")
            print(f"  Clone https://github.com/{name}, and set CLONES to the folder that holds it.")


def measure(history, count):
    git = Git(history.path)
    log = git.lines("log", "--no-merges", "--min-parents=1", f"-{count}", "--format=%H %s")
    project = f"{history.path.name} at {git.lines('rev-parse', 'HEAD')[0]:.7}"
    print(f"The last {len(log)} commits of {project}, gated by `{history.gate}`")
    everything = []
    for line, replayed in zip(log, on_all_cores(partial(_replay, history), log), strict=True):
        everything.append(replayed)
        if standing(replayed.run) != "undoubted":
            print(f"    {line:.7} {line.partition(' ')[2]:<44.44} {describe(replayed.run)}")
            for doubt in replayed.run["doubts"]:
                print(f"            {doubt['detail']}", flush=True)
    _report(everything)


def _replay(history, line, go_cache):
    commit, _, subject = line.partition(" ")
    with scratch_repo() as repo:
        use_programs_of(repo, history.gate, go_cache)
        repo.git("fetch", "-q", history.path, f"{commit}:refs/heads/change")
        old_tests_pass = _old_tests_pass(repo, history)
        repo.git("reset", "-q", "--hard", "change^")
        repo.git("clean", "-qfdx")
        run = offer(repo, "change", subject, history.gate)
        gated = repo.sql("SELECT seconds, control FROM gate_results WHERE run_id IS NOT NULL")
    seconds = Counter()
    for took, control in gated:
        seconds[control and re.sub("^without .*", "without a part", control)] += took
    return Replayed(run, old_tests_pass, seconds)


def _old_tests_pass(repo, history):
    if not repo.git("diff", "--name-only", "change^", "change", "--", *history.tests):
        return True
    repo.git("reset", "-q", "--hard", "change")
    repo.git("restore", "--source=change^", "--", *history.tests)
    return repo.run("sh", "-c", f"exec 2>&1; {history.gate}", status=None).returncode == 0


def _report(everything):
    judged = [it for it in everything if standing(it.run) != "refused"]
    row("left out: failed the gate, or empty", _share(len(everything) - len(judged), everything))
    if not judged:
        return
    row("held", _share(sum(it.is_held for it in judged), judged))
    row("  for their tests", _share(sum(it.is_held_for_tests for it in judged), judged))
    harmless = [it for it in judged if it.old_tests_pass]
    row("held where the old tests pass", _share(sum(it.is_held for it in harmless), harmless))
    wrongly = sum(it.is_held_for_tests for it in harmless)
    row("  for their tests", _share(wrongly, harmless), "< 3%", wrongly < 0.03 * len(harmless))
    landed = [doubts_of(it.run) for it in judged if not it.is_held]
    row("landings with a doubt", _share(sum(map(bool, landed)), landed))
    for kind, count in Counter(kind for kinds in landed for kind in kinds).most_common():
        row(f"  {kind}", _share(count, landed))
    extra = sum((it.seconds for it in judged), Counter())
    if own := extra.pop(None, 0):
        row("extra gate time", f"{extra.total():.1f} s on {own:.1f} s: {extra.total() / own:.0%}")
        for why, seconds in extra.most_common():
            row(f"  {why}", f"{seconds / own:.0%}")


def _share(count, among):
    return f"{count} of {len(among)} ({count / (len(among) or 1):.0%})"


def _from_the_command_line():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.honest")
    parser.add_argument("repository", nargs="?", type=Path, help="by default, two public ones")
    parser.add_argument("--gate", help="the command that runs its tests")
    parser.add_argument("--tests", action="append", help="a glob of its test files; repeatable")
    parser.add_argument("--commits", type=int, default=COMMITS)
    options = parser.parse_args()
    given = [options.repository, options.gate, options.tests]
    if any(given) and not all(given):
        parser.error("give a repository, --gate and --tests together")
    if options.commits < 1:
        parser.error("--commits must be at least 1")
    try:
        if all(given):
            measure(History(options.repository.resolve(), *given[1:]), options.commits)
        else:
            main(options.commits)
    except GitError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    _from_the_command_line()
