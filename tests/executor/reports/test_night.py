"""Which executors make up the night that `vc report` tells of."""

import random

import pytest

from executor.cli.night import night_lines, other_endings
from executor.project import open_project
from executor.reports.night import describe, latest_night
from storage import times

START = times.parse("2026-03-01T00:00:00Z")


@pytest.fixture
def night_of(repo, session, monkeypatch):
    """Describe the night of executors that are given as (from, to[, other columns]), in hours."""
    repo.enter(monkeypatch)
    project = open_project(start=repo.path)

    def night_of(*executors):
        with project.writing() as db:
            db.run("DELETE FROM executors")
            for number, (start, end, *rest) in enumerate(executors):
                row = {"id": f"e{number}", "night": f"e{number}", "stop_reason": "Done."}
                row |= {"started_at": at(start), "ended_at": at(end), "crashed": False}
                db.add("executors", pid=1, clone="here", **row | dict(*rest))
            return describe(project, db, latest_night(project, db))

    yield night_of
    project.disconnect()


def at(hour):
    return START + int(hour * times.HOUR)


def numbers(night):
    return [int(it["id"][1:]) for it in night["executors"]]


def test_eight_quiet_hours_separate_two_nights(night_of):
    night = night_of((0, 1), (9, 12), (10, 11), (19.5, 20), (21, 21.5, {"night": ""}))

    assert numbers(night) == [1, 2, 3]  # the last is a person's approval
    assert (night["seconds"], night["between_s"], night["restarts"]) == (11 * 3600, 7.5 * 3600, 0)
    assert "7h30m between executors" in next(night_lines(night)).plain


def test_a_cron_job_that_never_rests_is_reported_for_a_day(night_of):
    assert numbers(night_of(*((hour, hour + 0.5) for hour in range(72)))) == list(range(47, 72))


def test_a_restart_after_a_crash_continues_the_night_however_late(night_of):
    night = night_of((0, 11, {"crashed": True}), (11, 12, {"night": "e0"}))

    assert (numbers(night), night["restarts"], other_endings(night)) == ([0, 1], 1, [])


def test_the_last_executors_good_end_hides_no_bad_one(night_of):
    night = night_of((0, 1, {"stop_reason": "Not logged in."}), (0.5, 2))

    assert night["stop_reason"] == "Done."
    assert [it.plain for it in other_endings(night)] == ["1 executor ended: Not logged in."]


def test_an_executor_is_of_the_night_unless_a_quiet_time_came_after_it(night_of):
    chance = random.Random(7)
    for _ in range(40):
        starts = sorted(chance.sample(range(24), chance.randint(1, 5)))
        spans = [(start, start + chance.randint(0, 6)) for start in starts]

        firsts = [s for s in starts if all(s - end >= 8 for start, end in spans if start < s)]

        assert numbers(night_of(*spans)) == [n for n, s in enumerate(starts) if s >= firsts[-1]]
