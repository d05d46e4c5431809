"""An action does what the page showed, and says what came of it. The agent is scripted."""

from tests.real import test_dashboard
from tests.real.dashboard.test_review import expect, reading
from tests.real.test_dashboard import MARKUP, look, press, see, visit
from tests.support.executing import WRITE_A_FILE, by_run, drain, report

browser, page = test_dashboard.browser, test_dashboard.page


def files(repo, ref):
    return set(repo.git("ls-tree", "--name-only", ref).split()) - {"README.md", "vc.toml"}


def confirm(page):
    page.keyboard.press("Control+Enter")
    page.locator("dialog").wait_for(state="detached")


def test_all_that_was_shown_is_accepted_and_a_conflict_is_told(repo, page, tmp_path):
    shown = {repo.create(f"Task {number} {MARKUP}") for number in range(9)}
    repo.create("Clash")
    agent = by_run(f"echo '{MARKUP}' > $VC_ISSUE_ID", Clash="echo theirs > clash")
    drain(repo, agent, gate=None)
    repo.commit({"clash": "mine\n"})
    visit(page, "Review")
    see(page, "Would be dropped")

    press(page, "Accept all")
    expect(page.locator("dialog li")).to_have_count(9)
    look(page, tmp_path / "accept")
    confirm(page)

    expect(page.locator(".toast.warn")).to_contain_text("Dropped")
    assert files(repo, "main") == shown | {"clash"}
    page.keyboard.press("Escape")
    assert page.locator(".toast").count() == 0


def test_what_lands_while_the_dialog_is_open_keeps_waiting(repo, page):
    repo.create("Early")
    drain(repo, "touch early", gate=None)
    visit(page, "Review")
    press(page, "Accept all")
    repo.create("Late")
    drain(repo, "touch late", gate=None)
    see(page, "2 waiting")

    confirm(page)

    see(page, "Accepted 1 landing")
    assert files(repo, "main") == {"early"}


def test_the_part_that_is_read_is_undone_and_its_revert_waits(repo, page, tmp_path):
    repo.create("Parts")
    part = report("partial", "Half")
    drain(repo, f"if test -e one; then touch two; else touch one; {part}; fi", gate=None)
    repo.vc("accept")
    visit(page, "Review")
    page.locator(".queue li").filter(has_text="in part").get_by_role("link").click()
    expect(page.locator(".changed-file .path")).to_have_text("one")

    page.keyboard.press("u")
    see(page, "this cannot be cancelled")
    confirm(page)

    see(page, "The revert waits to be accepted into main.")
    see(page, "1 waiting")
    look(page, tmp_path / "undone")
    assert (files(repo, "main"), files(repo, "vc/landed")) == ({"one", "two"}, {"two"})


def test_two_approvals_queue_and_outlast_a_reload(repo, page, tmp_path):
    shut = tmp_path / "shut"
    issues = [repo.create(title) for title in ("One", "Two")]
    gate = f"while test -e {shut}; do sleep 0.1; done"
    drain(repo, WRITE_A_FILE, "--land", "review", gate=gate)
    repo.commit({"moved": "so that the gates run again\n"})
    shut.touch()
    visit(page, "Inbox")

    try:
        for issue, state in zip(issues, ("running", "queued"), strict=True):
            press(page, "Approve", issue)
            see(page, f"Approve {issue} ({state})")
        page.reload()
        see(page, "(queued)")
        see(page, "You approved it, and it is going through the gates.")
        look(page, tmp_path / "queued")
    finally:
        shut.unlink()

    see(page, f"{issues[1]} is on vc/landed")
    assert [repo.show(issue)["status"] for issue in issues] == ["closed", "closed"]


def test_words_are_kept_until_the_work_has_been_sent_back(repo, page):
    issue = repo.create("Count")
    drain(repo, "echo one > count", gate=None)
    visit(page, "Review")
    reading(page, "Count")
    press(page, "Comment on line 1")
    page.keyboard.type("Not one")
    repo.bd("update", issue, "--status", "in_progress", "--assignee", "ann")
    press(page, "Send back", typing="Count to two")
    see(page, "is in the hands of ann")
    repo.bd("close", issue)
    page.reload()

    expect(page.get_by_label("Your comment on line 1")).to_have_value("Not one")
    press(page, "Send back")
    expect(page.get_by_label("What should change?")).to_have_value("Count to two")
    page.route("**/api/jobs", lambda route: None)  # so this page never hears of the end
    confirm(page)
    page.unroute("**/api/jobs")
    page.reload()

    page.locator(".toast.good").wait_for()
    assert page.evaluate("Object.keys(localStorage)") == ["token"]


def test_a_proposal_is_merged_as_named_and_a_settled_one_is_left_alone(repo, page, tmp_path):
    shop = repo.create("Open the shop", "--labels", "no-auto-claim")
    repo.create("Look around")
    found = report("completed", "Did it", "Buy stamps", "Open the shop early")
    drain(repo, f"{WRITE_A_FILE}; {found}", gate=None)
    [stamps] = (it["issue"] for it in repo.vc("report")["proposed"] if "stamps" in it["title"])
    visit(page, "Inbox")
    press(page, f"Merge into {shop}")
    see(page, "Merged")
    press(page, "Decline", "Buy stamps")
    repo.vc("triage", "--accept", stamps)
    see(page, "Nothing is proposed")

    delayed = []
    page.route("**/reject", lambda route: delayed.append(route))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Cancel")).to_be_disabled()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_visible()
    delayed[0].continue_()

    see(page, "was settled meanwhile")
    look(page, tmp_path / "settled")
    assert repo.show(stamps)["status"] == "open"
