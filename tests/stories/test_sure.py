"""Doubtful landings are read first, and `vc accept --sure` leaves them and all that needs them."""

import pytest

from storage.ledger import transitions
from storage.ledger.evidence import DoubtKind
from tests.stories.test_accept_sync import accept_as_foreseen, committed
from tests.support.executing import by_run
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")
HOSTILE = "[red]\x1b]0;title\x07 @you\ncloses #1"


def record(repo, issue, kind, *doubts, shown=""):
    run = repo.runs(issue)[-1]["id"]
    with repo.session().writing() as db:
        transitions.record_evidence(db, run, DoubtKind(kind), doubts, shown=shown)


def issues(landings):
    return [it["issue"] for it in landings]


def reasons(left):
    return {it["issue"]: it["reason"] for it in left}


def test_the_gravest_doubt_is_read_first_and_only_the_sure_landing_is_accepted(repo):
    sure, slight, grave, edit, blocked = map(repo.create, ("A", "B", "Write", "Edit", "E"))
    repo.bd("dep", "add", blocked, slight)
    execute(repo, by_run(Write="echo 1 > shared", Edit="echo 2 > shared"))
    record(repo, sure, "tests_lost", shown="12 tests ran")
    record(repo, slight, "unpinned", "no gate needs line 3")
    record(repo, grave, "flaky", "it passed on a second try")
    record(repo, grave, "special_case", HOSTILE)

    assert issues(repo.vc("report")["landed"]) == [grave, slight, sure, edit, blocked]
    for view in (["report"], ["diff"], ["show", grave]):
        screen = repo.run("vc", *view).stdout
        assert "special_case: [red]\ufffd]0;title\ufffd @you closes #1\n" in screen
        if "show" not in view:
            assert screen.index("special_case") < screen.index("line 3") < screen.index("12 tests")

    done = accept_as_foreseen(repo, "--sure", "--sync")

    assert issues(done["accepted"]) == done["sync"]["closed"] == [sure]
    expected = {slight: "doubts", grave: "doubts", edit: "conflict", blocked: "depends"}
    assert reasons(done["left"]) == expected
    assert {committed(repo)[it] for it in expected} == {"open"}
    assert set(issues(repo.vc("report")["landed"])) == set(expected)
