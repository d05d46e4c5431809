"""When a round is due, and how the loop asks for one."""

import time

import pytest

from executor.concurrency.cancel import CancelToken
from executor.concurrency.rounds import Rounds
from executor.forge.errors import ForgeUnavailable
from executor.sync.pacing import LONGEST_PAUSE, after_failure, after_success, may_sync
from storage.ledger.forge.health import Health
from storage.times import SECOND

NOW = 1_800_000_000 * SECOND
DOWN = after_failure(Health(), ForgeUnavailable("Down."), NOW)
LIMITED = after_failure(Health(), ForgeUnavailable("Limited.", NOW + 900 * SECOND), NOW)


@pytest.mark.parametrize(
    ("health", "allowed"),
    [
        (Health(), [True, True, True]),
        (after_success(NOW), [False, True, True]),
        (DOWN, [False, False, True]),
        (LIMITED, [False, False, False]),
    ],
)
def test_who_may_sync_before_it_is_due(health, allowed):
    ways = [{}, {"asked": True}, {"urgent": True}]

    assert [may_sync(health, NOW + SECOND, **way) for way in ways] == allowed
    assert may_sync(health, health.due_at)


def test_pauses_grow_to_ten_minutes_and_keep_the_last_success():
    health, pauses = after_success(NOW), []
    for _ in range(8):
        health = after_failure(health, ForgeUnavailable("Down."), NOW)
        pauses.append((health.due_at - NOW) // SECOND)

    assert pauses == [15, 30, 60, 120, 300, 600, 600, 600]
    assert health.synced_at == NOW


def test_a_wrong_clock_on_either_side_stops_syncing_for_an_hour_at_most():
    far = after_failure(Health(), ForgeUnavailable("Limited.", 2 * NOW), NOW)
    past = after_failure(Health(), ForgeUnavailable("Limited.", NOW - 1), NOW)

    assert far.due_at == NOW + LONGEST_PAUSE
    assert past.due_at == DOWN.due_at
    assert may_sync(LIMITED, NOW - 2 * LONGEST_PAUSE)


def test_a_request_made_during_a_round_waits_for_the_next():
    rounds = Rounds()
    rounds.is_served = True
    rounds.ask()

    with rounds.answering() as first:
        rounds.ask(urgent=True)
        rounds.ask()
    assert rounds.are_pending
    with rounds.answering() as second:
        pass
    with rounds.answering() as third:
        pass

    assert [first, second, third] == [(True, False), (True, True), (False, False)]
    assert not rounds.are_pending


def test_without_a_forge_nobody_waits():
    rounds, started = Rounds(), time.monotonic()

    rounds.ask()
    rounds.wait(60, CancelToken())

    assert not rounds.are_pending
    assert time.monotonic() - started < 30
