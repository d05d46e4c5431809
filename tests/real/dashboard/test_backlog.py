"""The backlog, an issue's page and its graph, in Chromium."""

from tests.executor.web.test_issues import track
from tests.real import test_dashboard
from tests.real.test_dashboard import MARKUP, look, press, see, visit

browser, page = test_dashboard.browser, test_dashboard.page


def test_any_issue_is_found_and_back_returns_to_the_search(repo, page, tmp_path):
    last = {"links": {0: "blocks"}, "title": f"Zebra {MARKUP}", "priority": 3}
    track(repo, {number: {} for number in range(240)} | {240: last})

    visit(page, "Backlog")
    see(page, "ready 240")
    page.get_by_role("link", name="Next page").click()
    see(page, "51\N{EN DASH}100 of 241")
    page.get_by_role("searchbox").press_sequentially("zebra", delay=150)
    see(page, "1\N{EN DASH}1 of 1")
    look(page, tmp_path / "backlog")
    page.get_by_role("link", name="t-0", exact=True).click()
    see(page, "Blocks (1)")
    page.go_back()
    see(page, "1\N{EN DASH}1 of 1")
    assert page.get_by_role("searchbox").input_value() == "zebra"
    page.get_by_label("Priority").select_option("0")
    see(page, "No issue matches.")


def test_an_issue_is_read_and_changed(repo, page, tmp_path):
    epic, first = repo.create("Shop", "--type", "epic"), repo.create("Sand")
    issue = repo.create("Paint", "--parent", epic, "--deps", first, "--acceptance", MARKUP)

    visit(page, "Backlog")
    page.get_by_role("link", name="Paint").click()
    for text in (MARKUP, f"waits for {first}", "is the parent of"):
        see(page, text)
    assert page.locator(".graph li .ref").all_inner_texts()[-1] == issue
    look(page, tmp_path / "issue")

    page.get_by_label("Priority").select_option("0")
    see(page, "Saved")
    press(page, "Comment", typing="Two coats")
    press(page, "Edit")
    page.get_by_label("Title").fill("Paint it red")
    page.keyboard.press("Escape")
    repo.bd("update", issue, "--notes", "Written meanwhile")
    press(page, "Edit")
    press(page, "Save")
    page.get_by_role("heading", name="Paint it red").wait_for()
    shown = repo.show(issue)
    assert (shown["priority"], shown["notes"]) == (0, "Written meanwhile")
    assert shown["comments"][0]["text"] == "Two coats"

    page.locator(".graph").get_by_role("link", name="Sand").click()
    page.get_by_role("heading", name="Sand").wait_for()
    press(page, "Close", confirm=True)
    page.get_by_role("button", name="Reopen").wait_for()
    assert repo.show(first)["status"] == "closed"
