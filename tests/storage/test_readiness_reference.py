"""Readiness on random graphs, against a plain statement of the rules."""

from hypothesis import given, settings
from hypothesis import strategies as st

from storage import deprecated, times
from storage.jsonl.importer import import_lines
from storage.tracker import queries, readiness
from tests.support import ready_reference
from tests.support.lines import at, edge, line

NAMES = "abcdefg"
KINDS = ["blocks", "parent-child", "parent-child", "conditional-blocks", "waits-for", "related"]
EDGES = st.builds(
    edge,
    st.sampled_from([*NAMES, "missing"]),
    st.sampled_from(KINDS),
    metadata=st.sampled_from(["{}", '{"gate":"any-children"}', "{"]),
)
ISSUES = st.fixed_dictionaries(
    {
        "status": st.sampled_from([*["open"] * 5, "in_progress", "closed", "pinned", "tombstone"]),
        "issue_type": st.sampled_from(["task", "task", "epic", "gate"]),
        "priority": st.integers(0, 4),
        "created_at": st.integers(1, 3).map(at),
        "defer_until": st.sampled_from(["", "", "", at(1), "2999-01-01T00:00:00Z"]),
        "ephemeral": st.sampled_from([False] * 5 + [True]),
        "dependencies": st.lists(EDGES, max_size=3, unique_by=lambda it: it["depends_on_id"]),
    }
)


@settings(max_examples=150)
@given(st.lists(ISSUES, min_size=len(NAMES), max_size=len(NAMES)))
def test_ready_and_blocked_equal_the_reference(session, issues):
    content = "".join(line(name, **it) for name, it in zip(NAMES, issues, strict=True)).encode()
    reference = ready_reference.analyse(ready_reference.load(content)[0])

    with session.database.transaction(write=True) as db:
        import_lines(db, content, "random", own=True, force=True)

        assert [issue.id for issue in readiness.ready(db)] == reference["ready"]
        assert {issue.id for issue, _ in readiness.blocked(db)} == reference["blocked"].keys()
        assert [issue.id for issue in readiness.ready(db, limit=1)] == reference["ready"][:1]
        assert readiness.tally(db) == (len(reference["ready"]), len(reference["blocked"]))
        assert queries.count(db, where=deprecated.READY, now=times.now()) == len(reference["ready"])
        for name in map("shop-{}".format, NAMES):
            is_blocked = bool(readiness.blocked(db, queries.Filter(ids=[name])))
            assert is_blocked == (name in reference["blocked"])
