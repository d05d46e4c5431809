"""What is quoted on a forge is short, and says nothing of this machine."""

import pytest

from executor.project import open_project
from executor.sync.outbound.wording import LONGEST_QUOTE, Quoter


@pytest.fixture
def quoter(repo, monkeypatch):
    repo.enter(monkeypatch)
    return Quoter.of(open_project({}, start=repo.path))


def test_failed_tests_are_named_and_only_the_end_of_the_output_is_kept(quoter):
    output = "\n".join(f"line {number}" for number in range(40))

    quoted, folded = quoter.failure(f"It failed:\n1 test failed:\n- tax\n\n{output}").split("<d")

    assert quoted == "> It failed:\n> 1 test failed:\n> - tax\n\n"
    assert "```\nline 28\n" in folded
    assert "\nline 39\n```" in folded


def test_local_paths_and_hints_are_left_out(quoter, repo):
    said = f"See {repo.path}/a.py in {repo.path}\nIts logs are in x\n\nTo hand it back: vc retry a"

    assert quoter.failure(said) == "> See a.py in ."


def test_a_cut_leaves_no_part_of_a_secret(quoter, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "plain-looking")

    assert "plain" not in quoter.quote("x" * (LONGEST_QUOTE - 9) + "plain-looking" + "x" * 9)
