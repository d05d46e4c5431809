"""The page in a third clone, while two executors share PostgreSQL."""

import pytest

from tests.real import test_dashboard
from tests.real.machines.conftest import north, south, team  # noqa: F401
from tests.real.test_dashboard import look, press, see, visit
from tests.support.executing import WRITE_A_FILE, pause, while_paused
from tests.support.machines import executor_command, finish
from tests.support.repo import wait_until

browser, page = test_dashboard.browser, test_dashboard.page


@pytest.fixture
def repo(team):  # noqa: F811
    return team.clone("laptop")


def test_two_executors_are_watched_paused_and_stopped(repo, north, south, page, tmp_path):  # noqa: F811
    issue, _ = repo.create("Paint the door"), repo.create("Oil the hinges")
    command = executor_command(f"{pause(repo)}; {WRITE_A_FILE}", "--workers", "1")
    executors = [it.start(*command) for it in (north, south)]

    with while_paused(repo):
        for clone in ("north", "south"):
            page.get_by_text("Its logs are in").filter(has_text=f"{clone}/shop").wait_for()
        press(page, "Pause")
        see(page, "paused by Tester")
        look(page, tmp_path / "overview")
    wait_until(lambda: [run["outcome"] for run in repo.runs()] == ["landed"] * 2)
    press(page, "Stop", confirm=True)

    assert all("Stopped by Tester" in finish(it) for it in executors)
    see(page, "The last one ended")
    repo.git("fetch", "-q", "origin")
    visit(page, "Runs")
    page.get_by_role("link", name=issue).click()
    see(page, f"{issue}.txt")
