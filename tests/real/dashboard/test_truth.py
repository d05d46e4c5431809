"""The page says what is so: of executors, the night's cost and warnings, and each run."""

from executor.agents.command import NOT_LOGGED_IN
from tests.real import test_dashboard
from tests.real.test_dashboard import look, press, see, visit
from tests.support.executing import (
    WRITE_A_FILE,
    command_line,
    drain,
    pause,
    report,
    while_paused,
)
from tests.support.repo import wait_until

browser, page = test_dashboard.browser, test_dashboard.page


def test_a_lifted_pause_and_a_killed_executor(repo, page, tmp_path):
    repo.create("Paint the door"), repo.create("Oil the hinges")
    agent = rf"printf '\033[32mmixing\033[0m paint\n'; {pause(repo)}"
    executor = repo.start(*command_line(agent, "--workers", "1"))

    with while_paused(repo):
        see(page, "mixing paint")
        press(page, "Pause")
        see(page, "carries on")
        look(page, tmp_path / "overview")
        press(page, "Resume")
        page.locator("li", has_text="Running since").get_by_text("the runs under way").wait_for()
        executor.kill()

    see(page, "An executor died")
    visit(page, "Runs")
    see(page, "abandoned")
    visit(page, "Inbox")
    page.locator("section", has_text="Needs you").get_by_text("An executor died").wait_for()
    repo.vc("cleanup")
    see(page, "its work is saved")


def test_a_lost_login_a_warning_and_the_cost_outlast_their_executor(repo, page, tmp_path):
    repo.commit({"vc.toml": "[sandbox]\nteardown = 'false'\n"})
    repo.create("Ask")
    drain(repo, report("question", "Red or blue?", cost_usd=0.75))
    repo.create("Lose")
    drain(repo, f"exit {NOT_LOGGED_IN}", "--workers", "1", status=1)

    see(page, "$0.75")
    visit(page, "Inbox")
    page.locator("section", has_text="Needs you").get_by_text("not logged in").wait_for()
    page.locator("section", has_text="Warnings").get_by_text("The teardown").first.wait_for()
    look(page, tmp_path / "inbox")


def test_runs_are_named_for_what_became_of_them(repo, page, tmp_path):
    undone, kept = repo.create("Paint the door"), repo.create("Oil the hinges")
    drain(repo, f"{WRITE_A_FILE}; {report('completed', 'Did it', 'Buy stamps')}")
    repo.run("vc", "undo", undone, "--gate", "true")
    repo.run("vc", "undo", kept, "--gate", f"test -e {kept}.txt", status=1)

    visit(page, "Runs")
    states = ["undo refused: gate", "revert", "landed", "undone"]
    wait_until(lambda: page.locator("main li .badge").all_inner_texts() == states)
    look(page, tmp_path / "runs")
    page.get_by_role("link", name=kept).first.click()
    page.get_by_role("heading", name="Undo", exact=True).wait_for()
    assert page.get_by_text("Attempt 2").count() == 0
    assert repo.vc("diff", kept)["outcome"] == "landed"
    look(page, tmp_path / "issue")
    visit(page, "Metrics")
    see(page, "Time by stage")
    look(page, tmp_path / "metrics")


def test_more_than_a_page_of_ready_issues_is_counted(repo, page):
    lines = (f'{{"id": "shop-{number}", "title": "Task {number}"}}\n' for number in range(241))
    repo.write({"tasks.jsonl": "".join(lines)})
    repo.bd("import", "-i", "tasks.jsonl")

    see(page, "241 ready to start")


def test_a_task_outside_the_label_is_said_not_to_start(repo, page):
    repo.start(*command_line(WRITE_A_FILE, "--label", "night"))
    see(page, "No agent is at work")

    press(page, "New task", typing="Paint the door")

    page.locator(".toast.warn", has_text="night").wait_for()
