"""The real beads-ui, in Chromium, on top of our `bd`."""

import importlib
import shutil
import socket
import sys
from contextlib import suppress

import pytest

from tests.support.executing import command_line, pause, while_paused
from tests.support.forked import issues_in_file
from tests.support.repo import wait_until

LOOPBACK = "127.0.0.1"
OFFLINE = ["--disable-quic", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"]


@pytest.fixture(scope="module")
def browser(installed):
    sys.path.append(str(installed("browser")))
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with importlib.import_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def open_page(repo, installed, browser, tmp_path):
    """Serve the tracker, and open one of the views. The last sight is kept as page.png."""
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    script = installed("node_modules/beads-ui/server/index.js")
    server = repo.start(shutil.which("node"), script, "--host", LOOPBACK, "--port", port)
    assert any("listening" in line for line in server.stdout), server.stderr.read()
    page = browser.new_page()

    def visit(view):
        page.goto(f"http://{LOOPBACK}:{port}/#/{view}")
        return page

    yield visit
    page.screenshot(path=tmp_path / "page.png")
    page.close()


def saved(repo, issue_id, field, value):
    wait_until(lambda: issues_in_file(repo)[issue_id].get(field) == value, f"{field} = {value}")


def test_the_list_the_board_and_the_epics_show_our_issues(repo, open_page):
    epic = repo.create("Open the shop", "-t", "epic")
    till = repo.create("Mend the <b>till</b>", "-t", "bug", "--parent", epic)
    repo.create("Start the sale", "--deps", till)
    repo.bd("close", repo.create("Paint the door", "--parent", epic))

    page = open_page("issues")
    page.get_by_role("row").filter(has_text=till).get_by_text("Mend the <b>till</b>").wait_for()

    open_page("epics").locator("#epics-root").get_by_text("1/2").wait_for()

    open_page("board")
    for column, title in {"ready": "Mend the", "blocked": "Start the", "closed": "Paint"}.items():
        page.locator(f"#{column}-col").get_by_text(title).wait_for()


def test_edits_in_the_browser_reach_the_file(repo, open_page):
    till, oil = repo.create("Mend the till"), repo.create("Buy oil")
    page = open_page(f"issues?issue={till}")
    detail = page.locator("#detail-root")

    def expect(field, value):
        saved(repo, till, field, value)
        page.reload()  # the page silently drops an edit made before the last one is answered

    for label, field, text in [
        ("Edit title", "title", "Mend the old till"),
        ("Edit acceptance criteria", "acceptance_criteria", "The drawer opens"),
    ]:
        detail.get_by_role("button", name=label).click()
        detail.locator("h2 input, .acceptance textarea").fill(text)
        detail.get_by_role("button", name="Save").click()
        expect(field, text)
    detail.locator("select.badge--status").select_option("in_progress")
    expect("status", "in_progress")
    detail.get_by_placeholder("Label").fill("urgent")
    page.keyboard.press("Enter")
    expect("labels", ["urgent"])
    detail.get_by_placeholder("Add a comment").fill("Oiled it")
    page.keyboard.press("Control+Enter")
    detail.locator(".comment-item").get_by_text("Oiled it").wait_for()
    detail.get_by_test_id("add-dependency").fill(oil)
    detail.locator("[data-testid=add-dependency] + button").click()
    detail.get_by_text("Buy oil").wait_for()

    kept = issues_in_file(repo)[till]
    assert [comment["text"] for comment in kept["comments"]] == ["Oiled it"]
    assert [edge["depends_on_id"] for edge in kept["dependencies"]] == [oil]


def test_an_issue_is_filed_and_deleted_in_the_browser(repo, open_page):
    page = open_page("issues")

    page.get_by_role("button", name="New issue").click()
    page.locator("#new-title").fill("Order bags")
    page.locator("#btn-create").click()
    [bags] = wait_until(lambda: issues_in_file(repo), "the new issue")
    page.locator("#new-title").wait_for(state="hidden")
    open_page(f"issues?issue={bags}").get_by_role("button", name="Delete issue").click()
    page.locator("#delete-confirm-btn").click()

    saved(repo, bags, "status", "tombstone")
    assert issues_in_file(repo)[bags]["title"] == "Order bags"


def test_the_page_notices_a_change_made_from_the_shell(repo, open_page):
    repo.create("Mend the till")
    page = open_page("issues")
    page.get_by_text("Mend the till").wait_for()

    assert_a_new_issue_appears(repo, page)


def test_it_does_so_while_the_executor_holds_the_database_open(repo, open_page):
    repo.create("Mend the till")
    repo.start(*command_line(pause(repo), "--once"))

    with while_paused(repo):
        page = open_page("issues")
        page.get_by_text("Mend the till").wait_for()
        assert_a_new_issue_appears(repo, page)


def assert_a_new_issue_appears(repo, page):
    """File until one shows: beads-ui ignores what happens within a second of the last change."""
    from playwright.sync_api import TimeoutError as NotShown

    def shows_another():
        repo.bd("create", "Filed from the shell")
        with suppress(NotShown):
            page.get_by_text("Filed from the shell").first.wait_for(timeout=2000)
            return True

    wait_until(shows_another, "the new issue")
