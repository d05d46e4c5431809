"""Real trackers of every era, and real merges."""

import json
import re
import shutil

import pytest

from storage.jsonl.conflicts import merge_files
from tests.support import ready_reference
from tests.support.lines import by_id
from tests.support.repo import shared


@pytest.fixture
def handoff(repo):
    file = shared("data/trackers/vc-handoff-2025-10-25.jsonl")
    shutil.copyfile(file, repo.issue_file)
    return file


def test_the_figures_of_the_handoff(bd, handoff):
    summary = bd("stats")["summary"]

    names = ("total", "open", "in_progress", "closed", "blocked", "ready")
    assert [summary[f"{name}_issues"] for name in names] == [172, 85, 1, 79, 37, 50]
    assert "Average lead time" in (shown := bd.run("stats").out)
    assert "3.6 hours" in shown


def reference(content, sort=None):
    return ready_reference.analyse(ready_reference.load(content)[0], sort=sort)


@pytest.mark.parametrize("sort", ["oldest", "hybrid"])
def test_the_other_orders_equal_the_reference(bd, handoff, sort):
    expected = reference(handoff.read_bytes(), sort)["ready"]

    assert bd.ids("ready", "--limit", "0", "--sort", sort) == expected


WHOLE = [
    *("vc-handoff-2025-10-25", "beads-2025-11-10-hash-ids", "beads-2026-01-21-largest"),
    *("beads_rust-head-2026-01-28", "odd/blocks-cycle", "odd/closed-without-closed_at"),
]
WITH_MARKERS = ["odd/duplicates-and-dangling", "merges/5-markers-committed/result"]


@pytest.mark.parametrize("name", WHOLE + WITH_MARKERS)
def test_a_real_file_opens_agrees_with_the_reference_and_comes_back(bd, repo, name):
    repo.issue_file.write_bytes(content := shared(f"data/trackers/{name}.jsonl").read_bytes())
    if name in WITH_MARKERS:
        assert "conflict marker" in bd.run("ready", status=1).err
        bd("doctor", "--fix")
        written = [json.loads(raw) for raw in content.split(b"\n") if raw.startswith(b"{")]
        content = repo.issue_file.read_bytes()
        assert lost(written, content) == []
    expected = reference(content)

    assert bd.ids("ready", "--limit", "0") == expected["ready"]
    assert {issue["id"] for issue in bd("blocked")} == expected["blocked"].keys()
    assert bd.run("export").out.encode() == content

    bd("update", expected["ready"][0], "--notes", "Changed")
    pairs = zip(content.split(b"\n"), repo.issue_file.read_bytes().split(b"\n"), strict=True)
    assert sum(old != new for old, new in pairs) == 1


@pytest.mark.parametrize(
    "name", ["2-same-issues", "3-driver-drops-fields", "4-id-collision", "5-markers-committed"]
)
def test_a_real_merge_loses_nothing_that_either_side_wrote(name):
    folder = shared(f"data/trackers/merges/{name}")
    base, *sides = ((folder / f"{it}.jsonl").read_bytes() for it in ("base", "ours", "theirs"))

    result = merge_files(base, *sides)

    assert result == merge_files(base, *reversed(sides))
    before = by_id(base.decode())
    written = [issue for side in sides for issue in by_id(side.decode()).values()]
    assert lost(written, result, before) == []


def lost(written, content, before=None):
    """What was written, and is neither in its issue nor in a comment on it."""
    versions, old_ids = {}, {}
    for issue in by_id(content.decode()).values():
        remarks = "\n".join(comment["text"] for comment in issue.get("comments", []))
        moved = re.search(r"This was (\S+), until", remarks)
        old_ids[issue["id"]] = moved[1] if moved else issue["id"]
        versions.setdefault(old_ids[issue["id"]], []).append((issue, remarks))
    return [
        (issue["id"], name, value)
        for issue in written
        for name, value in sayings(issue, {}) - sayings((before or {}).get(issue["id"], {}), {})
        if not any(
            (name, value) in sayings(kept, old_ids) or f"{name}: {value}" in remarks
            for kept, remarks in versions[issue["id"]]
        )
    ]


def sayings(issue, old_ids):
    names = ("title", "description", "design", "acceptance_criteria", "notes", "status", "assignee")
    links = [(it["type"], it["depends_on_id"]) for it in issue.get("dependencies", [])]
    return {
        *((name, issue[name]) for name in (*names, "priority", "issue_type") if issue.get(name)),
        *(("label", label) for label in issue.get("labels", [])),
        *(("comment", comment["text"]) for comment in issue.get("comments", [])),
        *(("link", (kind, old_ids.get(target, target))) for kind, target in links),
    }
