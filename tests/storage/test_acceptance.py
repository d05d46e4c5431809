"""Which landings a base has taken, and what it costs to find out."""

import pytest

from storage.git import Git
from storage.ledger.landings.acceptance import taken_by_base
from storage.ledger.landings.commits import commits
from tests.support.in_process import environment_of


def text(**lines):
    """A hundred numbered lines, some of them replaced: `text(at5="five")`."""
    return "".join(f"{lines.get(f'at{number}', number)}\n" for number in range(100))


def taken(repo, landings, users):
    """The positions of the landings that were taken, and the number of git calls that it took."""
    fork_point = repo.commit({"list": text()})
    repo.git("switch", "-qc", "landed")
    for files in landings:
        repo.commit(files)
    repo.git("switch", "-q", "main")
    for files in users:
        repo.commit(files)
    trace = repo.scratch / "trace"
    with environment_of(repo):
        line = commits(Git(repo.path), "landed", f"^{fork_point}")
        found = taken_by_base(Git(repo.path, {"GIT_TRACE": str(trace)}), line, fork_point, "main")
    return sorted(map(line.index, found)), trace.read_text().count("built-in: git")


@pytest.mark.parametrize(
    ("landings", "users", "expected"),
    [
        pytest.param(
            [{"list": text(at5="a")}, {"other": "x\n"}, {"list": text(at5="b")}, {"last": ""}],
            [{"list": text(at5="b", at50="mine"), "other": "x\n"}, {"list": text()}],
            [0, 1, 2],
            id="a squash with more in it, since reverted",
        ),
        pytest.param(
            [{"log": "a\n"}, {"log": "a\nb\n"}, {"log": "a\nb\nc\n"}, {"log": "a\nb\nc\nd\n"}],
            [{"log": "a\nb\n"}, {"log": "a\nb\nc\nd\n"}],
            [0, 1, 2, 3],
            id="two squashes",
        ),
        pytest.param(
            [{"list": text(at5="a", at50="b")}],
            [{"list": text(at5="a")}, {"list": text(at5="a", at50="b")}],
            [0],
            id="in pieces",
        ),
        pytest.param(
            [{"logo": "\0one"}, {"logo": "\0two"}], [{"logo": "\0two"}], [0, 1], id="binary"
        ),
        pytest.param(
            [{"list": "new\n" + text()}],
            [{"list": text() + "new\n"}],
            [],
            id="the same line in another place",
        ),
        pytest.param(
            [{"list": text(at5="a")}, {"list": text()}],
            [{"list": text(at50="mine")}],
            [],
            id="landings that cancel out",
        ),
    ],
)
def test_a_commit_takes_just_the_landings_that_it_holds(repo, landings, users, expected):
    assert taken(repo, landings, users)[0] == expected


def test_unrelated_changes_to_one_file_cost_no_merge(repo):
    def edits(first):
        lines = [(f"at{first + 4 * number}", f"\nedit {first} {number}") for number in range(8)]
        return [{"list": text(**dict(lines[: count + 1]))} for count in range(8)]

    assert taken(repo, edits(0), edits(50)) == ([], 5)
