"""However a sound gate's failures fall, they end no night and charge no issue."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.errors import ExecutorError
from executor.scheduler.baseline import MOST_FLAKES
from executor.scheduler.loop import Executor, Until
from storage.tracker.queries import Filter
from tests.support.executing import by_run, endings
from tests.support.forked import issues_in_file
from tests.support.in_process import environment_of, execute, open_context
from tests.support.repo import wait_until

AGENT = by_run(Make="true")  # it finds nothing wrong with the baseline


@pytest.fixture(autouse=True)
def work(repo):
    with environment_of(repo):
        yield repo.create("Work")


def flaky(repo, pattern):
    """A gate whose nth try fails if the pattern's nth letter is F."""
    tries = repo.scratch / "tries"
    return f'echo >> {tries}; [ "$(echo {pattern} | cut -c$(($(wc -l < {tries}))))" != F ]'


@pytest.mark.parametrize(
    "pattern",
    [
        "FF",  # the baseline's own check
        "FFFFF",  # and its second, and the try as in the checkout, so that an issue is filed
        "FFFFFFF",  # and that issue's run
        ".FFFF",  # the change, and the check without it
        ".FFFFFFFF",  # and the baseline's checks after that
    ],
)
def test_the_work_lands_and_is_not_charged(repo, work, pattern):
    execute(repo, AGENT, flaky(repo, pattern))

    outcomes = [outcome for outcome, _ in endings(repo, work)]
    assert (outcomes[-1], "failed" in outcomes) == ("landed", False)
    assert {issue["status"] for issue in issues_in_file(repo).values()} == {"closed"}


def test_a_gate_that_fails_only_where_an_agent_has_been_is_not_paid_for_all_night(repo):
    mark = f'{repo.scratch}/$(basename "$VC_SANDBOX")'

    with pytest.raises(ExecutorError, match="passed before"):
        execute(repo, f"touch new {mark}", f"test ! -e {mark}")

    assert endings(repo) == [("interrupted", "environment")] * (MOST_FLAKES + 1)


def test_without_drain_even_a_long_burst_is_waited_out(repo, work, monkeypatch):
    monkeypatch.setattr("executor.scheduler.backoff.PAUSE_MINUTES", (0,))
    shift, _ = open_context(repo, AGENT, flaky(repo, "." + "F" * 10), poll_interval="0.05s")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(Executor(shift, Filter(), Until.STOPPED, lambda: None).run)
        try:
            wait_until(lambda: running.done() or ("landed", None) in endings(repo, work))
        finally:
            shift.project.stop.requested = True
        running.result()

    assert endings(repo) == [("interrupted", "environment"), ("landed", None)]
