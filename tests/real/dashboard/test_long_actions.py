"""Long actions in Chromium: they queue, show their progress and outlive a reload."""

from tests.executor.web.dashboard import Dashboard
from tests.real import test_beads_ui
from tests.support.executing import drain
from tests.support.repo import PATIENCE

browser = test_beads_ui.browser


def test_two_approvals_queue_and_survive_a_reload(repo, browser, tmp_path):
    shut = tmp_path / "shut"
    gate = f"while test -e {shut}; do sleep 0.1; done"
    issues = [repo.create(title) for title in ("One", "Two")]
    repo.commit({"vc.toml": f'[[gates]]\nname = "tests"\nrun = "{gate}"\n'})
    drain(repo, 'touch "$VC_ISSUE_ID"', "--land", "review", gate=None)
    shut.touch()
    page = browser.new_page()
    page.set_default_timeout(PATIENCE * 250)
    page.goto(f"{Dashboard(repo).address}#/inbox")

    for index, state in enumerate(("(running)", "(queued)")):
        row = page.locator("main li").filter(has_text=issues[index])
        row.get_by_role("button", name="Approve").click()
        page.get_by_text(state).wait_for()
    page.reload()
    page.get_by_text("(queued)").wait_for()
    shut.unlink()

    page.locator("#toasts").get_by_text(f"{issues[1]} is on vc/landed").wait_for()
    page.close()
