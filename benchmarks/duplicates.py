"""Measure duplicate search on real, labelled trackers. A query sees only the issues before it.

python -m benchmarks.duplicates AGENT also asks that agent of yours to judge them, at your cost.
"""

import json
import statistics
import sys
import time
from collections import Counter, defaultdict

from benchmarks.support import row, scratch_repo, write_tracker
from executor.agents.report import Discovery
from executor.discovery.matching import find_matches
from executor.operations.dedup import dedup, supervisor_as_judge
from executor.project import open_project
from storage.tracker import changes, lookup, similarity
from tests.support.repo import SHARED

DATA = SHARED / "data" / "duplicates"
TARGETS = {"reworded": 15, "exact_title": 30, "superseded": 9}
SPEEDS = {3_000: 50, 100_000: 500}


def main(agent=None):
    print("Duplicates")
    if DATA.exists():
        _accuracy(agent)
    else:
        print(f"  The labelled trackers are not in {DATA}, so only speed is measured.")
    for size, limit in SPEEDS.items():
        _speed(size, limit)


def _accuracy(agent):
    tallies = defaultdict(Counter)
    for corpus in sorted(DATA.glob("*.corpus.jsonl")):
        queries = _lines(corpus.with_name(corpus.name.replace("corpus", "queries")))
        for query, result in _replay(_lines(corpus), queries, agent):
            found = [it["id"] for it in result["candidates"]]
            merged = result["duplicate_of"] if result["decision"] == "duplicate" else None
            tallies[query["kind"] if query["duplicates"] else "negative"].update(
                all=1,
                found=any(it in query["duplicates"] for it in found),
                rightly=merged in query["duplicates"],
                wrongly=merged in query.get("distinct", ()),
            )
    for kind, target in TARGETS.items():
        found, total = tallies[kind]["found"], tallies[kind]["all"]
        row(f"{kind}: among the ten", f"{found} of {total}", f">= {target}", found >= target)
        if agent:
            row(f"{kind}: merged by {agent}", f"{tallies[kind]['rightly']} of {total}")
    wrong, total = tallies["negative"]["wrongly"], tallies["negative"]["all"]
    row(f"hard negatives merged, judge: {agent}", f"{wrong} of {total}", "0", wrong == 0)


def _replay(corpus, queries, agent):
    with scratch_repo() as repo:
        repo.run("bd", "init")
        project = open_project({"supervisor": {"agent": agent}, "agent": agent}, repo.path)
        judge = supervisor_as_judge(project) if agent else None
        for issue in corpus:
            for query in (it for it in queries if it["query"] == issue["id"]):
                yield query, dedup(project, issue["title"], issue["description"], judge)
            with project.writing() as db:
                wording = {"title": issue["title"][:120], "description": issue["description"]}
                changes.create(db, actor="", issue_id=issue["id"], **wording)


def _speed(size, limit):
    with scratch_repo() as repo:
        write_tracker(repo, size, natural=True)
        project = open_project(start=repo.path)
        started = time.perf_counter()
        similarity.update_index(project.session.database)
        building = time.perf_counter() - started
        took = []
        for number in range(0, size, size // 50):
            with project.writing() as db:  # the index has a change to catch up with each time
                issue = changes.edit(db, lookup.get(db, f"shop-{number:06}"), notes="Seen")
            found = Discovery(title=f"{issue.title} again", description=issue.text("description"))
            started = time.perf_counter()
            find_matches(project.session.database, [found], judge=lambda _: None)
            took.append((time.perf_counter() - started) * 1000)
    figure = f"median {statistics.median(took):.0f} ms, worst {max(took):.0f} ms"
    row(f"a look-up at {size:,} issues", figure, f"< {limit} ms", statistics.median(took) < limit)
    row("  building the index, once", f"{building:.1f} s")


def _lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


if __name__ == "__main__":
    main(*sys.argv[1:2])
