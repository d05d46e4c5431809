"""A deferral with a date ends then, for every reader. One without lasts."""

import sqlite3
from datetime import datetime

import pytest

from storage import times
from storage.codec import decode
from storage.jsonl.merge import merge_issue
from storage.tracker import moments
from tests.support.lines import FILE, line

PAST, FUTURE = "2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"


def test_a_deferral_ends_at_its_date_without_a_write(bd, repo, monkeypatch):
    for name in "ab":
        bd.create(name)
    bd("defer", "a", "--until", "+2d")
    bd("defer", "b")
    assert bd.ids("ready") == []
    content, later = (repo.path / FILE).read_bytes(), times.now() + 3 * times.DAY

    monkeypatch.setattr(times, "now", lambda: later)

    assert bd.ids("ready") == ["shop-a"]
    assert bd.ids("list", "--status", "deferred") == ["shop-b"]
    assert (repo.path / FILE).read_bytes() == content


def test_the_end_of_a_deferral_is_no_reason_to_write_the_file(bd, repo):
    content = line("a", status="deferred", defer_until=PAST)
    repo.write({FILE: content})
    session = repo.session()

    session.refresh()
    session.flush_own_edits()  # as an idle executor does

    assert bd.ids("ready") == ["shop-a"]
    assert "lacks" not in bd.run("doctor").out
    assert (repo.path / FILE).read_text() == content

    bd("update", "a", "--title", "New", "--no-auto-flush")
    assert "lacks" in bd.run("doctor").out


@pytest.mark.sqlite_only
def test_a_read_only_database_is_read_when_a_deferral_is_over(bd, monkeypatch, caplog):
    bd.create("a")
    bd("defer", "a", "--until", "+2d")
    later, connect = times.now() + 3 * times.DAY, sqlite3.connect
    monkeypatch.setattr(times, "now", lambda: later)
    # File permissions would not stop root.
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **rest: connect(f"file:{path}?mode=ro", uri=True, **rest)
    )

    assert bd.show("a")["status"] == "deferred"
    assert "A deferral is over" in caplog.text


def test_an_issue_from_a_file_can_be_claimed_once_its_deferral_is_over(bd, repo):
    repo.write({FILE: line("a", status="deferred", defer_until=PAST)})

    assert bd("update", "a", "--claim")[0]["status"] == "in_progress"


def test_undefer_does_not_fail_once_the_deferral_is_over(bd, repo):
    repo.write({FILE: line("a", status="deferred", defer_until=PAST) + line("b", status="blocked")})

    assert "open already" in bd.run("undefer", "a").err
    assert "not deferred" in bd.run("undefer", "b", status=1).err


@pytest.mark.parametrize("command", ["defer a", "update a --status deferred"])
def test_an_old_date_does_not_end_a_new_deferral(bd, repo, command):
    repo.write({FILE: line("a", defer_until=PAST)})

    bd(*command.split())

    assert bd.show("a")["status"] == "deferred"


def test_a_date_given_with_the_status_is_kept(bd):
    bd.create("a")

    [issue] = bd("update", "a", "--status", "deferred", "--defer", FUTURE)

    assert (issue["status"], issue["defer_until"]) == ("deferred", FUTURE)
    assert bd("update", "a", "--defer", "")[0]["status"] == "open"


@pytest.mark.parametrize("edit", [{"defer_until": FUTURE}, {"defer_until": ""}])
def test_deferring_again_in_another_clone_beats_the_end(bd, repo, edit):
    base = line("a", status="deferred", defer_until=PAST)
    repo.write({FILE: base})
    bd.create("b")
    ended = decode((repo.path / FILE).read_text().splitlines()[0])
    old = decode(base)
    theirs = old.changed(updated_at=times.format_utc(old.updated_at + times.SECOND), **edit)

    merged = merge_issue(old, ended, theirs)

    assert ended.status == "open"
    assert (merged.status, merged.text("defer_until")) == ("deferred", edit["defer_until"])


def test_times_as_people_type_them():
    thursday = datetime(2026, 1, 29, 10, 30)
    meant = {
        "2026-03-01": "2026-03-01 00:00",
        "2026-03-01 18:00": "2026-03-01 18:00",
        "+6h": "2026-01-29 16:30",
        "-7d": "2026-01-22 10:30",
        "2w": "2026-02-12 10:30",
        "+2m": "2026-03-29 10:30",
        "+1y": "2027-01-29 10:30",
        "Yesterday": "2026-01-28 10:30",
        "tomorrow at 9am": "2026-01-30 09:00",
        "next  Monday at 2:15pm": "2026-02-02 14:15",
        "thursday": "2026-02-05 10:30",
        "last friday": "2026-01-23 10:30",
        "next week": "2026-02-05 10:30",
        "in 30 minutes": "2026-01-29 11:00",
        "3 days ago": "2026-01-26 10:30",
    }

    assert {it: f"{moments.read(it, thursday):%Y-%m-%d %H:%M}" for it in meant} == meant


@pytest.mark.parametrize("text", ["soon", "+5s", "next time", "today at 25", "+99999999999y"])
def test_a_time_that_cannot_be_read_is_refused(bd, text):
    assert "invalid time" in bd.run("create", "a", "--defer", text, status=1).err
