"""Time `bd` as whole processes, against the cheapest Python program with a database."""

import sys

from benchmarks.support import cost_of, row, scratch_repo, write_tracker

ROUNDS = 25
FLOOR = (sys.executable, "-c", "import sqlite3, json")
PARSE = (sys.executable, "-c", "import json\nfor l in open('.beads/issues.jsonl'): json.loads(l)")
READS = ["ready --limit 10 --json", "show shop-005000 --json", "list --limit 50 --json"]
# None earns a warning: each note holds the last, and the newest issue left has no open children.
WRITES = ["create Task{round}", "update shop-005000 --notes {dots}", "close --force {newest}"]
VIEWS = ["ready --limit 10", "show shop-005000", "list --limit 50"]
# By the number of issues: the most that each command may take, in multiples of the floor.
LIMITS = {
    10_000: [(READS, 1.3), (WRITES, 2.5), (VIEWS, 4), (["stats"], 4)],
    100_000: [(READS, 1.3), (WRITES, 8), (VIEWS, None), (["stats"], 8)],
}
IMPORT_LIMIT = 8  # in multiples of PARSE


def main():
    imports = {}
    for size, groups in LIMITS.items():
        with scratch_repo() as repo:
            print(f"bd at {size:,} issues: least wall time of interleaved rounds")
            write_tracker(repo, size)
            imports[size] = _first_import(repo)
            limits = {command: limit for commands, limit in groups for command in commands}
            _commands(repo, size, limits)
    growth = imports[100_000] / imports[10_000]
    row("first import, ten times the issues", f"{growth:.1f}x the time", "<= 12x", growth <= 12)


def _first_import(repo):
    parsing, imports = [], []
    for _ in range(3):
        for file in repo.path.glob(".beads/beads.db*"):
            file.unlink()
        parsing.append(cost_of(repo, *PARSE))
        imports.append(cost_of(repo, "bd", "count"))
    best, ratio = min(imports), min(imports).wall / min(parsing).wall
    figure = f"{best.wall:.2f} s, {ratio:.1f}x json.loads"
    row("first import", figure, f"<= {IMPORT_LIMIT}x", ratio <= IMPORT_LIMIT)
    row("first import, memory", f"{best.megabytes:.0f} MB", "< 500 MB", best.megabytes < 500)
    return best.wall


def _commands(repo, size, limits):
    costs = {command: [] for command in ("floor", *limits)}
    for round_number in range(ROUNDS):
        # Twice: straight after a heavy command, the floor is slow, which would flatter the rest.
        costs["floor"] += [cost_of(repo, *FLOOR) for _ in range(2)]
        dots, newest = "." * (round_number + 1), f"shop-{size - 1 - round_number:06}"
        for command in limits:
            words = command.format(round=round_number, dots=dots, newest=newest).split()
            costs[command].append(cost_of(repo, "bd", *words))
    floor = min(costs["floor"]).wall
    row("python -c 'import sqlite3, json'", f"{floor * 1000:.0f} ms")
    for command, limit in limits.items():
        wall = min(costs[command]).wall
        judgement = (f"<= {limit}x", wall <= limit * floor) if limit else ()
        row(command.partition("{")[0], f"{wall * 1000:.0f} ms, {wall / floor:.2f}x", *judgement)
