"""Every view and action of the dashboard, in Chromium. Each sight is kept under tmp_path."""

import pytest

from tests.executor.web.dashboard import Dashboard
from tests.real import test_beads_ui
from tests.real.conftest import REAL
from tests.stories.test_sure import issues, record
from tests.support.executing import WRITE_A_FILE, by_run, command_line, drain, pause, report
from tests.support.repo import PATIENCE, wait_until

MARKUP = "<img src=x onerror=alert(1)>"
GATES = '[[gates]]\nname = "tests"\nrun = "echo \'<b>checked</b>\'; test ! -e broken"\n'
SCREENS = {"light": (1280, 800), "dark": (1280, 800), "phone": (375, 740)}
AXE = REAL / "node_modules/axe-core/axe.min.js"
AUDIT = """async () => (await axe.run({runOnly: ["wcag2a", "wcag2aa"], preload: false})).violations
    .flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html}`))"""

browser = test_beads_ui.browser


@pytest.fixture
def page(repo, browser):
    repo.commit({"vc.toml": GATES})
    dashboard, page, complaints = Dashboard(repo), browser.new_page(), []
    page.set_default_timeout(PATIENCE * 250)
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda it: dashboard.host in it.url or complaints.append(it.url))
    page.goto(dashboard.address)
    yield page
    page.close()
    assert [it for it in complaints if "409 (Conflict)" not in str(it)] == []  # a refusal is shown


def see(page, text):
    page.get_by_text(text).first.wait_for()


def visit(page, view):
    page.locator("nav").get_by_role("link", name=view).click()


def press(page, button, beside=None, typing=None, confirm=False):
    place = page.locator("main li").filter(has_text=beside) if beside else page
    place.get_by_role("button", name=button, exact=True).click()
    if typing:
        page.get_by_role("dialog").get_by_role("textbox").fill(typing)
    if typing or confirm:
        page.locator("dialog button.primary").click()
        page.locator("dialog").wait_for(state="detached")


def look(page, path):
    assert page.locator("main img, main b").count() == 0
    page.evaluate(AXE.read_text())
    for screen, (width, height) in SCREENS.items():
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme="dark" if screen == "dark" else "light")
        page.screenshot(path=f"{path}-{screen}.png", full_page=True)
        assert page.locator("html").evaluate("it => it.scrollWidth") == width
        assert page.evaluate(AUDIT) == []


def test_a_task_is_filed_watched_and_steered(repo, page, tmp_path):
    see(page, "No executor is running")
    assert "token" not in page.url
    page.reload()
    press(page, "Pause")
    see(page, "Paused.")
    press(page, "New task", typing=f"Paint the door {MARKUP}")
    see(page, "so it waits")
    executor = repo.start(*command_line(f"echo '{MARKUP} mixing'; {pause(repo)}", gate=None))
    press(page, "Resume")
    see(page, f"{MARKUP} mixing")
    look(page, tmp_path / "overview")

    press(page, "Stop run", confirm=True)
    wait_until(lambda: repo.runs()[0]["cause"] == "stopped")
    press(page, "Stop", confirm=True)
    assert executor.wait(PATIENCE) == 0
    see(page, "No executor is running. Start")


def test_a_doubt_is_read_as_text_and_its_landing_is_left(repo, page):
    sure, doubtful = map(repo.create, ("One", "Two"))
    drain(repo, gate=None)
    record(repo, doubtful, "unpinned", MARKUP)

    visit(page, "Review")
    see(page, f"unpinned: {MARKUP}")
    page.get_by_role("button", name="Accept the sure").click()
    page.get_by_role("dialog").get_by_role("button", name="Accept the sure").click()

    see(page, "Accepted 1 landing into main, and left 1.")
    assert issues(repo.vc("report")["accepted"]) == [sure]


def test_the_morning_after_is_read_and_settled(repo, page, tmp_path):
    titles = ("Ask", "Rig one", "Rig two", "Break", "Add", f"Mend {MARKUP}")
    ask, approved, rejected, broken, undone, mended = map(repo.create, titles)
    shop = repo.create("Open the shop", "--deps", ask, "--deps", broken)
    found = report(
        "completed", "Did it", "Buy stamps", "Polish every window", "Open the shop early"
    )
    agent = by_run(
        Ask=report("question", "Red or blue?"),
        Rig='echo "# $VC_ISSUE_ID" >> vc.toml',
        Break="touch broken",
        Add=f"{WRITE_A_FILE}; {found}",
        Mend=f"echo '{MARKUP}' > door.html",
    )
    drain(repo, agent, "--max-attempts", "1", "--repairs", "0", gate=None)

    visit(page, "Backlog")
    see(page, "waits for")
    look(page, tmp_path / "backlog")
    visit(page, "Metrics")
    see(page, "goal: at least 20")
    look(page, tmp_path / "metrics")
    visit(page, "Runs")
    see(page, "failed: gate")
    look(page, tmp_path / "runs")
    page.get_by_role("link", name=mended).click()
    page.locator(".changed-file").get_by_text(MARKUP).first.wait_for()
    see(page, "<b>checked</b>")
    look(page, tmp_path / "show")
    visit(page, "Inbox")
    see(page, "Red or blue?")
    look(page, tmp_path / "inbox")

    press(page, "Retry", broken, confirm=True)
    assert repo.show(broken)["status"] == "open"
    press(page, "Answer", "Red or blue?", typing="Blue")
    assert repo.show(ask)["comments"][-1]["text"] == "Blue"
    press(page, f"Merge into {shop}", "Open the shop early")
    see(page, "Merged")
    press(page, "Take on", "Buy stamps")
    see(page, "is in the backlog")
    press(page, "Decline", "Polish every window", typing="They are clean")
    see(page, "Nothing is proposed")
    press(page, "Reject", "Rig two", confirm=True)
    press(page, "Approve", "Rig one")
    see(page, f"{approved} is on vc/landed")
    page.goto(f"{page.url.partition('#')[0]}#/review/{repo.runs(undone)[0]['id']}")
    press(page, "Undo", confirm=True)
    page.locator("main").get_by_text("revert", exact=True).first.wait_for()
    press(page, "Accept all", confirm=True)
    wait_until((repo.path / "door.html").exists)
    assert repo.git("ls-files").split() == ["README.md", "door.html", "vc.toml"]
    settings = (repo.path / "vc.toml").read_text()
    assert (approved in settings, rejected in settings) == (True, False)
