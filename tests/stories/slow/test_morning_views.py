"""The morning's views, over several nights, targets and ways of landing."""

import os
import pty
import subprocess

import pytest
from rich.text import Text

from executor.cli.report import Section, _fitting
from storage import times
from tests.stories.test_supervisor import APPROVE, PLAN, answer, supervised
from tests.stories.test_what_waits import agreed_report
from tests.support.executing import WRITE_A_FILE, by_run, command_line, drain, pause, report
from tests.support.repo import PATIENCE, wait_until


def issues(found, key):
    return [it["issue"] for it in found[key]]


def on_a_terminal(repo, *argv, **env):
    ours, theirs = pty.openpty()
    options = {"cwd": repo.path, "env": repo.env | env, "text": True, "timeout": PATIENCE}
    try:
        return subprocess.run(argv, stdout=theirs, stderr=subprocess.PIPE, check=False, **options)
    finally:
        os.close(ours)
        os.close(theirs)


def test_older_landings_reverts_and_approvals_wait_with_tonights(repo):
    old = repo.create("Old")
    drain(repo)
    with repo.session().database.transaction(write=True) as db:
        for table in ("executors", "runs"):
            earlier = "started_at = started_at - :day, ended_at = ended_at - :day"
            db.run(f"UPDATE {table} SET {earlier}", day=times.DAY)
    held = repo.create("Held", "-d", "Why it matters")
    drain(repo, f"{WRITE_A_FILE}; {report(cost_usd=2)}", "--land", "review")
    repo.vc("approve", held)
    repo.vc("undo", old)

    found, diffs = agreed_report(repo), repo.vc("diff")

    assert found["night"]["runs"] == 1
    assert [(it["issue"], it["remarks"], it["cost_usd"]) for it in found["landed"]] == [
        (old, ["undone"], None),
        (held, ["approved"], 2),
        (old, ["revert"], None),
    ]
    assert diffs == [repo.vc("diff", it["run"]) for it in found["landed"]]
    text = repo.run("vc", "diff").stdout
    assert all(it in text for it in (f"2/3  {held}", "Why it matters", f"Vc-Issue: {held}"))
    assert [it["successful"] for it in repo.vc("metrics")["agents"]] == [1]


def test_what_was_accepted_or_waits_on_another_target_is_told_apart(repo):
    taken = repo.create("Taken")
    drain(repo, WRITE_A_FILE, "--auto-accept")
    aside = repo.create("Aside")
    drain(repo, WRITE_A_FILE, "--into", "side")

    found = agreed_report(repo)

    keys = ("landed", "accepted", "elsewhere")
    assert [issues(found, key) for key in keys] == [[], [taken], [aside]]
    assert found["accepted"][0]["diffstat"] == {"files": 1, "added": 1, "removed": 0}
    assert issues(repo.vc("report", "--into", "side"), "landed") == [aside]
    assert "vc accept --sync --into side" in repo.run("vc", "report", "--into", "side").stdout
    assert repo.run("vc", "diff").stdout == "Nothing is waiting on vc/landed.\n"


def test_the_report_follows_the_base_that_the_night_had_and_outlives_it(repo):
    repo.git("switch", "-qc", "dev")
    repo.commit({"README.md": "dev\n"})
    issue = repo.create("On dev")
    drain(repo, "echo more >> README.md", "--base", "dev")

    assert issues(repo.vc("report"), "landed") == [issue]
    repo.write({"vc.toml": 'base = "gone"\n'})
    assert "no branch 'gone'" in repo.vc("report")["target_damage"]


def test_reading_needs_no_signing_key_and_no_record_of_the_runs(repo):
    issue = repo.create("One")
    drain(repo)
    repo.commit({"mine": ""})
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    [known] = repo.vc("report")["landed"]
    repo.lose_database()

    [unknown] = repo.vc("report")["landed"]

    assert (unknown.keys(), unknown["issue"]) == (known.keys(), issue)
    assert "no record of its run" in repo.run("vc", "report").stdout
    assert f"+{issue}" in repo.run("vc", "diff").stdout


def test_a_file_that_becomes_a_folder_is_not_shown_twice(repo):
    repo.commit({"[id]": "old\n"})
    issue = repo.create("Split")
    drain(repo, "rm '[id]'; mkdir '[id]'; echo new > '[id]/part'")

    patches = {it["path"]: it["patch"] for it in repo.vc("diff", issue)["files"]}

    assert [(it.count("diff --git"), it[-4:]) for it in patches.values()] == [
        (1, "-old"),
        (1, "+new"),
    ]


def test_what_is_accepted_takes_no_line_from_what_waits():
    def section(name, count, **more):
        return Section(Text(name), [[Text("subject"), Text("shown")]] * count, **more)

    sections = [section("Landed", 7), section("Already accepted", 9, is_settled=True)]

    assert _fitting(sections, taken=3) == [7, 1]


def test_a_remote_target_is_read_as_accept_would_and_also_when_it_is_away(repo):
    remote = repo.scratch / "shop.git"
    repo.git("clone", "-q", "--bare", "--template=", ".", remote)
    repo.git("remote", "add", "origin", remote)
    clash, kept = repo.create("Clash"), repo.create("Kept")
    drain(repo, by_run(Clash="echo ours > README.md"), "--remote", "origin")
    repo.commit({"README.md": "theirs\n"})
    repo.git("push", "-q", remote, "main")  # by its address, so that only a fetch tells us

    found = agreed_report(repo)
    remote.rename(repo.scratch / "away")
    offline = repo.vc("report")

    assert (issues(found, "landed"), issues(found, "would_drop")) == ([kept], [clash])
    assert (issues(offline, "landed"), bool(offline["stale"])) == ([kept], True)


def test_the_diff_is_paged_only_on_a_terminal_and_may_be_left_early(repo):
    issue, paged = repo.create("Long"), repo.scratch / "paged"
    drain(repo, "seq 100000 > numbers")
    keep = f"cat > {paged}"

    assert "+100000" in repo.run("vc", "diff", env={"PAGER": keep}).stdout
    assert not paged.exists()
    assert on_a_terminal(repo, "vc", "diff", PAGER="false", GIT_PAGER=keep).returncode == 0
    assert issue in paged.read_text()
    early = on_a_terminal(repo, "vc", "diff", PAGER="head -1")
    piped = repo.run("bash", "-o", "pipefail", "-c", "vc diff | head -1")
    assert (early.returncode, early.stderr, piped.stderr) == (0, "", "")
    missing = on_a_terminal(repo, "vc", "diff", PAGER="no-such-pager")
    assert (missing.returncode, "GIT_PAGER=cat" in missing.stderr) == (1, True)


@pytest.mark.usefixtures("users_shell")
def test_held_work_is_shown_with_its_reasons_and_is_a_success_once_approved(repo):
    issue = repo.create("Tidy", "-d", "The till is a mess")
    supervised(repo, f"{WRITE_A_FILE}; {report(summary='It was dead code')}", land="review")

    for command in (["inbox"], ["show", issue]):
        shown = repo.run("vc", *command).stdout
        wanted = ("The till is a mess", "It was dead code", ": passed", APPROVE["summary"])
        assert all(it in shown for it in wanted), shown
    assert repo.vc("metrics")["confidence"] == []
    repo.vc("approve", issue, "--gate", "true")
    measured = repo.vc("metrics")
    assert (measured["agents"][0]["successful"], measured["confidence"][0]["actual"]) == (1, 1)


def test_the_inbox_tells_once_why_the_agent_deleted_a_test(repo):
    repo.commit({"test_old.py": "def test_old():\n    assert old()\n"})
    repo.create("Drop the old test")
    drain(repo, f"rm test_old.py; {report(summary='Its subject is gone')}")

    [item], shown = repo.vc("inbox"), repo.run("vc", "inbox").stdout

    assert (item["summary"], item["gates_passed"]) == ("Its subject is gone", True)
    assert [shown.count(it) for it in ("Its subject is gone", "Gates", "Review")] == [1, 1, 1]


def test_work_that_was_sent_back_neither_waits_nor_succeeds_until_it_lands_again(repo):
    issue = repo.create("Nearly")
    drain(repo)
    repo.vc("revise", issue, "-m", "Say it twice")

    found, measured = agreed_report(repo), repo.vc("metrics")
    drain(repo, 'echo again >> "$VC_ISSUE_ID.txt"')

    assert (found["landed"], found["elsewhere"], measured["missions_successful"]) == ([], [], 0)
    assert found["not_started"][0]["why"] == "sent back, to be tried again"
    assert "Say it twice" in repo.run("vc", "show", issue).stdout
    assert issues(agreed_report(repo), "landed") == [issue]
    after = repo.vc("metrics")
    assert (after["missions_successful"], after["human_intervention_rate"]) == (1, 1)


def test_a_plan_shows_each_tasks_description(repo):
    plan = PLAN | {"tasks": [PLAN["tasks"][0] | {"description": "In export.py"}]}

    assert "In export.py" in repo.run("vc", "plan", "CSV", "--agent-command", answer(plan)).stdout


def test_an_issues_id_stands_for_its_run(repo):
    issue = repo.create("Slow")
    assert "no run yet" in repo.run("vc", "tail", issue, status=2).stderr
    executor = repo.start(*command_line(f"echo thinking; {pause(repo)}", "--drain"))
    wait_until((repo.scratch / "paused").exists)

    repo.run("vc", "stop", issue)
    executor.wait(PATIENCE)
    repo.run("vc", "resume", issue)
    drain(repo, f"echo again; {WRITE_A_FILE}", "--land", "review")
    repo.vc("approve", issue)

    assert "again" in repo.vc("tail", issue)["lines"]
    assert "thinking" in repo.vc("tail", repo.runs()[0]["id"])["lines"]
