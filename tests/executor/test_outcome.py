from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from executor.outcome import (
    POSTPONING,
    Cause,
    Next,
    Outcome,
    RunResult,
    failed,
    interrupted,
    what_next,
)

CHARGED = [
    failed(Cause.GATE, ""),
    failed(Cause.TIMEOUT, ""),
    interrupted(Cause.CRASH, ""),
    *map(RunResult, POSTPONING),
]
FREE = [interrupted(cause, "") for cause in (Cause.QUOTA, Cause.STOPPED, Cause.ENVIRONMENT)]


def play(endings, max_attempts):
    """What follows each ending, with a person handing the issue back whenever it is parked."""
    history = []
    for ending in endings:
        step = what_next(ending, history, max_attempts)
        history.append(
            SimpleNamespace(is_sent_back=False, **vars(ending), parked=step is Next.PARK)
        )
        yield step


@given(st.lists(st.sampled_from(CHARGED), min_size=12), st.integers(1, 5))
def test_no_mix_of_endings_keeps_an_issue_going_for_ever(endings, max_attempts):
    assert Next.PARK in list(play(endings, max_attempts))[: max_attempts + 4 + 2]


@given(st.lists(st.sampled_from(CHARGED + FREE)), st.integers(1, 5))
def test_faults_of_the_environment_change_nothing_for_the_issue(endings, max_attempts):
    steps = dict(enumerate(play(endings, max_attempts)))
    charged = [place for place, ending in enumerate(endings) if ending in CHARGED]

    alone = play([endings[place] for place in charged], max_attempts)

    assert [steps.pop(place) for place in charged] == list(alone)
    assert set(steps.values()) <= {Next.RELEASE}


def test_only_a_proven_ending_closes():
    closing = {outcome for outcome in Outcome if what_next(RunResult(outcome), [], 3) is Next.CLOSE}
    assert closing == {"landed", "already_done"}
