"""What the everyday commands of `bd` load and start, which is most of what they cost."""

import json
import sys

import pytest

from storage import database
from tests.support.repo import TREE

pytestmark = pytest.mark.sqlite_only

# Runs `bd` through its entry point, and tells what it adds to `import sqlite3, json`.
WATCHED = f"""
import json, os, sqlite3, sys
sys.path.insert(0, {str(TREE)!r})
floor, started, close = set(sys.modules), [], sys.stdout.close
STARTS = ("os.exec", "os.fork", "os.posix_spawn", "os.system", "subprocess.Popen")
sys.addaudithook(lambda event, details: event in STARTS and started.append(details[0]))

def report():
    close()
    print(json.dumps([sorted(sys.modules.keys() - floor), started]), file=sys.stderr, flush=True)

sys.stdout.close = report
import vc_launcher
vc_launcher.bd()
"""
FOR_READS = {"_signal", "atexit", "contextlib", "gc", "vc_compat", "vc_launcher"}
FOR_WRITES = FOR_READS | {"_bisect", "_blake2", "bisect", "errno", "fcntl", "graphlib", "zlib"}
# Each costs about half a percent of a read, so import a rare case's module where it is used.
MOST_OF_OURS_IN_A_READ, MOST_OF_OURS_IN_A_WRITE = 40, 60


def cost_of(repo, line):
    """Return the libraries' modules and ours that a command loads, and the programs it starts."""
    told = repo.run(sys.executable, "-ISc", WATCHED, *line.split()).stderr
    loaded, started = json.loads(told.splitlines()[-1])
    ours = {name for name in loaded if name.partition(".")[0] == "storage"}
    assert "storage.cli.fast_path" in ours
    return set(loaded) - ours, ours, started


@pytest.mark.parametrize("line", ["ready --limit 10", "list --limit 50", "show shop-a"])
def test_a_read_loads_little_and_starts_nothing(bd, repo, line):
    bd.create("a")

    libraries, ours, started = cost_of(repo, f"{line} --json")

    assert libraries <= FOR_READS, "For names from `typing`, use `storage.light_typing`."
    assert len(ours) <= MOST_OF_OURS_IN_A_READ, ours
    assert started == []


@pytest.mark.parametrize(
    ("line", "programs"),
    [
        ("create Task", ["git"]),
        ("update shop-a --claim", ["git"]),
        ("update shop-a --notes Words", []),
        ("close shop-a", []),
    ],
)
def test_a_write_loads_little_and_asks_git_only_for_a_name(bd, repo, line, programs):
    bd.create("a")

    libraries, ours, started = cost_of(repo, line)

    assert libraries <= FOR_WRITES, "For names from `typing`, use `storage.light_typing`."
    assert len(ours) <= MOST_OF_OURS_IN_A_WRITE, ours
    assert started == programs


def test_an_everyday_command_does_not_read_every_row(bd, repo, monkeypatch):
    steps, connect = [], database.connect

    def counting(path):
        connection = connect(path)
        connection.set_progress_handler(lambda: steps.append(1), 1)
        return connection

    def steps_among(size):
        issues = ({"id": f"shop-{n}", "title": "Task", "priority": 2} for n in range(size))
        repo.write({".beads/issues.jsonl": "".join(f"{json.dumps(it)}\n" for it in issues)})
        bd("update", "shop-1", "--notes", f"Imported {size}")
        steps.clear()
        for line in ("ready -n 5", "list -n 5", "show shop-1", f"close shop-{size - 1}"):
            bd(*line.split())
        return len(steps)

    monkeypatch.setattr(database, "connect", counting)
    few = steps_among(100)

    assert 0 < steps_among(1100) < few + 1000


def test_the_stand_in_for_a_named_tuple_behaves_as_the_real_one(repo):
    code = f"""
import copy, sys
sys.path.insert(0, {str(TREE)!r})
sys.modules["vc_compat"] = sys
from storage.light_typing import NamedTuple

class Pair(NamedTuple):
    "Two numbers."
    left: int
    right: int | None = 2

    @property
    def total(self):
        return self.left + self.right

pair = Pair(1)
print(pair, pair.total, pair._replace(left=5)._asdict(), pair == (1, 2), Pair._field_defaults)
print(Pair(right=3, left=4), Pair._make([5, 6]), copy.copy(pair), Pair.__match_args__, [*pair])
for mistake in ("Pair()", "Pair(1, 2, 3)", "Pair(1, left=1)", "Pair(1, up=1)", "pair.left = 3"):
    try:
        exec(mistake)
    except (TypeError, AttributeError) as error:
        print(mistake, type(error))
print("typing" in sys.modules)
"""
    light, real = (
        repo.run(sys.executable, "-ISc", first + code).stdout for first in ("", "import typing")
    )

    assert light == real.removesuffix("True\n") + "False\n"
