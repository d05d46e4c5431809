"""The tracker that the Go original handed over."""

import json
import shutil
import sys

import pytest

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


def test_the_handoff_is_exported_byte_for_byte(bd, handoff):
    assert bd.run("export").out.encode() == handoff.read_bytes()


@pytest.mark.parametrize("sort", ["priority", "oldest", "hybrid"])
def test_ready_and_blocked_equal_the_reference(bd, repo, handoff, sort):
    tool = shared("tools/ready_reference.py")
    reference = json.loads(repo.run(sys.executable, tool, handoff, "--sort", sort).stdout)

    assert bd.ids("ready", "--limit", "0", "--sort", sort) == reference["ready"]
    assert {issue["id"] for issue in bd("blocked")} == reference["blocked"].keys()
