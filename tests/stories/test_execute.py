import json
import signal

import pytest

from tests.support.executing import (
    WRITE_A_FILE,
    assert_nothing_left_behind,
    by_run,
    command_line,
    drain,
    endings,
    report,
)
from tests.support.repo import wait_until


def test_a_ready_issue_becomes_one_tested_commit_on_the_target(repo):
    issue = repo.create("Add a price list")
    start = repo.git("rev-parse", "HEAD")
    agent = "echo 1 > a.txt; git add a.txt; git commit -qm First; echo 2 > b.txt\n" + report(
        summary="List the prices", cost_usd=0.25
    )

    output = drain(repo, agent, gate=f"git rev-parse HEAD >> {repo.scratch}/gated").stdout

    [run] = repo.vc("runs", "--issue", issue)
    assert (run["outcome"], run["cost_usd"], run["saved_ref"]) == ("landed", 0.25, None)
    assert repo.git("rev-list", "main..vc/landed") == run["commit"]
    assert (repo.scratch / "gated").read_text().split() == [start, run["commit"]]
    assert repo.git("log", "-1", "--format=%B", "vc/landed") == (
        f"Add a price list ({issue})\n\nList the prices\n\n"
        f"Vc-Issue: {issue}\nVc-Run: {run['id']}\nVc-Agent: command"
    )
    assert repo.git("diff", "--name-only", "main", "vc/landed").split() == ["a.txt", "b.txt"]
    assert repo.git("rev-parse", "HEAD") == start
    assert repo.git("status", "--porcelain") == "?? .beads/"
    [line] = repo.issue_file.read_text().splitlines()
    assert json.loads(line)["status"] == "closed"
    assert "vc/landed" in json.loads(line)["close_reason"]
    assert output.strip().endswith("1 landing waiting on vc/landed: vc accept")


def test_issues_land_by_priority_and_age_but_after_their_blockers(repo):
    old, new = repo.create("Old"), repo.create("New")
    last = repo.create("Last", "-p", "4")
    urgent = repo.create("Urgent", "-p", "0", "--deps", new)

    drain(repo)

    assert [run["issue"] for run in repo.runs()] == [old, new, urgent, last]


def test_a_dry_run_gives_the_order_and_the_reasons_and_changes_nothing(repo):
    epic = repo.create("Epic", "-t", "epic")
    parent = repo.create("Parent")
    child = repo.create("Child", "--parent", parent)
    theirs = repo.create("Theirs", "-a", "someone")
    untriaged = repo.create("Untriaged", "-l", "no-auto-claim")
    waiting = repo.create("Waiting", "--deps", child)
    inherited = repo.create("Inherited", "-a", "ai-supervisor", "-p", "1")
    before = repo.issue_file.read_bytes(), repo.git("for-each-ref")

    plan = repo.vc(*command_line("true", "--dry-run")[1:])

    assert plan["order"] == [inherited, child]
    assert {it["id"]: it["reason"] for it in plan["skipped"]} == {
        epic: "an epic",
        parent: "has open children",
        theirs: "assigned to someone else",
        untriaged: "labelled no-auto-claim",
        waiting: f"waits for {child}",
    }
    assert (repo.issue_file.read_bytes(), repo.git("for-each-ref")) == before
    assert repo.runs() == []


def test_once_and_the_filters_limit_what_is_taken(repo):
    first, _, named = repo.create("First"), repo.create("Second"), repo.create("Named")
    labelled = repo.create("Labelled", "-l", "Prüfen")
    epic = repo.create("Epic", "-t", "epic")
    child = repo.create("Child", "--parent", epic)

    for flags in (["--issue", named], ["--label", "PRÜFEN"], ["--epic", epic], ["--once"]):
        drain(repo, WRITE_A_FILE, *flags)

    assert [run["issue"] for run in repo.runs()] == [named, labelled, child, first]


def test_an_issue_that_vc_has_run_keeps_its_id(repo):
    issue = repo.create("Done")
    drain(repo, WRITE_A_FILE)

    refusal = repo.run("bd", "rename", issue, f"{issue}x", status=1).stderr

    assert f"bd supersede {issue} --with ID" in refusal
    assert repo.show(issue)["status"] == "closed"


def test_with_no_flag_it_waits_for_new_work(repo):
    executor = repo.start(*command_line(WRITE_A_FILE, "--json"))
    assert json.loads(executor.stdout.readline())["kind"] == "waiting"

    issue = repo.create("Late")
    wait_until(lambda: repo.show(issue)["status"] == "closed")
    executor.terminate()

    assert executor.wait() == 143
    assert endings(repo) == [("landed", None)]


def test_a_failed_gate_goes_back_to_the_agent_and_its_files_never_land(repo):
    repo.commit({"price.py": "TAX = 20\n"})
    repo.create("Tidy price.py")
    agent = f"""
        if [ $VC_PHASE = work ]; then echo 'TAX = 0' > price.py; exit; fi
        cat > {repo.scratch}/prompt; echo 'TAX = 20  # per cent' > price.py"""

    drain(repo, agent, gate="touch litter; grep -q 'TAX = 20' price.py || ! echo Wrong $((6*7))")

    assert endings(repo) == [("landed", None)]
    assert "Wrong 42" in (repo.scratch / "prompt").read_text()
    assert repo.git("diff", "--name-only", "main", "vc/landed") == "price.py"


def test_work_that_fails_a_gate_is_kept_but_never_lands(repo):
    repo.commit({"price.py": "TAX = 20\n"})
    issue = repo.create("Tidy price.py")
    agent = f"echo 'TAX = 0' > price.py; echo $VC_PHASE >> {repo.scratch}/phases"

    drain(repo, agent, "--once", gate="grep -q 'TAX = 20' price.py")

    [run] = repo.runs()
    assert (run["outcome"], run["cause"], run["commit"]) == ("failed", "gate", None)
    assert (repo.scratch / "phases").read_text().split() == ["work", "repair", "repair"]
    assert repo.git("show", "vc/landed:price.py") == "TAX = 20"
    assert repo.git("show", f"{run['saved_ref']}:price.py") == "TAX = 0"
    assert repo.show(issue)["status"] == "open"


def test_an_ignored_file_that_the_agent_made_cannot_help_a_gate_pass(repo):
    repo.commit({".gitignore": "local.py\n"})
    repo.create("Use a helper")

    gate = "test ! -e app.py || test -e local.py"
    drain(repo, "touch app.py local.py", "--once", "--repairs", "0", gate=gate)

    assert endings(repo) == [("failed", "gate")]


def test_attempts_are_counted_across_routes_and_restarts_until_a_person_retries(repo):
    hopeless, easy = repo.create("Hopeless"), repo.create("Easy")
    agent = by_run(
        Hopeless_1="echo 'No such library' >&2; exit 3",
        Hopeless_2='echo "{" > "$VC_REPORT_FILE"',
        Hopeless_3="true",
        Hopeless_4=f"cat > {repo.scratch}/prompt; exit 1",
    )

    for flags in (["--once"], ["--once"], [], []):
        drain(repo, agent, *flags)

    causes = [cause for _, cause in endings(repo, hopeless)]
    assert causes == ["agent_error", "invalid_report", "no_change"]
    parked = repo.show(hopeless)
    assert (parked["status"], parked["labels"]) == ("blocked", ["needs-human"])
    assert repo.show(easy)["status"] == "closed"

    repo.vc("retry", hopeless)
    drain(repo, agent)

    assert endings(repo, hopeless)[3:] == [("failed", "agent_error"), ("landed", None)]
    assert "No such library" in (repo.scratch / "prompt").read_text()


def test_the_prompt_gives_the_issue_its_parent_and_what_its_blockers_did(repo):
    epic = repo.create("Checkout", "-t", "epic", "-d", "Let people pay")
    first = repo.create("Cart", "--parent", epic)
    repo.create("Pay", "--parent", epic, "--deps", first, "--acceptance", "Cards are charged")
    agent = by_run(
        Cart=f"touch cart; {report(summary='Added cart.total()')}",
        Pay=f"cat > {repo.scratch}/prompt; touch pay",
    )

    drain(repo, agent)

    prompt = (repo.scratch / "prompt").read_text()
    for fact in ("Cards are charged", "Let people pay", "Added cart.total()"):
        assert fact in prompt


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_saves_the_work_and_the_next_run_carries_on_from_it(repo, number, status):
    issue = repo.create("Slow")
    agent = by_run(
        Slow_1=f"echo half > work.txt; setsid sleep 300 & touch {repo.scratch}/started; sleep 300",
        Slow_2="echo rest >> work.txt",
    )
    executor = repo.start(*command_line(agent))
    wait_until((repo.scratch / "started").exists)

    executor.send_signal(number)
    _, errors = executor.communicate()

    assert (executor.returncode, errors) == (status, "")
    assert endings(repo) == [("interrupted", "stopped")]
    assert repo.show(issue)["status"] == "open"
    assert_nothing_left_behind(repo)
    drain(repo, agent, "--max-attempts", "1")
    assert repo.git("show", "vc/landed:work.txt").split() == ["half", "rest"]


def test_two_executors_never_claim_the_same_issue(repo):
    issues = [repo.create(f"Issue {number}") for number in range(6)]

    executors = [repo.start(*command_line(WRITE_A_FILE, "--drain")) for _ in range(2)]

    assert [executor.wait() for executor in executors] == [0, 0]
    assert sorted(run["issue"] for run in repo.runs()) == sorted(issues)
    assert repo.git("rev-list", "--count", "main..vc/landed") == "6"
    assert_nothing_left_behind(repo)


def test_a_huge_issue_and_a_flood_of_bad_bytes_do_no_harm(repo):
    line = {"id": "shop-1", "title": "Huge", "description": "word " * 60_000, "priority": 2}
    repo.issue_file.write_text(json.dumps(line) + "\n")
    flood = "head -c 5000000 /dev/zero | tr '\\0' x; printf '\\377\\376\\n'"

    drain(repo, f"{flood}; wc -c > size")

    assert int(repo.git("show", "vc/landed:size")) > 300_000


def test_text_from_issues_and_agents_stays_text(repo):
    repo.write({"vc.toml": 'commit_subject = "{kind}: {title}"\n'})
    title = "--amend $(touch pwned) `touch pwned` [red]{id} \x1b]0;x\x07"
    repo.run("bd", "create", "-t", "bug", "--", title)

    output = drain(repo, f"touch fix; {report(summary='Done' + chr(10) * 2 + 'Vc-Run: r-forged')}")

    assert "\x1b" not in output.stdout
    assert "[red]{id}" in output.stdout
    message = repo.git("log", "-1", "--format=%B", "vc/landed")
    assert message.startswith("fix: --amend $(touch pwned) `touch pwned` [red]{id}")
    assert message.count("Vc-Run:") == 1
    assert repo.git("diff", "--name-only", "main", "vc/landed") == "fix"


def test_without_gates_work_is_marked_unverified(repo):
    issue = repo.create("Anything")

    drain(repo, WRITE_A_FILE, "--no-gates", gate=None)

    assert repo.runs()[0]["verified"] is False
    assert "unverified" in repo.show(issue)["close_reason"]
    assert "unverified" in repo.git("log", "-1", "vc/landed")
    assert repo.vc("metrics")["gate_pass_rate"] is None


def test_the_metrics_count_what_happened(repo):
    for title in ("Good", "Bad", "Unclear", "Fine"):
        repo.create(title)
    agent = by_run(
        Good=f"touch good; {report('completed', 'Did it', 'Another thing', cost_usd=0.5)}",
        Bad=f"touch bad; {report(cost_usd=0.25)}",
        Unclear=report("question", "Which?"),
    )

    drain(repo, agent, "--repairs", "0", "--max-attempts", "2", gate="test ! -e bad")

    measured = repo.vc("metrics")
    assert measured.pop("longest_autonomous_run_s") > 0
    expected = {
        "missions_total": 4,
        "missions_successful": 2,
        "runs_total": 5,
        "gate_pass_rate": 0.5,
        "human_intervention_rate": 0.5,
        "convergence": 0.5,
        "cost_usd": 1.0,
        "strays_found": 0,
    }
    assert {key: measured[key] for key in expected} == expected
    assert "50%" in repo.run("vc", "metrics").stdout


def test_an_executor_for_named_issues_ends_when_they_are_closed(repo):
    named = repo.create("Named")
    repo.create("Other")

    repo.run(*command_line(WRITE_A_FILE, "--issue", named))

    assert endings(repo) == [("landed", None)]
