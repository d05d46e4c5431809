"""The work of a question about the tracker grows with the depth of its links, not with its square.

Work is counted in steps of SQLite and of Python, which are the same on every machine.
"""

import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from executor import backlog
from storage import database, migrate
from storage.jsonl.importer import import_lines
from storage.ledger import holds
from storage.tracker import graph, readiness, stats
from storage.tracker.queries import EVERYTHING, Filter
from tests.support.lines import edge, line

QUESTIONS = {
    "stats": stats.summary,
    "ready": readiness.ready,
    "the first ready": lambda db: readiness.ready(db, limit=2),
    "blocked": readiness.blocked,
    "cycles": graph.cycles,
    "claimable": lambda db: backlog.ids_in_order(db, EVERYTHING),
    "skipped": lambda db: list(backlog.skipped(db, EVERYTHING)),
}


def chain(depth, kind, first):
    """Return a chain of links from the issue `first`, with a leaf under each of its issues."""
    lines = [line("x-1"), line("p-0", **first)]
    for level in range(depth):
        lines.append(line(f"p-{level + 1}", dependencies=[edge(f"p-{level}", kind)]))
        lines.append(line(f"leaf-{level}", dependencies=[edge(f"p-{level}", "parent-child")]))
    return "".join(lines).encode()


def steps_of(question, connection):
    steps = {"SQLite": 0, "Python": 0}

    def in_sqlite():
        steps["SQLite"] += 1

    def in_python(*_):
        steps["Python"] += 1

    connection.set_progress_handler(in_sqlite, 100)
    sys.setprofile(in_python)
    try:
        question(database.PlainConnection(connection))
    finally:
        sys.setprofile(None)
    return steps


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("kind", "first"),
    [("parent-child", {}), ("parent-child", {"dependencies": [edge("x-1")]}), ("blocks", {})],
)
def test_four_times_the_depth_takes_far_less_than_sixteen_times_the_work(tmp_path, kind, first):
    migrate.migrate(path := str(tmp_path / "beads.db"))
    work = []
    for depth in (40, 160):
        with closing(database.connect(path)) as connection:
            connection.execute("BEGIN")
            content = chain(depth, kind, first)
            import_lines(database.PlainConnection(connection), content, "chain", own=True)
            work.append({name: steps_of(it, connection) for name, it in QUESTIONS.items()})

    for name, shallow in work[0].items():
        for where, steps in shallow.items():
            assert work[1][name][where] < 9 * steps, f"{name}, in {where}"


NAMES = "abcdef"
IDS = [f"shop-{name}" for name in NAMES]
ISSUES = st.fixed_dictionaries(
    {
        "status": st.sampled_from([*["open"] * 4, "deferred", "closed"]),
        "labels": st.lists(st.sampled_from(["no-auto-claim", "auto-claim"]), max_size=1),
        "dependencies": st.lists(
            st.sampled_from(NAMES).map(lambda it: edge(it, "parent-child")), max_size=2
        ),
    }
)
SCOPES = st.sampled_from([EVERYTHING, Filter(under=["shop-a"]), Filter(ids=["shop-b"])])


@settings(max_examples=60, derandomize=True)
@given(st.lists(ISSUES, min_size=len(NAMES), max_size=len(NAMES)), SCOPES)
def test_the_nearest_holds_keep_back_the_same_issues_as_all_holds(session, issues, scope):
    content = "".join(line(name, **it) for name, it in zip(NAMES, issues, strict=True)).encode()

    with session.database.transaction(write=True) as db:
        import_lines(db, content, "random", own=True, force=True)
        every, nearest = (it(db, IDS, scope) for it in (holds.of_each, holds.nearest_of_each))

    assert nearest.keys() == every.keys()
    assert all(set(nearest[name]) <= set(every[name]) for name in every)
