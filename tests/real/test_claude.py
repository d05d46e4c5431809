"""The real Claude Code, with only its model scripted."""

import json

import pytest

from tests.real.agents.scripts import SUPERVISION, query, report, shell, when
from tests.support.executing import assert_nothing_left_behind, blocker, endings
from tests.support.scripted_model import TOKENS_IN, TOKENS_OUT

pytestmark = pytest.mark.usefixtures("claude")


def drain(repo, gate="true", status=0):
    done = repo.run("vc", "execute", "--drain", "--agent", "claude", "--gate", gate, status=status)
    assert_nothing_left_behind(repo)
    return done


def line_of(repo, issue_id):
    lines = repo.issue_file.read_text().splitlines()
    return next(line for line in lines if json.loads(line)["id"] == issue_id)


def test_a_blocker_that_matches_a_closed_issue_is_filed_anew_and_worked_on_first(repo, model):
    old = repo.create("Fix the tax rate")
    repo.bd("close", old, "--reason", "Set it to 20")
    closed_line = line_of(repo, old)
    totals, other = repo.create("Show totals", "-p", "1"), repo.create("Greet", "-p", "1")
    twice = blocker("fix the TAX rate!"), blocker("Fix the tax rate")
    model.set_rules(
        [
            *SUPERVISION,
            when("Attempt 1: blocked", shell("cp tax.txt totals.txt"), report("Show the totals")),
            when(f"# Issue {totals}", report("The tax rate is missing", "blocked", *twice)),
            when(f"# Issue {other}", shell("echo Hello > greeting.txt"), report("Say hello")),
            when(": fix the TAX rate!", shell("echo 20 > tax.txt"), report("Restore the rate")),
        ]
    )

    drain(repo)

    [regression] = {it["id"] for it in repo.bd("list", "--all")} - {old, totals, other}
    assert [(run["issue"], run["outcome"]) for run in repo.runs()] == [
        (totals, "blocked"),
        (regression, "landed"),
        (totals, "landed"),
        (other, "landed"),
    ]
    assert line_of(repo, old) == closed_line
    edges = json.loads(line_of(repo, regression))["dependencies"]
    assert {it["depends_on_id"]: it["type"] for it in edges} == {
        old: "related",
        totals: "discovered-from",
    }
    assert repo.git("show", "vc/landed:totals.txt") == "20"
    assert query(repo, "SELECT status, closed_at IS NOT NULL FROM issues") == [("closed", 1)] * 4
    assert query(repo, "PRAGMA integrity_check") == [("ok",)]
    assert query(repo, "PRAGMA foreign_key_check") == []


def test_a_repair_resumes_the_session_and_its_cost_is_counted_once(repo, model):
    repo.commit({"price.py": "TAX = 20\n"})
    repo.create("Explain the tax")
    model.set_rules(
        [
            *SUPERVISION,
            when("cannot land yet", shell("echo 'TAX = 20  # %' > price.py"), report("Explain")),
            when("Explain the tax", shell("echo 'TAX = 0  # %' > price.py"), report("Broke it")),
        ]
    )

    drain(repo, gate="grep -q 'TAX = 20' price.py")

    assert endings(repo) == [("landed", None)]
    assert repo.git("show", "vc/landed:price.py") == "TAX = 20  # %"
    assert "Broke it" in json.dumps(model.requests[-2]["body"]["messages"])
    columns = "session_id, input_tokens, output_tokens, cost_usd"
    assess, work, repair, review = query(repo, f"SELECT {columns} FROM agent_calls")
    assert len(model.requests) == 6
    assert work[:3] == repair[:3] == (work[0], 2 * TOKENS_IN, 2 * TOKENS_OUT)
    assert repo.runs()[0]["cost_usd"] == pytest.approx(assess[3] + 2 * work[3] + review[3])
    assert work[3] > 0


def test_a_refused_key_stops_the_executor_and_leaves_the_issue_open(repo, model):
    issue = repo.create("Anything")
    model.set_rules([when("Anything", {"http": 401})])
    del repo.env["CLAUDE_CODE_MAX_RETRIES"]

    done = drain(repo, status=1)

    assert "not logged in" in done.stderr
    assert endings(repo) == [("interrupted", "login")]
    assert repo.show(issue)["status"] == "open"


def test_the_demo_gives_the_same_project_to_claude(folder, model):
    def fix(rule, file):
        return shell(f'"$PYTHON" -m ruff check --fix --select {rule} shop/{file}'), report("Tidy")

    keep = "git checkout HEAD shop; sed -i '1s/$/  # noqa: F401/' shop/checkout.py"
    model.set_rules(
        [
            *SUPERVISION,
            when("cannot land yet", shell(keep), report("Keep the import that registers coupons")),
            when("# Issue shop-1", *fix("I001", "cart.py")),
            when("# Issue shop-2", *fix("F401", "cart.py")),
            when("# Issue shop-3", *fix("F401", "checkout.py")),
            when("# Issue shop-4", *fix("UP032", "receipt.py")),
        ]
    )

    folder.run("vc", "demo", "--agent", "claude", "--dir", folder.path)

    assert [(run["agent"], run["outcome"]) for run in folder.runs()] == [("claude", "landed")] * 4
    assert "coupons  # noqa" in folder.git("show", "vc/landed:shop/checkout.py")
    assert "FAIL: test_a_coupon_halves_the_total" in json.dumps(model.requests)
    assert_nothing_left_behind(folder)
