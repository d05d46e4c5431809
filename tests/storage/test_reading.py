"""Files as people save them, the limits on a line, and large files."""

import json

import pytest

from storage.codec import MAX_LINE_BYTES, MAX_NESTING
from storage.doctor import agreement
from storage.model import title_key
from storage.tracker import rows
from tests.support.lines import FILE, at, edge, line

CLEAN = line(
    "a", priority=1, estimated_minutes="30", status="in_progress", dependencies=[edge("b")]
) + line("b")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n  " + CLEAN.replace("\n", " \n\n").rstrip(),
        CLEAN.replace('"priority": 1', '"Priority": "P1"').replace("in_progress", "In Progress"),
        CLEAN.replace('"type": "blocks"', '"Type": null').replace('"shop-b"', '" shop-b "'),
        CLEAN.replace(at(1), "2025-01-01 00:00"),
    ],
)
def test_another_spelling_gives_the_same_issues(bd, repo, content):
    repo.write({FILE: content})

    [issue] = bd("blocked")

    found = [issue[name] for name in ("priority", "status", "created_at", "blocked_by")]
    assert found == [1, "in_progress", at(1), ["shop-b"]]
    assert bd.show("a")["estimated_minutes"] == 30


def nested(levels):
    return '{"id":"shop-a","metadata":' + "[" * (levels - 1) + "]" * (levels - 1) + "}\n"


BAD = {
    "longer than the limit of 16 MiB": lambda: line("a", notes="x" * MAX_LINE_BYTES),
    "deeper than the limit of 100": lambda: nested(MAX_NESTING + 1),
    "nested deeper": lambda: nested(100_000),
    "NaN is not a JSON value": lambda: line("a", odd=float("nan")),
    "not a time": lambda: line("a", created_at="01/02/2025"),
    "not UTF-8": lambda: line("a").encode("utf-16"),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_line_past_a_limit_or_without_a_meaning_is_refused(bd, repo, cause):
    repo.write({FILE: BAD[cause]()})

    message = bd.run("list", status=1).err

    assert "line 1 of" in message
    assert cause in message


def test_a_line_at_the_limit_can_be_changed_but_none_is_written_past_it(bd, repo):
    repo.write({FILE: nested(MAX_NESTING), "long": "x" * MAX_LINE_BYTES})

    assert "16 MiB" in bd.run("update", "a", "--body-file", "long", status=1).err
    assert bd("close", "a")[0]["status"] == "closed"


def test_an_import_brings_its_memories_and_keeps_ours(bd, repo):
    ours, theirs = ({"_type": "memory", "key": "k", "value": value} for value in ("ours", "theirs"))
    repo.write({FILE: line("a") + json.dumps(ours), "in": line("b") + json.dumps(theirs)})

    for _ in range(2):
        bd("import", "in")

    records = map(json.loads, repo.issue_file.read_text().splitlines())
    assert sorted(it.get("value") or it["title"] for it in records) == ["a", "b", "ours", "theirs"]


def test_a_large_file_reports_progress_and_keeps_the_indexes(repo, session):
    indexes = "SELECT sql FROM sqlite_master ORDER BY name"
    if session.database.is_shared:
        indexes = "SELECT indexdef FROM pg_indexes ORDER BY 1"
    with session.reading() as db:
        before = db.column(indexes)
    jobs = []
    session.progress = lambda items, job: jobs.append((job, len(items))) or items
    size = rows.BATCH + 1
    repo.write({FILE: "".join(line(str(n), dependencies=[edge(n + 1)]) for n in range(size))})

    with session.reading() as db:
        assert db.column(indexes) == before
        assert agreement.differences(db, repo.issue_file.read_bytes()) == []
        assert agreement.misindexed(db) == []
    assert jobs == [("Reading issues", size), ("Storing issues", size)]


def test_a_title_has_the_same_key_with_and_without_a_symbol_from_outside_ascii():
    for title in (f"Fix{chr(code)}the Till" for code in range(128)):
        assert title_key(title) == title_key(f"{title} →")
