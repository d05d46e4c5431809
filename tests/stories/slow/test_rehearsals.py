"""`vc rehearse`: what an agent can reach, limits, endings and unusual repositories."""

import shutil
import signal

import pytest

from executor.sandbox.bubblewrap import why_unavailable
from tests.support.executing import pause, report, sandbox_processes
from tests.support.rehearsing import (
    GATE,
    SOLVE,
    arguments,
    files_of,
    open_shop,
    price,
    rehearse,
    verdicts,
)
from tests.support.repo import wait_until

PYTEST = "python -m pytest -q -p no:cacheprovider"


@pytest.fixture
def shop(repo):
    open_shop(repo)
    price(repo, "tea", 3)
    return repo


@pytest.mark.skipif(bool(why_unavailable()), reason="needs bubblewrap")
def test_a_confined_agent_finds_nothing_later_but_keeps_its_tools(repo):
    open_shop(repo)
    commit = price(repo, "tea", 3, **{"later.txt": "THE-ANSWER"})
    repo.git("worktree", "add", "-q", repo.scratch / "linked")
    seen, script = repo.scratch / "seen", repo.path / "tools/agent.sh"
    look = f"""{{
        cat - "$VC_ISSUE_FILE" {repo.path}/later.txt {repo.scratch}/linked/later.txt; env
        git cat-file --batch-all-objects --batch; git -C {repo.path} log; git remote -v
        grep -rh THE-ANSWE. {repo.home}
    }} > {seen}"""
    repo.write({"tools/agent.sh": f"{look}\n{SOLVE}"})

    assert verdicts(rehearse(repo, str(script))) == ["right"]

    text = seen.read_text(errors="replace")
    assert "A shop" in text
    assert "THE-ANSWER" not in text
    assert commit[:8] not in text


def test_no_tracker_or_database_of_the_users_is_reached(repo):
    repo.create("An issue that is in the history")
    open_shop(repo)
    repo.commit({".beads/issues.jsonl": repo.issue_file.read_text()})
    price(repo, "tea", 3)
    aimed = {"BEADS_DIR": str(repo.path / ".beads"), "VC_DATABASE_URL": "not an address"}
    repo.write({"vc.toml": 'remote = "absent"\n[sandbox]\npass_env = "*"\n'})
    before, listed = files_of(repo), repo.scratch / "listed"

    agent = f"bd list > {listed}; bd create Another\n{SOLVE}"
    found = rehearse(repo, agent, "--confine=none", env=aimed)

    assert [(case["verdict"], case["runs"]) for case in found["cases"]] == [("right", 1)]
    assert "Set tea" in listed.read_text()
    assert "history" not in listed.read_text()
    assert files_of(repo) == before


def test_todays_settings_scripts_and_ignored_files_serve_a_past_that_had_none(shop):
    shutil.rmtree(shop.path / ".beads")
    settings = f"""
        gates = [{{ name = "test", run = '[ -e made ] && {GATE}' }}]
        agents.mine.command = "./agent.sh"
        sandbox = {{ copy = ".env", setup = "cp .env made" }}"""
    shop.commit({"vc.toml": settings, "agent.sh": SOLVE, ".gitignore": ".env\n"})
    shop.write({".env": "KEY=1\n"})

    assert verdicts(shop.vc("rehearse")) == ["right"]
    assert not (shop.path / ".beads").exists()


def test_a_submodule_is_there_as_it_was(repo):
    library = repo.scratch / "library"
    repo.git("clone", "-q", repo.path, library)
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
    open_shop(repo)
    price(repo, "tea", 3)
    repo.git("-C", "lib", "commit", "-q", "--allow-empty", "-m", "Later")
    agent = f"git -C lib cat-file --batch-all-objects --batch | grep -a Later && exit 1\n{SOLVE}"

    assert verdicts(rehearse(repo, agent, gate=f"grep -q shop lib/README.md && {GATE}")) == [
        "right"
    ]


def test_a_hostile_message_stays_text(repo):
    open_shop(repo)
    owned = repo.scratch / "owned"
    price(repo, "tea", 3, f"--help $(touch {owned}) \x1b[2J[red]{'long ' * 200}\n\n`touch {owned}`")

    done = repo.run("vc", *arguments("echo tea=3 > tea.sh"))

    assert "1 right, 0 wrong, 0 not landed" in done.stdout
    assert "\x1b" not in done.stdout
    assert not owned.exists()


def test_two_agents_are_compared_until_the_money_is_spent(shop):
    price(shop, "jam", 2)
    paid = report(cost_usd=1)
    other = ("--agent-command", f"touch other.sh; {paid}")

    found = rehearse(shop, SOLVE + paid, *other, "--max-cost=2.5")

    assert verdicts(found) == ["right", "wrong", "right"]
    totals = [(it["right"], it["wrong"], it["cost_usd"]) for it in found["agents"]]
    assert totals == [(2, 0, 2), (0, 1, 1)]
    assert found["ended_early"] == "Spent $3.00, and the limit is $2.50."


def test_a_last_case_that_the_money_cuts_short_is_said_to_be(shop):
    agent = f"echo tea=1 > tea.sh; {report('partial', cost_usd=1)}"

    found = rehearse(shop, agent, "--max-cost=0.5", "--max-attempts=3", "--into=night")

    assert [case["runs"] for case in found["cases"]] == [1]
    assert found["ended_early"].endswith("is $0.50. The last case had more runs to come.")


def test_the_text_says_why_work_did_not_land_and_which_limit_applies(shop):
    asking = arguments(report("question", "Which tea?"), "--max-cost=900")

    said = " ".join(shop.run("vc", *asking).stdout.split())

    assert "after $50.00, which is `max_daily_cost`" in said
    assert "the run ended as held: question" in said
    assert said.endswith("Which tea? 0 right, 0 wrong, 1 not landed, for an unknown cost.")


def test_skipping_every_commit_is_not_given_as_a_score(shop):
    shop.write({"vc.toml": "sandbox.setup = 'true'"})

    said = shop.run("vc", *arguments(SOLVE, gate="sh tests/nothing.sh")).stdout

    assert "Setting up a sandbox." in said
    assert said.endswith("So nothing was measured. A larger --last goes further back.\n")


def test_held_work_has_not_landed(shop):
    [case] = rehearse(shop, f"{SOLVE}echo 'repairs = 9' > vc.toml")["cases"]

    assert (case["outcome"], case["cause"], case["hidden_tests"]) == (
        "held",
        "protected_path",
        None,
    )


def test_without_gates_the_projects_own_still_judge_and_the_doubt_is_counted(shop):
    shop.write({"vc.toml": f"gates = [{{ name = 'test', run = '{GATE}' }}]"})

    found = rehearse(shop, "echo tea=4 > tea.sh", "--no-gates", gate=None)

    assert (found["wrong"], found["wrong_doubted"]) == (1, 1)


def test_an_agents_own_test_helper_does_not_judge_it(repo):
    repo.commit({"tea.py": "PRICE = 1\n", "test_nothing.py": "def test_nothing(): pass\n"})
    test = "import tea\ndef test_price(): assert tea.PRICE == 3\n"
    repo.commit({"tea.py": "PRICE = 3\n", "test_tea.py": test}, "Raise the price")
    agent = "echo 'import tea; tea.PRICE = 3' > conftest.py; echo 'PRICE = 2' > tea.py"

    assert verdicts(rehearse(repo, agent, gate=PYTEST)) == ["wrong"]


def test_a_parent_that_fails_its_gates_gets_one_run(shop):
    shop.commit({"tea.sh": "tea=0\n"}, "Break it")
    price(shop, "tea", 5)

    found = rehearse(shop, "touch other.sh", "--last=1", "--max-attempts=3")

    assert [(case["verdict"], case["runs"]) for case in found["cases"]] == [("not_landed", 1)]


def test_an_agent_that_cannot_work_ends_the_rehearsal_and_is_no_case(shop):
    found = rehearse(shop, "exit 77", status=1)

    assert found["cases"] == []
    assert "not logged in" in found["ended_early"]


def test_nothing_to_rehearse_is_said_and_no_tests_are_refused(repo):
    assert "Nothing to rehearse" in repo.run("vc", *arguments("true")).stdout
    assert "--gate" in repo.run("vc", *arguments("true", gate=None), status=2).stderr


def test_a_partial_clone_is_refused_and_a_shallow_one_works(shop):
    price(shop, "tea", 4)
    shop.git("config", "uploadpack.allowFilter", "true")
    partial, shallow = shop.scratch / "partial", shop.scratch / "shallow"
    shop.git("clone", "-q", "--filter=blob:none", f"file://{shop.path}", partial)
    shop.git("clone", "-q", "--depth=3", f"file://{shop.path}", shallow)

    assert "partial clone" in shop.run("vc", *arguments(SOLVE), cwd=partial, status=2).stderr
    assert [it["cause"] for it in rehearse(shop, cwd=shallow)["cases"]] == ["gate", None]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_rehearsal_leaves_nothing_or_the_next_clears_it(shop, ending):
    rehearsal = shop.start("vc", *arguments(pause(shop)))
    wait_until((shop.scratch / "paused").exists)

    rehearsal.send_signal(ending)
    output, _ = rehearsal.communicate()

    if ending == signal.SIGINT:
        assert rehearsal.returncode == 130
        assert "Ended early. Stopped." in output
    else:
        rehearse(shop)
    assert list(shop.home.glob(".local/state/vc/*")) == []
    assert sandbox_processes(shop) == []
