"""Reading what a night did: `vc report`, `vc inbox`, `vc show` and `vc diff`."""

import shutil

import pytest

from storage import times
from storage.ledger import events
from tests.support.executing import by_run, command_line, drain, pause, report
from tests.support.repo import Repo, wait_until

CHECK = 'test ! -e bad || { echo "bad is there"; exit 1; }\n[ ! -e tests/t ] || test -e fixed\n'
HOSTILE = "Unclear [red]\x1b]0;title\x07 $(touch pwned)"
AGENT = by_run(
    Fix="mkdir tests; echo 1 > tests/t; echo 1 > fixed; "
    + report("completed", "Fixed it", "More to do", cost_usd=0.5),
    Bad=f"touch bad; {report(cost_usd=0.25)}",
    Unclear=report("question", "Which \x1b[2Jone?"),
    Loosen="echo true >> check.sh; echo 1 > tests/u; printf '\\377\\n' > '*'; printf '\\0' > blob",
)


@pytest.fixture(scope="module")
def night(tmp_path_factory, template, commands):
    repo = Repo(tmp_path_factory.mktemp("night") / "shop", commands)
    shutil.copytree(template, repo.path, dirs_exist_ok=True)
    repo.commit({"check.sh": CHECK, "vc.toml": "max_cost = 5\n"})
    repo.fix = repo.create("Fix the till", "--type", "bug")
    repo.bad, repo.unclear = repo.create("Bad idea"), repo.create(HOSTILE)
    repo.loosen = repo.create("Loosen the gate")
    repo.later = repo.create("Later", "--deps", repo.bad)
    drain(repo, AGENT, "--repairs", "0", "--max-attempts", "2", gate="sh check.sh")
    return repo


def test_the_report_tells_what_landed_what_it_cost_and_what_is_left(night):
    found = night.vc("report")

    assert found["night"]["stop_reason"] == "Nothing is left that vc may take."
    assert (found["night"]["cost_usd"], found["night"]["max_cost_usd"]) == (1.0, 5)
    assert 0 < found["night"]["waiting_s"] < found["night"]["seconds"]
    [landed] = found["landed"]
    assert (landed["issue"], landed["cost_usd"], landed["proven"]) == (night.fix, 0.5, True)
    assert landed["diffstat"] == {"files": 2, "added": 2, "removed": 0}
    assert found["to_accept"] == 1
    assert [item["title"] for item in found["proposed"]] == ["More to do"]
    assert found["not_started"] == [
        {"issue": night.later, "title": "Later", "why": f"waits for {night.bad}"}
    ]


def test_the_inbox_offers_the_commands_that_suit_each_item(night):
    items = night.vc("inbox")

    [proposal] = night.vc("triage")
    assert [(item["kind"], item["commands"][0]) for item in items] == [
        ("failed", f"vc retry {night.bad}"),
        ("question", f"vc retry {night.unclear} -m 'ANSWER'"),
        ("held", f"vc approve {night.loosen}"),
        ("proposal", f"vc triage --accept {proposal['id']}"),
    ]


def test_show_gives_every_attempt_with_the_end_of_its_gates_log(night):
    attempts = night.vc("show", night.bad)["attempts"]

    assert [(it["cause"], it["cost_usd"]) for it in attempts] == [("gate", 0.25)] * 2
    assert attempts[0]["gates"][0]["log_end"] == "bad is there"
    alone = night.run("vc", "show", attempts[1]["id"]).stdout
    assert attempts[1]["saved_ref"] in alone
    assert "bad is there" in alone
    assert "Attempt 1" not in alone


def test_a_gate_run_without_the_fix_is_no_verdict_even_after_expiry(night):
    with night.session().database.transaction(write=True) as db:
        events.expire(db, times.now())

    [attempt] = night.vc("show", night.fix)["attempts"]

    results = [(it["result"], it["verdict"], it["remark"]) for it in attempt["gates"]]
    assert sorted(results) == [("failed", False, "without the fix"), ("passed", True, None)]


def test_the_diff_puts_gates_and_tests_first(night):
    files = night.vc("diff", night.loosen)["files"]

    assert [(it["path"], it["kind"], it["added"]) for it in files] == [
        ("check.sh", "gate", 1),
        ("tests/u", "test", 1),
        ("*", "code", 1),
        ("blob", "code", None),
    ]
    assert files[2]["patch"].endswith("@@ -0,0 +1 @@\n+\ufffd")
    assert "+++ b/fixed" in night.run("vc", "diff", night.fix).stdout


def test_other_peoples_text_stays_text(night):
    for command in (["report"], ["inbox"], ["show", night.unclear]):
        output = night.run("vc", *command).stdout

        assert "Unclear [red]" in output
        assert "\x1b" not in output


def test_an_unknown_run_and_a_run_without_work_are_explained(night):
    assert "no run 'r-none'" in night.run("vc", "show", "r-none", status=2).stderr
    assert "no landed or saved work" in night.run("vc", "diff", night.unclear, status=1).stderr


def test_a_long_report_fits_a_screen_and_says_what_it_left_out(repo):
    assert repo.run("vc", "inbox").stdout == "Nothing waits for you.\n"
    for number in range(30):
        repo.create(f"Issue {number} " + "with a long title " * 9)

    lines = repo.run("vc", "report", env={"COLUMNS": "80"}).stdout.splitlines()

    assert lines[0].startswith("No executor has run yet")
    assert lines[2] == "Not started (30)  10 more with --all"
    assert len(lines) == 23
    assert all(line.endswith("ready, not reached") for line in lines[3:])
    assert "Issue 29" in repo.run("vc", "report", "--all").stdout


def test_the_report_tells_a_live_executor_from_a_dead_one_and_covers_its_successor(repo):
    issue = repo.create("Slow")
    executor = repo.start(*command_line(pause(repo), "--drain"))
    wait_until((repo.scratch / "paused").exists)
    live = repo.vc("report")
    executor.kill()
    executor.wait()

    dead = repo.vc("report")["night"]
    drain(repo)
    after = repo.vc("report")["night"]

    assert (live["night"]["alive"], live["running"][0]["issue"]) == (True, issue)
    assert not dead["alive"]
    assert "died" in dead["stop_reason"]
    assert (after["restarts"], after["outcomes"]) == (1, {"interrupted": 1, "landed": 1})


def test_an_undo_and_a_takeover_show_in_the_report_and_the_metrics(repo):
    issue = repo.create("Regretted")
    drain(repo)

    repo.run("vc", "undo", issue, "--gate", "true")
    found, measured = repo.vc("report"), repo.vc("metrics")
    repo.run("vc", "takeover", issue, "--gate", "true")

    assert [it["remarks"] for it in found["landed"]] == [["undone"], ["revert"]]
    assert [it["kind"] for it in found["needs_you"]] == ["undone"]
    assert (measured["missions_successful"], measured["human_intervention_rate"]) == (0, 1)
    assert [it["commands"][0] for it in repo.vc("inbox")] == [f"vc submit {issue}"]
