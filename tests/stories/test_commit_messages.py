"""A landing's message describes its final diff, in the manner of the project's history."""

import pytest

from tests.support.executing import WRITE_A_FILE, report
from tests.support.in_process import execute
from tests.support.messages import QUOTE, conventional_history, landed_message, with_repair

pytestmark = pytest.mark.usefixtures("users_shell")


def test_the_message_is_the_last_rounds_in_the_projects_style(repo):
    conventional_history(repo)
    issue = repo.create("Commas break the export", "-t", "bug", "--external-ref", "gh-12")
    why = "A name with a comma was split in two, and the standard module also fixes #9 for us."
    final = report(subject="Use the csv module.", summary=f"{why} 101 passed.")
    agent = {"command": with_repair(final), "model": "small-1"}

    execute(repo, agents={"script": agent}, gates=[{"name": "g", "run": "test ! -e broken"}])

    [run] = repo.runs()
    assert landed_message(repo) == (
        "fix: use the csv module\n\n"
        "A name with a comma was split in two, and the standard module also fixes\n`#9` for us.\n\n"
        f"Fixes gh-12\n\nVc-Issue: {issue}\nVc-Run: {run['id']}\nVc-Agent: script (small-1)"
    )


def test_a_partial_landing_closes_nothing(repo):
    repo.create("Commas break the export", "--external-ref", "#12")
    partial = report("partial", "Tabs remain. Fixes #12.", subject="Quote commas", model="big-2")

    execute(repo, agents={"script": {"command": f"{WRITE_A_FILE}; {partial}"}}, max_missions=1)

    assert landed_message(repo).startswith("Quote commas\n\nTabs remain.\n\nRefs #12\n\n")
    assert landed_message(repo).endswith("Vc-Agent: script (big-2)")


def test_commit_subject_outranks_the_agents(repo):
    issue = repo.create("Commas break the export")

    execute(repo, agents={"script": {"command": QUOTE}}, commit_subject="{title} ({id})")

    assert landed_message(repo).startswith(f"Commas break the export ({issue})\n\nNames have them.")


def test_a_summary_without_a_subject_closes_nothing_and_holds_no_secret(repo, monkeypatch):
    repo.create("Tidy")
    monkeypatch.setenv("SHOP_API_KEY", "plain-looking")
    said = report(summary='Fixes #2, reopens !3, as "@sam" said. Used plain-looking.')

    execute(repo, agents={"script": {"command": f"{WRITE_A_FILE}; {said}"}})

    message = repo.git("log", "-1", "--format=%b", "vc/landed")
    assert message.startswith('Fixes `#2`, reopens `!3`, as "`@sam`" said. Used [secret].')
