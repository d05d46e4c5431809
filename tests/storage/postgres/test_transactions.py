"""Locks, snapshots, waking and values on the real server."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import psutil
import pytest

from storage import times
from storage.dialects.postgres import link
from storage.errors import DatabaseUnavailable, DatabaseUnreachable
from storage.ledger import events
from storage.tracker import changes, metadata, queries
from tests.support.forked import Child
from tests.support.lines import FILE, line
from tests.support.repo import PATIENCE, wait_until


def remember(transaction, name, value="yes"):
    with transaction as db:
        metadata.put(db, name, value)


def recall(database, name):
    with database.transaction(write=False) as db:
        return metadata.get(db, name)


def someone_waits(postgres):
    return postgres.administer("SELECT 1 FROM pg_locks WHERE NOT granted")


def test_a_write_waits_its_turn_and_then_sees_the_last_one(postgres, database):
    def append():
        with database.transaction(write=True) as db:
            metadata.put(db, "story", metadata.get(db, "story") + " second")

    with ThreadPoolExecutor() as thread, database.transaction(write=True) as db:
        thread.submit(append)
        wait_until(lambda: someone_waits(postgres))
        metadata.put(db, "story", "first")

    assert recall(database, "story") == "first second"


def test_a_read_is_one_snapshot(database):
    with database.transaction(write=False) as db:
        assert metadata.get(db, "late") is None
        remember(database.transaction(write=True), "late")
        assert metadata.get(db, "late") is None


def test_a_failed_write_leaves_nothing(database):
    def fail():
        with database.transaction(write=True) as db:
            metadata.put(db, "half", "done")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()

    assert recall(database, "half") is None


def test_claims_run_side_by_side_on_different_issues_and_writes_wait(url, bd, postgres, database):
    def claim(db):
        [issue] = queries.matching(db, where="i.status = 'open'", order="i.id", limit=1, lock=True)
        return changes.claim(db, issue, "worker").id

    bd.create("a")
    bd.create("b")
    bd("search", "a")  # so that each claim writes the index's log too

    with ThreadPoolExecutor() as thread, database.claiming() as one, database.claiming() as other:
        assert [claim(one), claim(other)] == ["shop-a", "shop-b"]
        thread.submit(remember, database.transaction(write=True), "after")
        wait_until(lambda: someone_waits(postgres))

    assert recall(database, "after") == "yes"
    assert len(bd("list", "--status", "in_progress")) == 2


def test_a_renewal_does_not_wait_for_a_write(database):
    with database.transaction(write=True):
        remember(database.renewing(), "lease")
        assert recall(database, "lease") == "yes"


def test_a_wait_for_the_lock_ends_with_a_cure(database, monkeypatch):
    monkeypatch.setattr(link, "BUSY_TIMEOUT_SECONDS", 1)

    with database.transaction(write=True), pytest.raises(DatabaseUnavailable, match="try again"):
        remember(database.transaction(write=True), "never")


def test_a_frozen_holder_loses_the_lock_and_its_write(repo, database):
    def freeze():
        link.SILENCE_SECONDS = 1
        try:
            with database.transaction(write=True) as db:
                metadata.put(db, "frozen", "yes")
                os.kill(os.getpid(), signal.SIGSTOP)
        except DatabaseUnreachable:
            return "told"

    holder = Child(repo, freeze)
    process = psutil.Process(holder.process.pid)
    wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
    try:
        remember(database.transaction(write=True), "next")
    finally:
        process.resume()

    assert (holder.result(), recall(database, "frozen")) == ("told", None)


def test_a_holder_that_is_only_busy_keeps_the_lock(database, monkeypatch):
    monkeypatch.setattr(link, "SILENCE_SECONDS", 3)
    outlasted = """
        SELECT count(*) FROM pg_stat_activity
        WHERE pid = :pid AND state_change - xact_start > interval '3 seconds'
    """

    def is_heard_after_the_limit(pid):
        with database.transaction(write=False) as observer:
            return observer.value(outlasted, pid=pid)

    with database.transaction(write=True) as db:
        pid = db.value("SELECT pg_backend_pid()")
        wait_until(lambda: is_heard_after_the_limit(pid), "a late ping")
        metadata.put(db, "slow", "yes")

    assert recall(database, "slow") == "yes"


def test_a_listener_hears_what_was_committed_and_outlives_a_restart(url, bd, postgres, database):
    heard = Queue()

    with database.listening(heard.put):
        assert heard.get(timeout=PATIENCE) == "*"
        bd.run("create", "Rolled back", "--deps", "missing", status=1)
        with database.renewing() as db:
            db.notify("it's 100%")
        assert heard.get(timeout=PATIENCE) == "it's 100%"
        postgres.stop()
        postgres.start()
        assert heard.get(timeout=PATIENCE) == "*"
        bd.create("a")
        assert heard.get(timeout=PATIENCE) == "issues"


def test_values_come_back_as_from_sqlite(database):
    text = "\0 \1 \1\1 \\ ' %s :name 😀"

    with database.transaction(write=True) as db:
        db.run("ALTER SEQUENCE events_id_seq RESTART WITH 5000000000")
        events.record(db, events.Event(text, text))
        [event] = events.recent(db, kinds=[text])
        total, mean = db.rows("SELECT sum(id), avg(id) FROM events WHERE message = :t", t=text)[0]
        assert db.value("SELECT ':x 100%' || :x", x="!") == ":x 100%!"
        assert db.value("SELECT 1 WHERE 'a' NOT IN :none", none=[]) == 1
        assert abs(db.now() - times.now()) < times.HOUR

    assert (event.id, event.message) == (5_000_000_000, text)
    assert (type(total), type(mean)) == (int, float)


def test_a_title_of_any_length_is_taken_in(url, bd, repo):
    repo.write({FILE: line("a", title=os.urandom(9000).hex())})

    bd.create("b")

    assert len(bd("list")) == 2
    bd.run("duplicates")
