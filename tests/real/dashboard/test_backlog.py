"""The backlog, an issue's page and its graph, in Chromium."""

from tests.executor.web.test_issues import track
from tests.real import test_dashboard
from tests.real.test_dashboard import MARKUP, look, press, see, visit
from tests.support.executing import WRITE_A_FILE, by_run, drain, report
from tests.support.repo import wait_until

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
    visit(page, "Backlog")
    see(page, "1\N{EN DASH}50 of 241")
    assert page.get_by_role("searchbox").input_value() == ""
    assert page.get_by_label("Priority").input_value() == ""


def test_back_returns_to_the_place_in_a_list(repo, page):
    track(repo, {number: {} for number in range(60)})
    visit(page, "Backlog")

    for name, then in (("Task 40", "It has only a title"), ("Next page", "51\N{EN DASH}60")):
        link = page.get_by_role("link", name=name)
        link.scroll_into_view_if_needed()
        place = page.evaluate("scrollY")
        link.click()
        see(page, then)
        assert page.evaluate("scrollY") == 0 < place
        page.go_back()
        see(page, "1\N{EN DASH}50")
        assert page.evaluate("scrollY") == place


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

    repo.bd("update", issue, "--priority", "2")
    wait_until(lambda: page.get_by_label("Priority").input_value() == "2")

    page.locator(".graph").get_by_role("link", name="Sand").click()
    page.get_by_role("heading", name="Sand").wait_for()
    press(page, "Close", confirm=True)
    page.get_by_role("button", name="Reopen").wait_for()
    assert repo.show(first)["status"] == "closed"


def test_an_issue_is_answered_approved_and_undone_on_its_page(repo, page, tmp_path):
    text = "Run `make` until \x1b[32mgreen\x1b[0m"
    asked, held, landed = (repo.create(it, "-d", text) for it in ("Ask", "Rig", "Add `it`"))
    repo.bd("comments", "add", asked, text)
    question = report("question", "Red or blue?", cost_usd=0.004)
    drain(repo, by_run(Ask=question, Rig="echo '#' >> vc.toml", Add=WRITE_A_FILE), gate=None)
    issues = f"{page.url.partition('#')[0]}#/issue"

    page.goto(f"{issues}/{asked}")
    see(page, "$0.004")
    assert page.get_by_text("Run make until green", exact=True).count() == 2
    look(page, tmp_path / "asked")
    press(page, "Answer", typing="Blue")
    assert repo.show(asked)["comments"][-1]["text"] == "Blue"

    page.goto(f"{issues}/{held}")
    see(page, "Needs you: held")
    assert "vc approve" not in page.locator("section", has_text="Needs you: held").inner_text()
    look(page, tmp_path / "held")
    press(page, "Approve")
    see(page, f"{held} is on vc/landed")

    page.goto(f"{issues}/{landed}")
    page.get_by_role("heading", name="Add it").wait_for()
    press(page, "Undo", confirm=True)
    page.locator("main").get_by_text("undone", exact=True).first.wait_for()
    look(page, tmp_path / "undone")


def test_the_graph_of_a_large_epic_fits_a_phone(repo, page, tmp_path):
    children = {
        it: {
            "links": {0: "parent-child"}
            | {other: "blocks" for other in (it // 2, it - 3) if other > 0}
        }
        for it in range(1, 172)
    }
    track(repo, {0: {"issue_type": "epic"}} | children)

    page.goto(f"{page.url.partition('#')[0]}#/issue/t-0")

    see(page, "the nearest 30")
    assert page.locator(".graph li .ref").all_inner_texts() == [f"t-{it}" for it in range(30)]
    look(page, tmp_path / "epic")
