"""Facts kept in the issue file."""

import tracemalloc
from codecs import BOM_UTF8

from storage import memories
from tests.support.lines import line


def test_a_memory_is_one_line_that_outlives_writes_and_reaches_prime(bd, repo):
    bd.create("a")
    before = repo.issue_file.read_text()

    bd("remember", "Tests need Redis")
    added = '{"_type":"memory","key":"tests-need-redis","value":"Tests need Redis"}\n'
    assert repo.issue_file.read_text() == before + added

    bd.create("z")
    assert bd("memories", "REDIS") == {"tests-need-redis": "Tests need Redis"}
    assert bd("memories", "mysql") == {}
    assert "Tests need Redis" in bd.run("prime").out

    bd("forget", "tests-need-redis")
    assert (bd("memories"), bd("count")) == ({}, {"count": 2})
    assert "No memory has" in bd.run("forget", "tests-need-redis", status=1).err


def test_the_file_is_searched_for_memories_once_for_each_change(bd, repo, session, monkeypatch):
    bd.create("a")
    search, reads = memories._memories_in, []
    monkeypatch.setattr(memories, "_memories_in", lambda it: reads.append(it) or search(it))

    assert memories.recall(session) == memories.recall(session) == {}
    with repo.issue_file.open("a") as file:
        file.write('{"_type":"memory","key":"db","value":"Redis"}\n')

    assert memories.recall(session) == memories.recall(session) == {"db": "Redis"}
    assert len(reads) == 2


def test_the_search_never_holds_the_whole_file(bd, repo, session):
    memory = '{"_type":"memory","key":"db","value":"Redis"}\n'
    issues = "".join(line(str(number), description="words " * 2000) for number in range(200))
    repo.issue_file.write_bytes(BOM_UTF8 + (memory + issues).encode())
    bd("count")

    tracemalloc.start()
    try:
        assert memories.recall(session) == {"db": "Redis"}
        assert tracemalloc.get_traced_memory()[1] < len(issues) / 2
    finally:
        tracemalloc.stop()


def test_only_a_given_key_replaces_a_memory(bd):
    for text in ("Use C", "Use C++", "Use C"):
        bd("remember", text)
    assert bd("memories") == {"use-c": "Use C", "use-c-2": "Use C++"}

    bd("remember", "Use Rust", "--key", "use-c")
    assert bd("memories") == {"use-c": "Use Rust", "use-c-2": "Use C++"}


def test_an_import_adds_memories_and_replaces_none(bd, repo):
    bd("remember", "ours", "--key", "a")
    lines = (f'{{"_type":"memory","key":"{key}","value":"theirs"}}\n' for key in "ab")
    repo.write({"more.jsonl": "".join(lines)})

    bd("import", "more.jsonl")

    assert bd("memories").items() >= {"a": "ours", "b": "theirs"}.items()


def test_an_uncommitted_memory_outlives_a_discarded_file(bd, repo):
    bd("remember", "Old", "--key", "a")
    bd("sync")
    for key in "abc":
        bd("remember", "New", "--key", key)
    bd("forget", "c")

    repo.git("stash", "-q")

    assert bd("memories") == {"a": "New", "b": "New"}
    bd("sync")
    assert repo.git("show", "HEAD:.beads/issues.jsonl").count('"New"') == 2
    repo.git("revert", "--no-edit", "HEAD")
    assert bd("memories") == {"a": "Old"}
