"""What every view shares: updates, dialogs and getting in."""

import signal

import pytest

from tests.executor.web.dashboard import Dashboard
from tests.real import test_dashboard
from tests.real.test_dashboard import look, press, see, visit
from tests.support.executing import command_line, drain, pause, report, while_paused
from tests.support.repo import PATIENCE

SCROLLED = "all => all.filter(it => it.scrollTop).length"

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


def test_a_long_question_opens_at_its_start(repo, page):
    repo.create("Paint the door")
    drain(repo, report("question", "Red or blue? " + "There is more to say. " * 150))
    visit(page, "Inbox")
    see(page, "Red or blue?")

    press(page, "Answer")

    page.get_by_role("textbox").wait_for()
    assert page.locator("main *, dialog, dialog *").evaluate_all(SCROLLED) == 0


def test_the_stop_dialog_names_the_issue(repo, page):
    repo.create("Paint the door")
    repo.start(*command_line(pause(repo)))

    press(page, "Stop run")

    assert "Paint the door" in page.locator("dialog h2").inner_text()


def test_a_double_click_acts_once(repo, page):
    page.get_by_role("button", name="Pause").dblclick(delay=300)

    page.get_by_role("button", name="Resume").wait_for()
    assert repo.vc("status")["paused"]


def test_the_page_is_read_and_used_while_an_agent_writes(repo, page):
    repo.create("Paint the door")
    more = repo.scratch / "more"
    agent = (
        f"seq -f 'line %g.' 250; until [ -e {more} ]; do sleep 0.1; done; seq -f 'line %g.' 251 290"
    )
    repo.start(*command_line(f"{agent}; {pause(repo)}"))
    line = page.get_by_text("line 150.")
    line.evaluate("it => it.scrollIntoView({block: 'center'})")
    line.select_text()
    page.get_by_role("button", name="New task").focus()
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Pause"
    place = line.bounding_box()

    more.touch()
    see(page, "line 290.")

    assert page.locator(":focus").inner_text() == "Pause"
    assert page.evaluate("getSelection().toString()").strip() == "line 150."
    assert line.bounding_box()["y"] == pytest.approx(place["y"], abs=2)
    press(page, "New task")
    page.keyboard.type("Half a")
    with while_paused(repo):
        pass
    see(page, "No agent is at work")
    page.keyboard.type(" thought")
    assert page.get_by_role("textbox").input_value() == "Half a thought"


def test_a_tab_is_let_in_or_told_what_to_do_and_sees_the_server_go(repo, browser, tmp_path):
    dashboard = Dashboard(repo)
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        assert first.goto(f"http://{dashboard.host}/?token=wrong").status == 401
        first.get_by_role("heading", name="Open the address").wait_for()
        look(first, tmp_path / "locked")
        first.goto(dashboard.address)
        see(first, "No executor is running")
        second.goto(f"http://{dashboard.host}/#/runs")
        see(second, "Nothing has run yet")

        dashboard.log()
        see(second, "not connected")
        look(second, tmp_path / "down")

        restarted = Dashboard(repo, port=dashboard.host.partition(":")[2])
        see(second, "The server has a new token")
        first.reload()
        first.get_by_role("heading", name="Open the address").wait_for()
        first.goto(restarted.address)
        second.locator("#trouble").wait_for(state="hidden")
        see(second, "no executor")


def test_a_server_that_hangs_is_said_not_to_answer(repo, browser):
    dashboard = Dashboard(repo)
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(dashboard.address)
        see(page, "No executor is running")

        dashboard.process.send_signal(signal.SIGSTOP)
        see(page, "The server does not answer")
        dashboard.process.send_signal(signal.SIGCONT)

        page.locator("#trouble").wait_for(state="hidden")


def test_another_host_or_origin_is_refused_even_with_the_token(repo, browser):
    ours, other = Dashboard(repo), Dashboard(repo)
    opens = """(address) => new Promise((done) => Object.assign(new WebSocket(address),
        {onopen: () => done(true), onerror: () => done(false)}))"""
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        for origin in (ours, other):
            page.goto(origin.address)
            assert page.evaluate(opens, f"ws://{ours.host}/ws?token={ours.token}") == (
                origin is ours
            )
        assert page.request.get(ours.address, headers={"Host": "shop.example"}).status == 403
