"""Many writers on one tracker, and files that arrive from elsewhere."""

import json
import os

import pytest

from executor.scheduler.loop import Until
from storage import lock_wait
from tests.support.executing import (
    WRITE_A_FILE,
    assert_nothing_left_behind,
    endings,
    pause,
)
from tests.support.forked import FORK, Child, call_bd, issues_in_database, issues_in_file
from tests.support.forked_executor import ForkedExecutor
from tests.support.in_process import execute
from tests.support.repo import PATIENCE, wait_until

PRIZES = ["shop-gold", "shop-silver", "shop-bronze"]


def offer_prizes(bd):
    for prize in PRIZES:
        bd("create", "A prize", "--id", prize, "-l", "no-auto-claim")


def compete(name, start):
    """File an issue, try to claim each prize, and close the issue and the prizes won."""
    start.wait(PATIENCE)
    created = call_bd("create", f"Filed by {name}", actor=name)
    assert created.status == 0, created.err
    mine = [created.answer["id"]]
    for prize in PRIZES:
        claim = call_bd("update", prize, "--claim", actor=name)
        if claim.status == 0:
            mine.append(prize)
        else:
            assert "claim" in claim.err, claim.err
    closed = call_bd("close", *mine, "--reason", f"Closed by {name}", actor=name)
    assert closed.status == 0, closed.err
    return mine


def line_up(repo, count):
    """The competitors by name, and the barrier at which they wait for the test."""
    start = FORK.Barrier(count + 1)
    names = [f"worker-{number}" for number in range(count)]
    return {name: Child(repo, compete, name, start) for name in names}, start


def assert_every_write_was_kept(repo, acknowledged):
    issues = issues_in_file(repo)
    assert issues == issues_in_database(repo)
    assert sorted(prize for _, *won in acknowledged.values() for prize in won) == sorted(PRIZES)
    for name, (filed, *won) in acknowledged.items():
        assert issues[filed]["title"] == f"Filed by {name}"
        assert filed.startswith("shop-")
        assert all(issues[prize]["assignee"] == name for prize in won)
        assert {issues[each]["close_reason"] for each in [filed, *won]} == {f"Closed by {name}"}


@pytest.mark.parametrize("fresh_clone", [False, True], ids=["in use", "fresh clone"])
def test_sixteen_processes_create_claim_and_close_at_once(bd, repo, fresh_clone):
    offer_prizes(bd)
    if fresh_clone:
        repo.lose_database()
    workers, start = line_up(repo, 16)

    start.wait(PATIENCE)
    acknowledged = {name: worker.result() for name, worker in workers.items()}

    assert_every_write_was_kept(repo, acknowledged)
    assert len(issues_in_file(repo)) == 16 + len(PRIZES)


def test_writers_and_the_executor_outwait_a_held_lock(bd, repo, session, monkeypatch, request):
    offer_prizes(bd)
    bd.create("work")
    give_up_if_due = lock_wait._Wait.give_up_if_due

    def half_a_minute_later(wait, holders, _now, timeout):
        give_up_if_due(wait, holders, wait.since + 30, timeout)
        (repo.scratch / f"{os.getpid()}.waits").touch()

    monkeypatch.setattr(lock_wait._Wait, "give_up_if_due", half_a_minute_later)
    executor = ForkedExecutor(repo, f"{pause(repo)}; {WRITE_A_FILE}", until=Until.ONE_RUN)
    request.addfinalizer(executor.close)
    wait_until((repo.scratch / "paused").exists, "the agent")
    workers, start = line_up(repo, 8)

    with session.database.transaction(write=True):
        (repo.scratch / "go").touch()
        start.wait(PATIENCE)
        wait_until(lambda: len(list(repo.scratch.glob("*.waits"))) > len(workers), "all to wait")
        assert all(worker.process.is_alive() for worker in workers.values())
        assert executor.is_running()
    acknowledged = {name: worker.result() for name, worker in workers.items()}

    assert executor.wait() == 0
    assert endings(repo, "shop-work") == [("landed", None)]
    assert_every_write_was_kept(repo, acknowledged)
    assert_nothing_left_behind(repo)


def test_readers_do_not_wait_for_a_writer(bd, repo, session):
    bd.create("a")

    with session.writing():
        assert [issue["id"] for issue in repo.bd("ready")] == ["shop-a"]


def test_no_sync_brings_finished_work_back(bd, repo):
    for name in "abc":
        bd.create(name)
    older = repo.issue_file.read_bytes()
    theirs = issues_in_file(repo)
    bd("close", "shop-a")
    bd("delete", "shop-b", "--force")

    repo.issue_file.write_bytes(older)
    bd("import", ".beads/issues.jsonl")
    assert bd.ids("ready") == ["shop-c"]

    later = "2100-01-01T00:00:00Z"
    theirs["shop-c"] |= {"status": "closed", "closed_at": later, "updated_at": later}
    repo.issue_file.write_text("".join(f"{json.dumps(issue)}\n" for issue in theirs.values()))
    execute(repo)

    assert repo.runs() == []
    bd.create("d")
    assert {key: issue["status"] for key, issue in issues_in_file(repo).items()} == {
        "shop-a": "closed",
        "shop-b": "tombstone",
        "shop-c": "closed",
        "shop-d": "open",
    }
