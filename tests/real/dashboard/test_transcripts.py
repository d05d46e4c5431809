"""What each real agent program said and did, on its run's page. Only the model is scripted."""

import pytest

from tests.real import test_dashboard
from tests.real.agents.conftest import aim_at  # noqa: F401
from tests.real.agents.scripts import SUPERVISION, report, shell, when
from tests.real.test_dashboard import look, visit

MARKUP = "<b>Greeted</b>"

browser, page = test_dashboard.browser, test_dashboard.page


@pytest.mark.parametrize("program", ["claude", "codex", "gemini", "opencode"])
def test_a_transcript_is_read_as_text(repo, model, aim_at, page, tmp_path, program):  # noqa: F811
    aim_at(model.url)
    issue = repo.create("Greet")
    work = when(f"# Issue {issue}", shell("echo Hello > greeting.txt"), report(MARKUP))
    model.set_rules([*SUPERVISION, work])
    executor = repo.start("vc", "execute", "--once", "--agent", program, "--gate", "true")
    output = executor.communicate(timeout=200)
    assert executor.returncode == 0, output

    visit(page, "Runs")
    page.get_by_role("link", name=repo.runs()[0]["id"]).click()

    transcript = page.locator(".log", has_text="== work").inner_text()
    assert "echo Hello > greeting.txt" in transcript
    assert MARKUP in transcript
    assert not any(noise in transcript for noise in ('"type"', "sessionUpdate", "\ufffd"))
    look(page, tmp_path / "run")
