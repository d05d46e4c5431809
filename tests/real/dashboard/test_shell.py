"""What every view shares: updates, dialogs and getting in."""

from tests.executor.web.dashboard import Dashboard
from tests.real import test_dashboard
from tests.real.test_dashboard import press, see

browser, page = test_dashboard.browser, test_dashboard.page


def test_an_update_keeps_the_focus_and_the_selection(repo, page):
    repo.create("Paint the door")
    page.get_by_text("Paint the door").first.select_text()
    page.get_by_role("button", name="Pause").focus()

    repo.create("Oil the hinge", "-p", "0")

    see(page, "Oil the hinge")
    assert page.locator(":focus").inner_text() == "Pause"
    assert page.evaluate("getSelection().toString()").strip() == "Paint the door"


def test_a_dialog_refuses_nothing_typed_and_keeps_a_draft(page):
    press(page, "New task")
    press(page, "File it")
    see(page, "Write something first")
    page.get_by_role("textbox").fill("Half a thought")
    page.keyboard.press("Escape")
    page.locator("dialog").wait_for(state="detached")

    press(page, "New task")

    assert page.get_by_role("textbox").input_value() == "Half a thought"


def test_a_double_click_acts_once(repo, page):
    page.get_by_role("button", name="Pause").dblclick(delay=300)

    page.get_by_role("button", name="Resume").wait_for()
    assert repo.vc("status")["paused"]


def test_a_tab_is_let_in_or_told_what_to_do_and_sees_the_server_go(repo, browser):
    dashboard = Dashboard(repo)
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        assert first.goto(f"http://{dashboard.host}/").status == 401
        first.get_by_role("heading", name="Open the address").wait_for()
        first.goto(dashboard.address)
        see(first, "No executor is running")

        second.goto(f"http://{dashboard.host}/#/runs")
        see(second, "Nothing has run yet")

        dashboard.process.terminate()
        see(second, "not connected")
