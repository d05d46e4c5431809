"""Scratch repositories, made-up trackers, and timing whole processes."""

import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from storage import times
from tests.support.repo import Repo

INSTALLED = Path(sys.executable).parent


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


@contextmanager
def scratch_repo(files=None):
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(Path(folder, "shop"), INSTALLED)
        repo.git("init", "-q")
        repo.write(files or {"README.md": "A shop\n"})
        repo.git("add", ".")
        repo.git("commit", "-qm", "Start")
        try:
            yield repo
        finally:
            repo.close()


def cost_of(repo, *argv):
    started = time.perf_counter()
    process = subprocess.Popen(argv, cwd=repo.path, env=repo.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, argv
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu, usage.ru_maxrss / 1024)


def write_tracker(repo, size, *, closed_share=0.4, natural=False):
    """Write issues of about 700 bytes with 1.5 edges each, the same ones every time.

    `natural` makes a few words very common and most rare, as in real text.
    """
    chance = random.Random(size)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 8))) for _ in range(5000)]
    if natural:
        words = [word for rank, word in enumerate(words, 1) for _ in range(len(words) // rank)]
    repo.issue_file.parent.mkdir(exist_ok=True)
    with repo.issue_file.open("w") as file:
        for number in range(size):
            issue = _made_up_issue(number, chance, words, closed=chance.random() < closed_share)
            file.write(json.dumps(issue, separators=(",", ":")) + "\n")


def add_tasks(repo, titles):
    """Add urgent issues, taken in this order. Each one's id ends in its number."""
    repo.issue_file.parent.mkdir(exist_ok=True)
    with repo.issue_file.open("a") as file:
        for number, title in enumerate(titles):
            born = times.format_utc((1_700_000_000 + number) * times.SECOND)
            task = {"id": f"shop-t{number}", "title": f"{title} {number}", "status": "open"}
            task |= {"priority": 0, "issue_type": "task", "created_at": born, "updated_at": born}
            file.write(json.dumps(task, separators=(",", ":")) + "\n")
    repo.bd("count")


def _made_up_issue(number, chance, words, *, closed):
    issue_id = f"shop-{number:06}"
    born = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_750_000_000 + 60 * number))
    targets = {chance.randrange(number) for _ in range(chance.choice([1, 2]))} if number else ()
    kinds = ["blocks", "blocks", "parent-child", "related", "discovered-from"]
    return {
        "id": issue_id,
        "title": " ".join(chance.choices(words, k=7)),
        "description": " ".join(chance.choices(words, k=45)),
        "status": "closed" if closed else "open",
        "priority": chance.randrange(5),
        "issue_type": "task",
        "created_at": born,
        "updated_at": born,
        **({"closed_at": born} if closed else {}),
        "labels": [chance.choice(words[:20])],
        "dependencies": [
            {
                "issue_id": issue_id,
                "depends_on_id": f"shop-{target:06}",
                "type": chance.choice(kinds),
                "created_at": born,
            }
            for target in sorted(targets)
        ],
    }


def machine():
    git = subprocess.run(["git", "version"], capture_output=True, text=True, check=True).stdout
    system = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    return f"{system}, Python {platform.python_version()}, git {git.split()[2]}"


def row(measure, figure, target="", met=None):
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"  {measure:<44} {figure:<38} {target:<10} {verdict}".rstrip(), flush=True)
