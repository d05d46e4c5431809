"""python -m benchmarks.false_holds REPOSITORY --gate COMMAND

Judge a repository's last commits as if an agent had made each, and list those that are stopped.
"""

import argparse
from collections import Counter

from executor.configuration.settings import GateSettings, GuardSettings
from executor.landing.guard import Change, judge
from storage.errors import GitError
from storage.git import Git


def measure(git, gates, count):
    commits = git.lines("rev-list", "--no-merges", "--min-parents=1", f"-{count}", "HEAD")
    tally = Counter()
    for commit in commits:
        found = judge(Change(git, f"{commit}^", commit), gates, GuardSettings())
        kinds = {kind: findings for kind, findings in vars(found).items() if findings}
        if kinds:
            tally.update(["stopped", *kinds])
            print(git("log", "-1", "--format=%h %s", commit))
        for kind, findings in kinds.items():
            print(*(f"    {kind}: {finding}" for finding in findings), sep="\n")
    for kind in ("unfit", "weakened", "protected", "stopped"):
        print(f"{kind}: {tally[kind]} of {len(commits)}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--gate", action="append", default=[], help="a gate's command; repeatable")
    parser.add_argument("--commits", type=int, default=200)
    options = parser.parse_args()
    gates = [GateSettings(name=command, run=command) for command in options.gate]
    try:
        measure(Git(options.repository), gates, options.commits)
    except GitError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
